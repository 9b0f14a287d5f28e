"""The rows on the face sets and on COVAREP's columns."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from commands import extract, model, plain
from material import recordings_in, repeat_speech, repeat_video
from timing import Bench, Result, faster, timed

from moodline.features.face.openface_engine import OUTPUTS

FACE_SETS = "landmarks,pose,gaze,action_units,hog"
FACE_SECONDS, VOICE_SECONDS = 90, 240


def face(bench: Bench) -> Iterator[Result]:
    model("face")
    clips = recordings_in(bench.media / "video")
    yield _faces(bench, "short clips", clips)
    source = max((clip for clip in clips if clip.suffix == ".mp4"), key=lambda clip: clip.stat().st_size)
    yield _faces(
        bench, "long videos", [repeat_video(source, bench.scratch / f"{n}.mp4", FACE_SECONDS) for n in "ab"]
    )


def _faces(bench: Bench, name: str, files: Sequence[Path]) -> Result:
    folder = bench.folder(f"face-{name}")
    ours = extract(folder, files, bench.cores, "--sets", FACE_SETS)
    found = pd.read_parquet(folder / "out/pose.parquet")["valid"]
    work, quality = f"The five face sets, {name}", f"a face in {found.mean():.1%} of {len(found)} frames"
    if openface := shutil.which("FeatureExtraction"):
        inputs = [argument for file in files for argument in ("-f", file)]
        theirs = timed(openface, *inputs, *OUTPUTS, "-out_dir", "openface", cwd=folder, cores=bench.cores)
        tables = (pd.read_csv(file, skipinitialspace=True) for file in (folder / "openface").glob("*.csv"))
        quality += f" against {pd.concat(tables)['success'].mean():.1%}"
        return faster(work, "OpenFace", 3, ours, theirs, quality)
    measured = f"{1000 * ours.cpu / len(found):.1f} CPU ms a frame"
    return Result(work, "OpenFace, not on the PATH", "3x faster", measured, None, ours, None, quality)


def covarep(bench: Bench) -> Iterator[Result]:
    """On one core, since openSMILE uses no more."""
    folder = bench.folder("covarep")
    files = [
        repeat_speech(bench.media / "speech" / each, folder / f"{each}.wav", VOICE_SECONDS)
        for each in ("en", "de")
    ]
    theirs = plain("opensmile_egemaps", folder, *files, cwd=folder, cores=1)
    ours = extract(folder, files, 1, "--sets", "covarep")
    ratio = ours.wall / theirs.wall
    own, other = (
        len(pd.read_parquet(folder / "out/covarep.parquet")),
        sum(len(pd.read_parquet(file.with_suffix(".parquet"))) for file in files),
    )
    measured, quality = f"{ratio:.1f}x its time", f"{own} frames against {other}; [agreement](covarep.md)"
    yield Result(
        "COVAREP's 74 columns, one core",
        "openSMILE's eGeMAPS",
        "at most 6x its time",
        measured,
        ratio <= 6,
        ours,
        theirs,
        quality,
    )
