"""Turns what Whisper wrote for a stretch into segments, and has it read again what it left or garbled."""

import re
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from moodline.media.audio import RATE

# The defaults of openai-whisper's `transcribe`.
SURE_SILENCE, UNSURE_WORDS, LOOPING_COMPRESSION = 0.6, -1.0, 2.4
SHORTEST_REMNANT_SECONDS = 0.5  # in less, Whisper invents words
SHORTEST_HALVED_SECONDS = 4
TIME = r"<\|(\d+\.\d+)\|>"


class Reading(NamedTuple):
    """One pass over at most 30 s."""

    text: str  # each segment between its times, as in "<|0.00|> Yes.<|1.20|>"
    no_speech: float  # a probability
    log_probability: float  # per token


class Segment(NamedTuple):
    start: float
    end: float
    text: str


def segments_of(
    reading: Reading, samples: np.ndarray, read: Callable[[np.ndarray], Reading], start: float = 0
) -> Iterator[Segment]:
    """`reading` is of `samples`, which begin at `start`."""

    def again(first: int, last: int | None = None) -> Iterator[Segment]:
        part = samples[first:last]
        return segments_of(read(part), part, read, start + first / RATE)

    seconds, words = len(samples) / RATE, re.sub(TIME, "", reading.text)
    if reading.no_speech > SURE_SILENCE and reading.log_probability <= UNSURE_WORDS:
        return
    if _loops(words):
        # Whisper's own remedy is to sample at random, which would make a transcript unrepeatable.
        if seconds >= SHORTEST_HALVED_SECONDS:
            yield from again(0, cut := _pause_near_middle(samples))
            yield from again(cut)
        else:
            yield Segment(start, start + seconds, re.sub(r"(.+?)\1{3,}", r"\1", words))
        return
    whole = list(re.finditer(f"{TIME}([^<].*?){TIME}", reading.text, re.DOTALL))
    if not whole:
        yield Segment(start, start + seconds, words)
        return
    yield from (Segment(start + float(each[1]), start + float(each[3]), each[2]) for each in whole)
    # Anything after the last whole segment, even a bare time, says that more speech follows.
    reached = float(whole[-1][3])
    if whole[-1].end() < len(reading.text) and 0 < reached <= seconds - SHORTEST_REMNANT_SECONDS:
        yield from again(round(reached * RATE))


def _loops(words: str) -> bool:
    return len(words.encode()) > LOOPING_COMPRESSION * len(zlib.compress(words.encode()))


def _pause_near_middle(samples: np.ndarray) -> int:
    """The middle of the quietest tenth of a second, in the middle third."""
    step = RATE // 10
    starts = range(len(samples) // 3, 2 * len(samples) // 3, step)
    return min(starts, key=lambda at: np.abs(samples[at : at + step]).sum()) + step // 2
