"""What the probe predicts from things that should say nothing, and how errors differ between groups."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from moodline.datasets.summaries import Summary
from moodline.datasets.tracks import Channel
from moodline.training.probe import judge_rounds, score_rounds
from moodline.training.rounds import Cohort, Round

FEWEST_PEOPLE = 5  # in a group that is named, so that none points to somebody
OTHERS, NOT_GIVEN = "(others)", "(not given)"
BLOCK = Channel("A", "confounds", "")  # the probe wants a modality; any will do

Facts = Mapping[tuple[str, str], Mapping[str, Any]]  # by corpus and sample


def format_table(facts: Facts) -> pd.DataFrame:
    return _by_sample(facts, "format").fillna(0)


def covariate_table(facts: Facts) -> pd.DataFrame:
    """A column whose every cell is a number holds numbers. Other cells are compared in any case."""
    table = _by_sample(facts, "covariates")
    for name in table:
        cells = table[name].str.strip().str.casefold()
        # Not "none", which as a medication or an income is an answer.
        cells = cells.mask(cells.isin(["", "na", "n/a", "#n/a", "nan", "-"]))
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").replace(
            [np.inf, -np.inf], np.nan
        )
        table[name] = numbers if numbers.count() == cells.count() else cells
    return table.dropna(axis=1, how="all")


def predict_from(
    table: pd.DataFrame, rounds: Sequence[Round], about: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """The probe's scores and verdicts, in the same folds, with the table's columns as its only features."""
    given = table.dropna(how="all")
    if given.empty:
        return
    vectors = dict(zip(given.index, pd.get_dummies(given).to_numpy(np.float32), strict=True))

    def summary(corpus: str, sample: str) -> Summary:
        own = {BLOCK: vectors[corpus, sample]} if (corpus, sample) in vectors else {}
        return Summary(own, own, {})

    replaced = [
        Round(own, Cohort(everyone.who, [summary(a.corpus, a.sample) for a in everyone.who]))
        for own, everyone in rounds
    ]
    for _, _, rows in [*score_rounds(replaced, about), *judge_rounds(replaced, about)]:
        yield from rows


def groups_of(values: pd.Series, people: pd.Series) -> pd.Series:
    """Numbers of many values are halved at their median. Small groups are pooled."""
    if pd.api.types.is_numeric_dtype(values):
        middle = values.median()
        halves = (values <= middle).map({True: f"up to {middle:g}", False: f"over {middle:g}"})
        values = (halves if values.nunique() > FEWEST_PEOPLE else values.map("{:g}".format)).where(
            values.notna()
        )
    names = values.fillna(NOT_GIVEN)
    sizes = Counter(name for name, _ in set(zip(names, people, strict=True)))
    return names.where(names.map(sizes) >= FEWEST_PEOPLE, OTHERS)


def _by_sample(facts: Facts, key: str) -> pd.DataFrame:
    return pd.DataFrame([known[key] for known in facts.values()], pd.MultiIndex.from_tuples(list(facts)))
