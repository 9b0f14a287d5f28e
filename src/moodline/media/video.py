"""Decodes pictures, one at a time."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from heapq import heappop, heappush
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from moodline.errors import Missing
from moodline.media.container import decode, open_recording, seconds_into

MOST_REORDERED_FRAMES = 16  # H.264's limit


def read_frames(path: Path, threads: int = 1) -> Iterator[tuple[float, np.ndarray]]:
    """Yield each frame's time and its RGB picture as a player shows it: upright, with square pixels."""
    reformatter = VideoReformatter()
    for time, frame, pixel_aspect in _decode(path, threads):
        width = round(frame.width * pixel_aspect)
        picture = reformatter.reformat(frame, width, format="rgb24", threads=threads).to_ndarray()
        # Phones store the sensor's picture, with the turn that a player should give it.
        yield time, np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))


def read_times(path: Path, threads: int = 1) -> Iterator[float]:
    return (time for time, _, _ in _decode(path, threads))


def is_stored_turned(path: Path) -> bool:
    return any(frame.rotation for _, frame, _ in islice(_decode(path, 1), 1))


def _decode(path: Path, threads: int) -> Iterator[tuple[float, av.VideoFrame, Fraction]]:
    with open_recording(path) as container:
        # A sound file's cover art is a video stream too.
        streams = [
            each for each in container.streams.video if not each.disposition & Disposition.attached_pic
        ]
        if not streams:
            raise Missing("the file has no video track")
        stream = streams[0]
        stream.thread_count = threads
        pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
        # AVI stores no times, so FFmpeg numbers its frames in the order of decoding, not of showing.
        lookahead = MOST_REORDERED_FRAMES if container.format.name == "avi" else 0
        for time, frame in _with_sorted_times(decode(container, stream), lookahead):
            yield seconds_into(container, time), frame, pixel_aspect


def _with_sorted_times(
    frames: Iterator[av.VideoFrame], lookahead: int
) -> Iterator[tuple[float, av.VideoFrame]]:
    times: list[float] = []
    waiting: deque[av.VideoFrame] = deque()
    for frame in frames:
        if frame.time is None:
            raise Missing("the video has no timestamps")
        heappush(times, frame.time)
        waiting.append(frame)
        if len(waiting) > lookahead:
            yield heappop(times), waiting.popleft()
    yield from zip(sorted(times), waiting, strict=True)
