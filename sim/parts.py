"""Days are kept apart while a run lasts, so that it can resume, and are then joined into one dataset."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from passerby.sim.day import Batch
from passerby.tracks.output import staged

NUMBERED = {"track": "labels", "walk": "walks", "encounter": "encounters"}  # each id, and a table of them all
_ROW_GROUP = 1 << 19


class Part(Protocol):
    """A finished day."""

    counts: Mapping[str, int]  # of each kind of id in `NUMBERED`
    names: Sequence[str]

    def batches(self, name: str) -> Iterable[pa.Table]:
        """The rows of one table."""


def _count(counts: dict[str, int], name: str, rows: pa.Table) -> None:
    for column, table in NUMBERED.items():
        if name == table and len(rows):
            counts[column] = pc.max(rows[column]).as_py() + 1


class PartInMemory:
    """A day of a run that has no folder."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches = list(batches)
        self.names: Sequence[str] = list(dict(self._batches))
        counts: dict[str, int] = {}
        for name, rows in self._batches:
            _count(counts, name, rows)
        self.counts: Mapping[str, int] = counts

    def batches(self, name: str) -> Iterable[pa.Table]:
        """The rows of one table."""
        return [rows for own, rows in self._batches if own == name]


class PartOnDisk:
    """A day in a folder of Arrow files. If the folder is there, `batches` is not consumed."""

    def __init__(self, folder: Path, batches: Iterable[Batch]) -> None:
        self.folder = folder
        if not folder.exists():
            self._write(batches)
        self.counts: Mapping[str, int] = json.loads((folder / "counts.json").read_bytes())
        self.names: Sequence[str] = sorted(file.stem for file in folder.glob("*.arrow"))

    def batches(self, name: str) -> Iterator[pa.Table]:
        """The rows of one table, read a batch at a time."""
        with pa.OSFile(str(self.folder / f"{name}.arrow")) as file, pa.ipc.open_stream(file) as stream:
            yield stream.schema.empty_table()
            yield from (pa.Table.from_batches([batch]) for batch in stream)

    def _write(self, batches: Iterable[Batch]) -> None:
        counts: dict[str, int] = {}
        with staged(self.folder) as partial, ExitStack() as files:
            partial.mkdir()
            writers = {}
            for name, rows in batches:
                if name not in writers:
                    file = files.enter_context(pa.OSFile(str(partial / f"{name}.arrow"), "wb"))
                    writers[name] = files.enter_context(pa.ipc.new_stream(file, rows.schema))
                writers[name].write(rows)
                _count(counts, name, rows)
            (partial / "counts.json").write_text(json.dumps(counts), encoding="utf-8")


def joined(parts: Sequence[Part], name: str, encounters: int | None) -> Iterator[pa.Table]:
    """One table of all the days, in large pieces, with ids that go on counting from day to day.

    Encounters beyond the number asked for are left out.
    """
    before: Counter[str] = Counter()
    pending: list[pa.Table] = []
    pending_rows = 0
    for part in parts:
        for rows in part.batches(name):
            if pending_rows >= _ROW_GROUP:
                yield pa.concat_tables(pending)
                pending, pending_rows = [], 0
            for place, column in enumerate(rows.column_names):
                if before[column]:
                    rows = rows.set_column(place, column, pc.add(rows[column], before[column]))
            if name == "encounters" and encounters:
                rows = rows.filter(pc.less(rows["encounter"], encounters))
            pending.append(rows)
            pending_rows += len(rows)
        before.update(part.counts)
    yield pa.concat_tables(pending)


def write_parquet(pieces: Iterator[pa.Table], file: Path) -> None:
    """Write the pieces as one file. Coordinates do not compress, so no time is spent trying."""
    first = next(pieces)
    text = [field.name for field in first.schema if pa.types.is_large_string(field.type)]
    codecs = {name: "none" if name in ("x", "y") else "snappy" for name in first.column_names}
    with pq.ParquetWriter(
        file, first.schema, use_dictionary=text, compression=codecs, write_statistics=["t"]
    ) as writer:
        writer.write(first)
        for piece in pieces:
            writer.write(piece)
