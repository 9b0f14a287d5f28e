"""Stores the features of one manifest row, all or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa

from moodline.corpora.file import File
from moodline.corpora.rows import Row
from moodline.errors import Missing, NotOffered
from moodline.features.extractor import BaseExtractor, Source
from moodline.features.inputs import files_read, heard_spans, is_face, main_kind, unusable
from moodline.features.store import Shard, ShardWriter
from moodline.spans import within


def store_recording(
    extractor: BaseExtractor,
    row: Row,
    reads: Sequence[str],
    upstream: Shard | None,
    writers: Mapping[str, ShardWriter],
    scratch: Path,
) -> None:
    """Add the features to `writers`, or the reason why there are none."""
    name = row["recording"]
    with ExitStack() as stack:
        # On disk, since damage may show only at the end of a long recording.
        spools = {each: _Spool(stack.enter_context(TemporaryFile(dir=scratch))) for each in writers}
        try:
            source = _open(row, reads, upstream, scratch, stack)
            for chunk in extractor.extract(source):
                for each in chunk.keys() & spools.keys():
                    spools[each].add(
                        _without(chunk[each], row["excluded"]) if is_face(reads) else chunk[each]
                    )
        except Missing as reason:
            for writer in writers.values():
                writer.add_missing(name, reason)
            return
        except Exception as error:
            error.add_note(f"while extracting {', '.join(writers)} from {name}")
            raise
        for each, spool in spools.items():
            if spool.valid:
                writers[each].add(name, extractor.tool(source), spool.tables(), spool.valid / spool.rows)
            elif spool.rows:
                writers[each].add_missing(name, Missing("no frame is valid"))
            else:
                writers[each].add_missing(name, NotOffered(f"the {source.kind} file does not give it"))


def _open(row: Row, reads: Sequence[str], upstream: Shard | None, scratch: Path, stack: ExitStack) -> Source:
    if (kind := main_kind(row, reads)) is None:
        raise NotOffered("the corpus names no file for it")
    if reason := unusable(row, kind, reads):
        raise Missing(reason)
    if upstream or kind == "transcript":
        given = upstream.read(row["recording"]) if upstream else pa.Table.from_pylist(row["segments"])
        return Source(kind, {}, row["language"], upstream=given)
    paths = {
        name: stack.enter_context(File.listed(file).on_disk(scratch))
        for name, file in files_read(row, kind).items()
    }
    return Source(
        kind,
        paths,
        row["language"],
        row["spans"] if is_face(reads) else heard_spans(row),
        channel=row["channel"],
        other_spans=row["other_spans"] or (),
        excluded=row["excluded"],
        face=row["face"],
        alone=row["alone"],
    )


def _without(table: pa.Table, excluded: Sequence[tuple[float, float]]) -> pa.Table:
    valid = table["valid"].to_numpy() & ~within(excluded, table["time"].to_numpy())
    return table.set_column(table.column_names.index("valid"), "valid", pa.array(valid))


class _Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._tables = self.rows = self.valid = 0

    def add(self, table: pa.Table) -> None:
        if len(table):
            with pa.ipc.new_stream(self._file, table.schema) as stream:
                stream.write_table(table)
            self._tables += 1
            self.rows += len(table)
            self.valid += (
                int(table["valid"].to_numpy().sum()) if "valid" in table.column_names else len(table)
            )

    def tables(self) -> Iterator[pa.Table]:
        self._file.seek(0)
        for _ in range(self._tables):
            yield pa.ipc.open_stream(self._file).read_all()
