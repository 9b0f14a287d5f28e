"""`moodline inspect`: a picture of what extraction finds in one recording."""

import warnings
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from moodline.config import resolve
from moodline.config_files import load_settings
from moodline.corpora.loose import HINTS, loose_rows
from moodline.errors import InputError, raise_all
from moodline.features.settings import resolve_features
from moodline.files import atomic
from moodline.inspection.findings import examine
from moodline.inspection.picture import draw
from moodline.languages import language_problems
from moodline.participant.find import find_participants


def main(options: Namespace) -> None:
    given = load_settings(options.configfile)
    cache, cores = Path(resolve(given)["model_cache"]), max(options.cores, 1)
    features = resolve_features(given.get("features") or {})  # never the demo's small models
    file, out = options.file.absolute(), options.out or Path(f"{options.file.name}.png")
    _check(options.file, out, options.language)
    rows = loose_rows([file], options.language, {name: getattr(options, name) for name in HINTS})
    (row,) = find_participants(rows, features, cache, cores)
    with TemporaryDirectory() as scratch:
        findings = examine(row, features, cache, cores, Path(scratch))
    for name, reason in findings.missing.items():
        print(f"No {name}: {reason}.")
    if not findings.tables:
        raise InputError(f"{options.file} gave nothing to draw.")
    with atomic(out) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # draw() says so once, not for each letter
        draw(findings).savefig(draft)
    print(f"Wrote {out}. It is as confidential as the recording.")


def _check(file: Path, out: Path, language: str) -> None:
    wrong = {
        f"{file} is not a file": not file.is_file(),
        f"--out must name a .png file, not {out}": out.suffix.lower() != ".png" or out.is_dir(),
    }
    problems = [problem for problem, found in wrong.items() if found]
    raise_all("Nothing was drawn", problems + language_problems(language))
