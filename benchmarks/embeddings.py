"""The rows on BERT, through the workflow. Its one shard is one job, so both sides get one core."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from commands import configure, model, plain, snakemake
from material import recordings_in, said_in
from timing import Bench, Result, faster

SIZES = {"short answers": (128, 3), "interviews": (32, 66)}  # transcripts, and sentences of about 17 words


def bert(bench: Bench) -> Iterator[Result]:
    for name, size in SIZES.items():
        yield from _compare(bench, name, *size)


def _compare(bench: Bench, name: str, transcripts: int, length: int) -> Iterator[Result]:
    folder, random = bench.folder(f"bert-{name}"), np.random.default_rng(0)
    sentences = [said_in(file).lower() for file in recordings_in(bench.media / "speech/en")]
    files = [folder / f"{index}.txt" for index in range(transcripts)]
    for file in files:
        file.write_text("\n".join(random.choice(sentences, length)))
    theirs = plain("bert_by_sentence", model("bert"), folder, *files, cwd=folder, cores=1)
    tokens = sum(len(np.load(file.with_suffix(".npy"), "r")) for file in files)
    # The workflow reads the transcripts first, as a step of its own.
    rows = [{"transcript": file} for file in files]
    configure(folder, rows, sets=["sentiment"])
    snakemake(folder, 1, "features")
    configure(folder, rows, sets=["bert"])
    against = "`transformers`, a sentence at a time"

    ours = snakemake(folder, 1, "features", env={"MOODLINE_FLOAT32": "1"})
    exact = _vectors(folder)
    yield faster(
        f"BERT in float32, {name}", against, 1.7, ours, theirs, f"{len(exact)} tokens against {tokens}"
    )

    if "avx512_bf16" in Path("/proc/cpuinfo").read_text():
        ours = snakemake(folder, 1, "features", "--forcerun", "bert")
        cosines = (exact * _vectors(folder)).sum(axis=1)
        quality = f"cosine to float32: mean {cosines.mean():.4f}, least {cosines.min():.4f}"
        yield faster(f"BERT in bfloat16, {name}", against, 4, ours, theirs, quality)


def _vectors(folder: Path) -> np.ndarray:
    """At unit length."""
    vectors = np.stack(pd.read_parquet(folder / "results/features/c/bert")["vector"])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
