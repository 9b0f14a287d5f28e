"""What is known of each sample without its features: turns, the files' format, and covariates."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any
from zipfile import BadZipFile

import av

from moodline.corpora.file import File
from moodline.corpora.rows import Row, read_manifest, rows_by
from moodline.errors import Missing
from moodline.files import write_json
from moodline.media.container import open_stream

LONGEST_LATENCY = 10  # seconds; after more, a turn is no answer


def write_facts(manifest: Path, facts: Path) -> None:
    samples = rows_by("sample", read_manifest(manifest))
    write_json(
        facts,
        {
            name: {**spoken_facts(rows), "format": _format(rows), "covariates": dict(rows[0]["covariates"])}
            for name, rows in samples.items()
        },
    )


def spoken_facts(rows: Sequence[Row]) -> dict[str, Any]:
    """`turns` is the median latency of an answer and the participant's share of speech, where two speak."""
    dialogues = [row for row in rows if row["spans"] and row["other_spans"]]
    own, others = (
        sum(end - start for row in dialogues for start, end in row[whose] if math.isfinite(end))
        for whose in ("spans", "other_spans")
    )
    latencies = [latency for row in dialogues for latency in _latencies(row)]
    turns = [median(latencies), own / (own + others)] if latencies and own else None
    return {"languages": list(dict.fromkeys(row["language"] for row in rows)), "turns": turns}


def _latencies(row: Row) -> Iterator[float]:
    turns = sorted((start, end, whose) for whose in ("spans", "other_spans") for start, end in row[whose])
    for (_, asked, first), (answered, _, second) in pairwise(turns):
        if (first, second) == ("other_spans", "spans") and abs(answered - asked) <= LONGEST_LATENCY:
            yield answered - asked


def _format(rows: Sequence[Row]) -> dict[str, float]:
    """The length, and a 1 for each container, codec, rate and size."""
    seconds, marks = 0.0, set()
    for kind, file in (item for row in rows for item in row["files"].items()):
        marks.add(f"{kind} {'present' if file['size'] else 'absent'}")
        if kind in ("audio", "video") and file["size"]:
            with (
                suppress(Missing, BadZipFile),
                File.listed(file).open() as opened,
                open_stream(opened) as box,
            ):
                seconds += (box.duration or 0) / av.time_base
                marks.add(box.format.name)
                for sound in (each.codec_context for each in box.streams.audio if each.codec_context):
                    marks |= {sound.name, f"{sound.sample_rate} Hz", f"{sound.channels} channels"}
                for picture in (each.codec_context for each in box.streams.video if each.codec_context):
                    marks |= {picture.name, f"{picture.width}x{picture.height}"}
    return {"log seconds": math.log1p(seconds), "recordings": len(rows), **dict.fromkeys(sorted(marks), 1)}
