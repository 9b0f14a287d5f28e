"""The rows on ten times the length, and on twice the cores."""

from collections.abc import Iterator

from all_sets import SIZES, through_moodline
from commands import extract
from material import repeat_speech
from timing import Bench, Result, faster
from transcripts import transcribe_interviews

SHORT_SECONDS = 150  # more than one of the windows in which sound is read
FLAT = 1.25  # the most by which memory may grow and count as flat


def length(bench: Bench) -> Iterator[Result]:
    """One cheap set. long_recordings.py takes every set to three hours."""
    folder = bench.folder("length")
    short, long = (
        extract(
            folder,
            [repeat_speech(bench.media / "speech/en", folder / "a.wav", seconds)],
            1,
            "--sets",
            "egemaps",
        )
        for seconds in (SHORT_SECONDS, 10 * SHORT_SECONDS)
    )
    ratio, peaks = long.wall / short.wall, f"peak {long.peak_mb:.0f} MB against {short.peak_mb:.0f}"
    met = ratio <= 10 and long.peak_mb <= FLAT * short.peak_mb
    yield Result(
        "eGeMAPS of 25 minutes",
        "2.5 minutes",
        "at most 10x the time, flat memory",
        f"{ratio:.1f}x",
        met,
        long,
        short,
        peaks,
    )


def cores(bench: Bench) -> Iterator[Result]:
    (one, heard), (two, heard_again) = (transcribe_interviews(bench, 1, count) for count in (1, 2))
    same = heard == heard_again
    yield faster(
        "The short interviews on two cores",
        "one core",
        1.8,
        two,
        one,
        "the same words" if same else "other words",
        same,
    )
    for size in SIZES:
        (one, out), (two, again) = (through_moodline(bench, size, count) for count in (1, 2))
        equal = [file.read_bytes() == (again / file.name).read_bytes() for file in out.glob("*.parquet")]
        quality = f"{sum(equal)} of {len(equal)} files the same"
        yield faster(f"All sets on two cores, {size}", "one core", 1.8, two, one, quality, all(equal))
