"""Runs several extractors side by side, outside the workflow."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from importlib import import_module
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from tqdm import tqdm

from moodline.corpora.rows import Row
from moodline.errors import InputError
from moodline.features.catalog import AWAITED, EXTRACTOR_OF, EXTRACTORS
from moodline.features.extraction import extract_rows
from moodline.features.store import Shard, join_shards
from moodline.files import DRAFT_PREFIX
from moodline.pretrained.cache import Pretrained
from moodline.pretrained.fetch import fetch

MOST_WORKERS = 8  # each may hold a model of a gigabyte; further cores become their threads


def extract_sets(
    rows: Sequence[Row], outputs: Mapping[str, Path], features: Mapping[str, Any], cache: Path, cores: int
) -> None:
    names = list(dict.fromkeys(EXTRACTOR_OF[name] for name in outputs))
    names.sort(key=lambda name: (name not in AWAITED, EXTRACTORS[name].after is not None))
    uses = [(kind, row["language"]) for row in rows for kind in row["files"]]
    models = {name: EXTRACTORS[name].engine(features).models(uses, cache) for name in names}
    for model in (model for needed in models.values() for model in needed.values()):
        fetch(model)
    # Processes scale better than threads do, so each extractor's recordings are shared out too.
    parts = _equal_parts(rows, min(cores, MOST_WORKERS))
    workers = min(cores, MOST_WORKERS, len(parts) * sum(not EXTRACTORS[name].after for name in names))
    threads = cores // workers
    os.environ["OMP_NUM_THREADS"] = str(threads)  # for the workers' BLAS
    folder = next(iter(outputs.values())).parent
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=DRAFT_PREFIX) as scratch:
        drafts = [{each: Path(scratch, f"{each}-{part}") for each in outputs} for part in range(len(parts))]
        with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
            jobs: dict[tuple[str, int], Future[None]] = {}
            for name, part in product(names, range(len(parts))):
                if after := EXTRACTORS[name].after:
                    jobs[EXTRACTOR_OF[after], part].result()
                work = name, parts[part], drafts[part], features, models[name], threads
                jobs[name, part] = pool.submit(_run_one, *work, position=len(jobs) % workers)
            for job in jobs.values():
                job.result()
        for each, path in outputs.items():
            join_shards([draft[each] for draft in drafts], path)


def _equal_parts(rows: Sequence[Row], most: int) -> list[list[Row]]:
    """Runs of consecutive rows, with about the same bytes in each."""
    sizes = np.array([1 + sum(file["size"] or 0 for file in row["files"].values()) for row in rows])
    places = (most * (sizes.cumsum() - sizes / 2) / sizes.sum()).astype(int)
    return [
        [rows[index] for index in np.flatnonzero(places == place).tolist()] for place in np.unique(places)
    ]


def _run_one(
    name: str,
    rows: Sequence[Row],
    outputs: Mapping[str, Path],
    features: Mapping[str, Any],
    models: Mapping[str, Pretrained],
    threads: int,
    position: int,
) -> None:
    # transformers would list each of BERT's unused weights in the terminal.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    entry = EXTRACTORS[name]
    engine = entry.engine(features)
    try:
        extractor = import_module(engine.module).Extractor(models, engine.settings, threads)
    except ModuleNotFoundError as error:
        raise InputError(f"This engine needs the packages in envs/{engine.env}.yaml: {error}") from None
    upstream = Shard(outputs[entry.after]) if entry.after else None
    own = {each: outputs[each] for each in entry.sets if each in outputs}
    progress = tqdm(rows, f"{name:16}", unit="file", position=position, leave=False, disable=None)
    extract_rows(extractor, progress, entry.reads, upstream, own)
