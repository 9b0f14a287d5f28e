"""`moodline extract`: features for loose files, with no workflow."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moodline.config import resolve
from moodline.config_files import load_settings
from moodline.corpora.loose import HINTS, find_recordings, loose_rows
from moodline.errors import InputError, raise_all, suggest
from moodline.features.catalog import EXTRACTOR_OF, with_upstream
from moodline.features.parallel import extract_sets
from moodline.features.settings import resolve_features
from moodline.features.store import Shard
from moodline.languages import language_problems
from moodline.participant.find import find_participants
from moodline.reporting.coverage import kept_time, outcomes, summarise_coverage
from moodline.reporting.sheets import write_csv


def main(options: Namespace) -> None:
    sets = options.sets and [name.strip() for name in options.sets.split(",")]
    settings = load_settings(options.configfile)
    hints = {name: getattr(options, name) for name in HINTS}
    extract(options.files, options.out, sets, options.language, settings, options.cores, hints)


def extract(
    paths: Sequence[Path],
    out: Path,
    sets: Sequence[str] | None,
    language: str,
    given: Mapping[str, Any],
    cores: int,
    hints: Mapping[str, str | None] | None = None,
) -> None:
    config = resolve(given)
    features = resolve_features(given.get("features") or {})  # never the demo's small models
    problems = [f"unknown set '{s}'. {suggest(s, EXTRACTOR_OF)}" for s in sets or [] if s not in EXTRACTOR_OF]
    problems += language_problems(language)
    problems += [f"{path} does not exist" for path in paths if not path.exists()]
    problems += [f"{out} is a file, not a folder"] * out.is_file()
    raise_all("Nothing was extracted", problems)
    cache, cores = Path(config["model_cache"]), max(cores, 1)
    rows = find_participants(loose_rows(find_recordings(paths), language, hints), features, cache, cores)
    wanted = with_upstream(list(sets or features["sets"]))
    if not sets and not any("video" in row["files"] for row in rows):
        wanted = [name for name in wanted if EXTRACTOR_OF[name] != "face"]
    outputs = {name: out / f"{name}.parquet" for name in wanted}
    extract_sets(rows, outputs, features, cache, cores)
    coverage = outcomes(map(Shard, outputs.values()), corpus=out.name)
    recordings = pd.DataFrame({"recording": row["recording"], **kept_time(row)} for row in rows)
    write_csv(out / "coverage.csv", recordings.merge(coverage.drop(columns="corpus")))
    print(
        f"{len(rows)} recordings: {', '.join(outputs)} are in {out}\n{summarise_coverage(coverage)}", end=""
    )
    if (coverage["missing"] != "").all():
        raise InputError("No recording gave any features.")
