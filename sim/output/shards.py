"""Days are kept apart while a run lasts, so that it can resume, and are then joined into one dataset."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from passerby.core.files.output import remove
from passerby.sim.output.tables import Batch

NUMBERED = {"track": "tracks", "walk": "walks", "encounter": "encounters"}  # each id, and a table of them all
_ROW_GROUP = 1 << 19
_RECEIPT = "finished.json"  # written last, into the folder of a day


class Shard(Protocol):
    """A finished day."""

    counts: Mapping[str, int]  # of each kind of id in `NUMBERED`
    names: Sequence[str]

    def batches(self, name: str) -> Iterable[pa.Table]:
        """The rows of one table."""


def _count(counts: dict[str, int], name: str, rows: pa.Table) -> None:
    for column, table in NUMBERED.items():
        if name == table and len(rows):
            counts[column] = max(counts.get(column, 0), pc.max(rows[column]).as_py() + 1)


class ShardInMemory:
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


class ShardOnDisk:
    """A day in a folder of Parquet files. If the folder is there and undamaged, `batches` is not consumed."""

    def __init__(self, folder: Path, batches: Iterable[Batch]) -> None:
        self.folder = folder
        if (counts := _counts_if_whole(folder)) is None:
            remove(folder)
            folder.mkdir()
            counts = write_tables(batches, folder)
            (folder / _RECEIPT).write_text(json.dumps({"counts": counts, "checksums": _checksums(folder)}), "utf-8")
        self.counts: Mapping[str, int] = counts
        self.names: Sequence[str] = sorted(file.stem for file in folder.glob("*.parquet"))

    def batches(self, name: str) -> Iterator[pa.Table]:
        """The rows of one table, read a piece at a time."""
        with pq.ParquetFile(self.folder / f"{name}.parquet") as file:
            yield from map(file.read_row_group, range(file.num_row_groups))


def _counts_if_whole(folder: Path) -> dict[str, int] | None:
    """A power cut can leave any file missing, empty or partly zeroed, even one that had been closed."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        receipt = json.loads((folder / _RECEIPT).read_bytes())
        if receipt["checksums"] == _checksums(folder):
            return dict(receipt["counts"])
    return None


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for file in folder.glob("*.parquet"):
        with file.open("rb") as stream:
            checksums[file.name] = 0
            while block := stream.read(1 << 20):
                checksums[file.name] = zlib.crc32(block, checksums[file.name])
    return checksums


def joined(parts: Sequence[Shard], name: str, encounters: int | None) -> Iterator[pa.Table]:
    """One table of all the days, in pieces, with ids that go on counting from day to day.

    Encounters beyond the number asked for are left out.
    """
    before: Counter[str] = Counter()
    for part in parts:
        for rows in part.batches(name):
            for place, column in enumerate(rows.schema):
                if before[column.name]:
                    rows = rows.set_column(place, column, pc.add(rows[place], before[column.name]))
            yield (
                rows.filter(pc.less(rows["encounter"], encounters))
                if encounters and "encounter" in rows.schema.names
                else rows
            )
        before.update(part.counts)


def write_tables(batches: Iterable[Batch], folder: Path) -> dict[str, int]:
    """Write each table's batches into its file, in large row groups, and count the ids in `NUMBERED`."""
    counts: dict[str, int] = {}
    pending: dict[str, list[pa.Table]] = {}
    writers: dict[str, pq.ParquetWriter] = {}
    with ExitStack() as files:
        for name, rows in batches:
            if name not in writers:
                writers[name] = files.enter_context(_writer(folder / f"{name}.parquet", rows.schema))
            _count(counts, name, rows)
            pending.setdefault(name, []).append(rows)
            if sum(map(len, pending[name])) >= _ROW_GROUP:
                writers[name].write(pa.concat_tables(pending.pop(name)))
        for name, rest in pending.items():
            writers[name].write(pa.concat_tables(rest))
    return counts


def _writer(file: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Coordinates do not compress, so no time is spent trying."""
    text = [column.name for column in schema if pa.types.is_large_string(column.type)]
    codecs = {name: "none" if name in ("x", "y") else "snappy" for name in schema.names}
    return pq.ParquetWriter(
        file, schema, use_dictionary=text, compression=codecs, write_statistics=False, write_batch_size=1 << 15
    )
