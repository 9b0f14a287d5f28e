"""The rows on speech to text."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pandas as pd
import torch
from commands import extract, model, plain
from error_rates import error_rate
from material import recordings_in, write_interview
from timing import Bench, Cost, Result, faster

from moodline.features.words.openai_engine import load_whisper

EATD_PEOPLE = 30
LONG = 3  # times the clips, which makes the 20 minutes of a clinical interview


def interviews(bench: Bench) -> Iterator[Result]:
    folder = bench.folder("openai-whisper")
    whisper = load_whisper(model("whisper_weights"))
    torch.save({"dims": asdict(whisper.dims), "model_state_dict": whisper.state_dict()}, folder / "base.pt")
    for name, repeats in (("short", 1), ("long", LONG)):
        files = interview_files(bench, repeats)
        theirs = plain("openai_whisper", "base.pt", "en", "texts.json", *files, cwd=folder, cores=bench.cores)
        ours, heard = transcribe_interviews(bench, repeats, bench.cores)
        quality = compare_errors(files, "en", heard, folder / "texts.json")
        yield faster(f"Transcripts of {name} interviews", "`openai-whisper`", 4, ours, theirs, *quality)


def answers(bench: Bench) -> Iterator[Result]:
    yield _short_answers(bench, "LibriSpeech", recordings_in(bench.media / "speech/en"), "en")
    if eatd := os.environ.get("MOODLINE_EATD"):
        people = sorted(Path(eatd).absolute().glob("v_*"))[:EATD_PEOPLE]
        files = [
            person / f"{answer}.wav" for person in people for answer in ("negative", "neutral", "positive")
        ]
        yield _short_answers(bench, "EATD", files, "zh")


@cache
def transcribe_interviews(bench: Bench, repeats: int, cores: int) -> tuple[Cost, list[str]]:
    return _transcribe(
        bench.folder(f"interviews-{repeats}-{cores}"), interview_files(bench, repeats), "en", cores
    )


def heard_in(transcript: Path, files: Sequence[Path]) -> list[str]:
    """The words of each file, in a table of `moodline extract`."""
    texts = pd.read_parquet(transcript).groupby("recording")["text"].agg(" ".join)
    top = os.path.commonpath([file.parent for file in files])
    return [texts.get(file.relative_to(top).as_posix(), "") for file in files]


def compare_errors(
    files: Sequence[Path], language: str, heard: Sequence[str], theirs: Path
) -> tuple[str, bool]:
    """Both error rates, and whether moodline's is at most a point above the other."""
    own, other = (error_rate(files, texts, language) for texts in (heard, json.loads(theirs.read_text())))
    return f"error rate {own:.1%} against {other:.1%}", own <= other + 0.01


@cache
def interview_files(bench: Bench, repeats: int) -> list[Path]:
    clips, folder = recordings_in(bench.media / "speech/en") * repeats, bench.folder(f"interviews-{repeats}")
    return [write_interview(clips, folder / "a.wav"), write_interview(clips[::-1], folder / "b.wav")]


def _short_answers(bench: Bench, corpus: str, files: Sequence[Path], language: str) -> Result:
    folder = bench.folder(f"answers-{corpus}")
    arguments = model("whisper"), language, "texts.json", *files
    theirs = plain("faster_whisper_int8", *arguments, cwd=folder, cores=bench.cores)
    ours, heard = _transcribe(folder, files, language, bench.cores)
    quality = compare_errors(files, language, heard, folder / "texts.json")
    return faster(
        f"Transcripts of short answers: {corpus}", "`faster-whisper` int8", 1.5, ours, theirs, *quality
    )


def _transcribe(folder: Path, files: Sequence[Path], language: str, cores: int) -> tuple[Cost, list[str]]:
    model("whisper")
    cost = extract(folder, files, cores, "--sets", "transcript", "--language", language)
    return cost, heard_in(folder / "out/transcript.parquet", files)
