"""The rows on raw recordings to every feature set."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pandas as pd
from commands import MODELS, configure, extract, model, plain, snakemake
from error_rates import error_rate
from material import recordings_in
from timing import Bench, Cost, Result, faster
from transcripts import heard_in, interview_files

SIZES = ("short answers", "interviews")


def raw_to_features(bench: Bench) -> Iterator[Result]:
    for size in SIZES:
        yield from _compare(bench, size)


def _compare(bench: Bench, size: str) -> Iterator[Result]:
    folder, files = bench.folder(f"all-plain-{size}"), recordings(bench, size)
    answers = [file for file in files if file.with_suffix(".txt").exists()]
    models = map(model, ["whisper", "speech_encoder", "bert", "face"])
    theirs = plain("all_sets", *models, folder, *files, cwd=folder, cores=bench.cores)
    other = error_rate(answers, json.loads((folder / "texts.json").read_text())[: len(answers)], "en")
    against = "a script, file by file"

    ours, out = through_moodline(bench, size, bench.cores)
    own = error_rate(answers, heard_in(out / "transcript.parquet", files)[: len(answers)], "en")
    quality = f"error rate {own:.1%} against {other:.1%}; {_missing(out / 'coverage.csv')}"
    yield faster(f"All sets, {size}: `moodline extract`", against, 3, ours, theirs, quality)

    ours, results = through_snakemake(bench, size)
    yield faster(
        f"All sets, {size}: `snakemake features`",
        against,
        3,
        ours,
        theirs,
        _missing(results / "tables/coverage.csv"),
    )


def recordings(bench: Bench, size: str) -> list[Path]:
    """Sound files, then videos with speech."""
    sounds = interview_files(bench, 1) if size == "interviews" else recordings_in(bench.media / "speech/en")
    return [*sounds, *sorted(bench.media.glob("video/grid_*.mpg"))]


def table_row(file: Path) -> dict[str, object]:
    return {"video" if file.suffix == ".mpg" else "audio": file, "speaks_at": "all"}


@cache
def through_moodline(bench: Bench, size: str, cores: int) -> tuple[Cost, Path]:
    folder = bench.folder(f"all-moodline-{size}-{cores}")
    _fetch_models()
    return extract(folder, recordings(bench, size), cores), folder / "out"


@cache
def through_snakemake(bench: Bench, size: str) -> tuple[Cost, Path]:
    folder = bench.folder(f"all-snakemake-{size}")
    _fetch_models()
    configure(folder, [table_row(file) for file in recordings(bench, size)])
    return snakemake(folder, bench.cores, "features"), folder / "results"


def _fetch_models() -> None:
    for name in MODELS:
        model(name)


def _missing(coverage: Path) -> str:
    """Of the sets that a recording could give: sound alone has no face."""
    reasons = pd.read_csv(coverage)["missing"].fillna("")
    reasons = reasons[~reasons.str.contains("names no file")]
    return f"{(reasons != '').sum()} of {len(reasons)} tables missing"
