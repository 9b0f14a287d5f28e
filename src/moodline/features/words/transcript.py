"""The words of a recording: the corpus's own transcript, or else Whisper's."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa
from opencc import OpenCC

from moodline.errors import Missing
from moodline.features.extractor import BaseExtractor, Chunk, Source
from moodline.features.speech import Stretch, read_stretches
from moodline.features.words.readings import Reading, segments_of

SCHEMA = pa.schema({"start": pa.float64(), "end": pa.float64(), "text": pa.string()})
BEAMS = 5
STRETCHES_AT_ONCE = 4  # of one recording. More would save little time, and take 110 MB each with `small`.
FULL_SECONDS = 18  # a shorter stretch loses more by being padded to a full one than it gains from its company


class TranscriptExtractor(BaseExtractor):
    schemas = {"transcript": SCHEMA}  # noqa: RUF012

    @abstractmethod
    def read(self, sounds: Sequence[np.ndarray], language: str) -> list[Reading]:
        """One pass of Whisper over each, with no chance in it."""

    def tool(self, source: Source) -> str:
        return "given" if source.upstream is not None else self.models["whisper"].name

    def extract(self, source: Source) -> Iterator[Chunk]:
        segments = source.upstream.to_pylist() if source.upstream is not None else self._heard(source)
        if not (spoken := [segment for segment in segments if segment["text"]]):
            raise Missing("there are no words")
        yield {"transcript": pa.Table.from_pylist(spoken, SCHEMA)}

    @cached_property
    def _simplifier(self) -> OpenCC:
        return OpenCC("t2s")

    def _heard(self, source: Source) -> Iterator[dict[str, Any]]:
        def read_one(samples: np.ndarray) -> Reading:
            return self.read([samples], source.language)[0]

        for batch in _batches(read_stretches(source)):
            readings = self.read([stretch.samples for stretch in batch], source.language)
            for stretch, reading in zip(batch, readings, strict=True):
                for start, end, text in segments_of(reading, stretch.samples, read_one):
                    start, end = stretch.in_recording(start, end)
                    # Whisper writes Mandarin in either script, as it pleases.
                    text = self._simplifier.convert(text) if source.language == "zh" else text
                    yield {"start": start, "end": end, "text": text.strip()}


def _batches(stretches: Iterator[Stretch]) -> Iterator[list[Stretch]]:
    for _, alike in groupby(stretches, lambda stretch: stretch.borders[-1] >= FULL_SECONDS):
        while batch := list(islice(alike, STRETCHES_AT_ONCE)):
            yield batch
