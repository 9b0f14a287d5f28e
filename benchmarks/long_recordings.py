"""CPU time, peak memory and storage of each extractor, on recordings of 18 minutes and of 3 hours.

    python benchmarks/long_recordings.py VIDEO SPEECH_FOLDER [SETS...]

The video's pictures and the folder's speech, with pauses of a second, repeat until the length is reached.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import NO_INTERVIEWER
from material import repeat_speech, repeat_video
from timing import timed

# The text sets need the transcript, so one command runs all three. The small Whisper saves an hour.
GROUPS = [
    "landmarks,pose,gaze,action_units,hog",
    "bert,sentiment",
    "covarep",
    "speech_embedding",
    "egemaps",
    "mfcc",
]
SETTINGS = "features: {whisper: openai/whisper-tiny, speech_encoder: openai/whisper-tiny}"


def measure(folder: Path, sets: str, minutes: int) -> None:
    out = folder / f"{sets}-{minutes}"
    file = folder / f"{minutes}.{'mp4' if 'hog' in sets else 'wav'}"
    cost = timed(
        "moodline",
        "extract",
        file,
        "--out",
        out,
        "--sets",
        sets,
        "--cores",
        1,
        *NO_INTERVIEWER,
        cwd=folder,
        cores=1,
    )
    stored = sum(each.stat().st_size for each in out.glob("*.parquet")) / 1e6 * 60 / minutes
    print(
        f"{sets}, {minutes} min: {cost.cpu:.0f} CPU s, peak {cost.peak_mb:.0f} MB, stores {stored:.0f} MB/h"
    )


def main(video: str, speech: str, *groups: str) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.yaml").write_text(SETTINGS)
        for minutes in (18, 180):
            repeat_video(Path(video), folder / f"{minutes}.mp4", 60 * minutes)
            repeat_speech(Path(speech), folder / f"{minutes}.wav", 60 * minutes)
            for sets in groups or GROUPS:
                measure(folder, sets, minutes)


if __name__ == "__main__":
    main(*sys.argv[1:])
