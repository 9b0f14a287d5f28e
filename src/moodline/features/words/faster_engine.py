"""Whisper on CTranslate2, in 8 bits on the CPU."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from moodline.features.speech import window_seconds
from moodline.features.words.readings import Reading
from moodline.features.words.transcript import BEAMS, TranscriptExtractor
from moodline.media.audio import RATE


class Extractor(TranscriptExtractor):
    packages = ("faster-whisper", "ctranslate2")

    @cached_property
    def _model(self) -> WhisperModel:
        folder = str(self.models["whisper"].folder)
        return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=self.threads)

    def read(self, sounds: Sequence[np.ndarray], language: str) -> list[Reading]:
        """Not by faster-whisper's batched pipeline, which drops an unfinished last segment unannounced."""
        model = self._model
        tokenizer = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", language)
        frames = window_seconds(max(map(len, sounds)) / RATE) * model.frames_per_second
        # Only the decoder gains from a batch. The encoder would just take more memory.
        spectra = (pad_or_trim(model.feature_extractor(sound)[:, :-1], frames) for sound in sounds)
        states = np.concatenate([np.array(model.encode(spectrum)) for spectrum in spectra])
        results = model.model.generate(
            StorageView.from_array(states),
            [tokenizer.sot_sequence] * len(sounds),
            beam_size=BEAMS,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Reading(
                tokenizer.decode_with_timestamps(each.sequences_ids[0]), each.no_speech_prob, each.scores[0]
            )
            for each in results
        ]
