"""Makes the benchmarks' inputs out of the real recordings."""

import wave
from collections.abc import Iterable, Sequence
from itertools import count, cycle
from pathlib import Path

import av
import numpy as np

from moodline.media.audio import RATE, read_windows


def recordings_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix not in (".txt", ".csv", ".hog"))


def said_in(recording: Path) -> str:
    return recording.with_suffix(".txt").read_text(encoding="utf-8").strip()


def samples_of(recording: Path) -> np.ndarray:
    return np.concatenate([window.samples for window in read_windows(recording, 600, 0)])


def write_sound(target: Path, pieces: Iterable[np.ndarray], seconds: int = 86_400) -> Path:
    """The pieces end to end, up to `seconds`."""
    with wave.open(str(target), "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        for piece in pieces:
            if (left := seconds * RATE - out.tell()) == 0:
                break
            out.writeframes((piece[:left] * 32767).astype("<i2").tobytes())
    return target


def repeat_speech(folder: Path, target: Path, seconds: int) -> Path:
    """The folder's speech over and over, with pauses of a second."""
    clips = [np.pad(samples_of(file), (0, RATE)) for file in recordings_in(folder)]
    return write_sound(target, cycle(clips), seconds)


def repeat_video(source: Path, target: Path, seconds: int) -> Path:
    with av.open(str(target), "w") as out:
        for turn in count():
            with av.open(str(source)) as clip:
                video = clip.streams.video[0]
                stream = out.streams.video[0] if turn else out.add_stream_from_template(video)
                shift = turn * (video.duration or 0)
                for packet in (packet for packet in clip.demux(video) if packet.dts is not None):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    if packet.dts * packet.time_base >= seconds:
                        return target
                    out.mux(packet)


def write_interview(answers: Sequence[Path], target: Path) -> Path:
    """Answers between pauses of faint noise, which take 60% of the time. The words go beside it."""
    random = np.random.default_rng(0)
    clips = map(samples_of, answers)
    pieces = (piece for clip in clips for piece in (clip, random.normal(0, 0.001, len(clip) * 3 // 2)))
    target.with_suffix(".txt").write_text(" ".join(map(said_in, answers)), encoding="utf-8")
    return write_sound(target, pieces)
