"""Scores new recordings with a saved model. docs/predict.md describes the columns."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from moodline.config import resolve
from moodline.corpora.loose import HINTS
from moodline.corpora.rows import rows_by
from moodline.datasets.assignment import Assignment
from moodline.datasets.samples import Features, in_order
from moodline.datasets.summaries import read_words, summarise
from moodline.errors import InputError, raise_all, suggest
from moodline.features.catalog import MODALITY_OF, with_upstream
from moodline.features.facts import spoken_facts
from moodline.features.parallel import extract_sets
from moodline.features.settings import resolve_features
from moodline.languages import language_problems
from moodline.participant.find import find_participants
from moodline.prediction.fit import fitting, reasons
from moodline.prediction.judges import Answer, Case, load_judge
from moodline.prediction.recordings import read_rows
from moodline.scales import Scale
from moodline.training.folder import describe_model
from moodline.training.member_file import columns_of

COLUMNS = ["sample", "score", "score_low", "score_high", "level", "modalities", "probability", "note"]
CORPUS = "new"


def predict(
    model: str | Path,
    files: str | Path | Sequence[str | Path],
    *,
    scale: str | None = None,
    language: str | None = None,
    cores: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **hints: str | float | None,
) -> pd.DataFrame:
    """A row for each recording, or for each sample of a table.

    `settings` is a configuration, for its `model_cache` and for where this machine has its pretrained
    models. `hints` pick out the participant, as a table's columns of the same names do.
    """
    about, config = describe_model(Path(model)), resolve(settings or {})
    raise_all("Unknown option", [f"'{name}'. {suggest(name, HINTS)}" for name in hints if name not in HINTS])
    language = language or _only("language", about["languages"])
    raise_all("Nothing was scored", language_problems(language))
    if scale is not None and scale not in about["scales"]:
        raise InputError(f"The model knows no scale '{scale}'. {suggest(scale, about['scales'])}")
    scores = (
        "modalities" not in about["members"][0]
    )  # a classifier has a member for each subset, and no scale
    known_scale = about["scales"][scale or _only("scale", list(about["scales"]))] if scores else {}
    columns = {channel: count for member in about["members"] for channel, count in columns_of(member).items()}
    sets = [name for name in MODALITY_OF if any(channel.feature_set == name for channel in columns)]
    features = _extraction(about["features"], (settings or {}).get("features") or {})
    judge = load_judge(Path(model), about)

    paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
    rows = read_rows(paths, language, {name: None if h is None else str(h) for name, h in hints.items()})
    cache, cores = Path(config["model_cache"]), max(cores or os.cpu_count() or 1, 1)
    rows = find_participants(rows, features, cache, cores)
    samples = rows_by("sample", rows)
    with TemporaryDirectory(prefix="moodline-") as scratch:
        outputs = {name: Path(scratch, CORPUS, name, "all.parquet") for name in with_upstream(sets)}
        extract_sets(rows, outputs, features, cache, cores)
        store = Features([outputs[name] for name in sets])
        words = read_words([outputs["transcript"]] if "transcript" in outputs else [])
        shards, results = list(store.shards()), []
        for sample in store.load([_unscored(name, own) for name, own in samples.items()]):
            name, usable = sample.assignment.sample, fitting(sample, columns)
            modalities = in_order({channel.modality for channel in usable.channels})
            summary = partial(summarise, usable, words, spoken_facts(samples[name]))
            answer = (
                judge(Case(usable, summary, modalities))
                if modalities
                else Answer(refusal="nothing is usable")
            )
            row = {"sample": name, "modalities": modalities, **_in_points(answer, modalities, known_scale)}
            notes = [answer.refusal, row.get("note"), reasons(sample, columns, shards)]
            results.append(row | {"probability": answer.probability, "note": "; ".join(filter(None, notes))})
    return pd.DataFrame(results, columns=COLUMNS)


def _only(what: str, known: Sequence[str]) -> str:
    if len(known) != 1:
        raise InputError(f"The model was trained on {' and '.join(known)}. Choose one with --{what}.")
    return known[0]


def _extraction(of_model: Mapping[str, Any], of_user: Mapping[str, Any]) -> dict[str, Any]:
    """The model's own settings, but for where this machine has things. A model never says what is run."""
    local = {key: of_user[key] for key in ("openface_command", "face_models") if key in of_user}
    return resolve_features(
        {key: each for key, each in of_model.items() if key != "openface_command"} | local
    )


def _unscored(name: str, rows: Sequence[Mapping[str, Any]]) -> Assignment:
    return Assignment(CORPUS, name, name, name, name, [row["recording"] for row in rows], None, None, "test")


def _in_points(answer: Answer, modalities: str, known: Mapping[str, Any]) -> dict[str, Any]:
    if math.isnan(answer.score):
        return {}
    scale = Scale(*(known[field] for field in Scale._fields))
    score = scale.to_points(answer.score)
    half_width = known["intervals"].get(modalities, {}).get("half_width")
    reach = math.inf if half_width is None else half_width
    return {
        "score": score,
        "score_low": max(score - reach, scale.low),
        "score_high": min(score + reach, scale.high),
        "level": scale.level(score),
        "note": "the interval is the whole scale: fewer than 9 people were held out" * (half_width is None),
    }
