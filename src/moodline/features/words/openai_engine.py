"""OpenAI's own Whisper code, on the GPU where there is one, with the hub's weights."""

from collections.abc import Sequence
from functools import cached_property, reduce
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from whisper.audio import N_FRAMES, log_mel_spectrogram, pad_or_trim
from whisper.decoding import DecodingOptions
from whisper.model import ModelDimensions, Whisper
from whisper.tokenizer import get_tokenizer

from moodline.features.words.readings import Reading
from moodline.features.words.transcript import BEAMS, TranscriptExtractor
from moodline.files import read_json

# The hub's names, and OpenAI's. They are replaced in this order.
WEIGHT_NAMES = {
    "model.": "",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "layers": "blocks",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}
DIMENSION_NAMES = {
    "n_mels": "num_mel_bins",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_vocab": "vocab_size",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}


def load_whisper(folder: Path) -> Whisper:
    config = read_json(folder / "config.json")
    model = Whisper(ModelDimensions(**{ours: config[hubs] for ours, hubs in DIMENSION_NAMES.items()}))
    weights = {
        reduce(lambda name, pair: name.replace(*pair), WEIGHT_NAMES.items(), name): tensor
        for file in folder.glob("model*.safetensors")
        for name, tensor in load_file(file).items()
        if name != "proj_out.weight"  # the token embedding again
    }
    model.load_state_dict(weights)
    return model


class Extractor(TranscriptExtractor):
    packages = ("openai-whisper", "faster-whisper")

    @cached_property
    def _model(self) -> Whisper:
        torch.set_num_threads(self.threads)
        model = load_whisper(self.models["whisper"].folder)
        return model.to("cuda" if torch.cuda.is_available() else "cpu")

    def read(self, sounds: Sequence[np.ndarray], language: str) -> list[Reading]:
        model = self._model
        tokenizer = get_tokenizer(model.is_multilingual, num_languages=model.num_languages)
        options = DecodingOptions(language=language, beam_size=BEAMS, fp16=model.device.type == "cuda")
        spectra = (log_mel_spectrogram(sound, model.dims.n_mels, device=model.device) for sound in sounds)
        # Its beam search takes one sound at a time.
        results = (model.decode(pad_or_trim(spectrum, N_FRAMES), options) for spectrum in spectra)
        return [
            Reading(tokenizer.decode_with_timestamps(each.tokens), each.no_speech_prob, each.avg_logprob)
            for each in results
        ]
