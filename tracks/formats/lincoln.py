"""The University of Lincoln's staged encounters: a CSV for each, labelled by its folder."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.core.files.unpacking import MAX_UNPACKED_BYTES
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.formats.reader import Reader
from passerby.tracks.paths import MIN_DISPLACEMENT, Encounters
from passerby.tracks.tables.columns import require_columns

LABELS = {"pb": "head_on", "hot": "human_overtakes", "rot": "robot_overtakes", "pc": "crossing", "u": "other"}
_COLUMNS = {
    "human_pose_t": "t",
    "human_pose_x": "human_x",
    "human_pose_y": "human_y",
    "robot_pose_x": "robot_x",
    "robot_pose_y": "robot_y",
}
_CLASS_FOLDER = re.compile(rf"({'|'.join(LABELS)})[lr]?")
_MIN_DURATION, _MAX_GAP = 1.5, 1.0  # s; beyond these the tracker is taken to have lost the person; chosen by hand
_BY_PERSON = "study_HRSI_rosbags"  # this archive has a folder for each participant


def files(path: Path) -> list[Path]:
    """The archives, or else the labelled CSV files, if the first of those has the source's columns."""
    first = next(_contents(path), None)
    if first is None or b"human_pose_t" not in first[1][:1000]:
        return []
    return _archives(path) or list(_unpacked(path).values())


def read(path: Path) -> Dataset:
    """Every encounter, with sides pooled, since the source swaps left and right in some files."""
    parts = [_read_encounter(name, content) for name, content in _contents(path)]
    if not parts:
        raise InputError(f"no encounters: there is no CSV in a folder named {', '.join(LABELS)}")
    dataset = Dataset.from_table(pd.concat(parts, ignore_index=True))
    table = dataset.encounters.assign(tracker_failure=_tracker_failures(dataset)).dropna(axis=1, how="all")
    return Dataset({**dataset.tables, "encounters": table}, manifest=dataset.manifest)


def _tracker_failures(dataset: Dataset) -> np.ndarray:
    """For each row: whether its encounter is too short, has a long gap, or has a walker who hardly moves."""
    encounters = as_paths(dataset, Encounters)
    gaps = np.diff(encounters.t, prepend=0.0)
    gaps[encounters.first] = 0.0
    walks = dataset.encounters["label"].to_numpy()[encounters.first] != "other"
    failed = (
        (encounters.durations < _MIN_DURATION)
        | (np.maximum.reduceat(gaps, encounters.first) > _MAX_GAP)
        | (walks & (encounters.displacement() < MIN_DISPLACEMENT))
    )
    return np.repeat(failed, encounters.lengths)


def _class_of(name: PurePosixPath) -> str | None:
    matches = [match[1] for folder in name.parts[:-1] if (match := _CLASS_FOLDER.fullmatch(folder))]
    return matches[-1] if matches and name.suffix == ".csv" and not name.name.startswith(".") else None


def _archives(path: Path) -> list[Path]:
    return [file for file in (sorted(path.glob("*.zip")) or [path]) if file.suffix.lower() == ".zip"]


def _unpacked(path: Path) -> dict[PurePosixPath, Path]:
    found = {PurePosixPath(path.resolve().name, *file.relative_to(path).parts): file for file in path.rglob("*.csv")}
    return {name: file for name, file in sorted(found.items()) if _class_of(name)}


def _contents(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The labelled CSV files, from the archives if there are any. Nothing is unpacked to disk."""
    for file in (archives := _archives(path)):
        with reading(None, RuntimeError, EOFError), zipfile.ZipFile(file) as archive:  # such as for a password
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("the archive unpacks to more than the limit of 1 GiB")
            for entry in sorted(archive.namelist()):
                if _class_of(PurePosixPath(entry)):
                    yield PurePosixPath(entry), archive.read(entry)
    if not archives:
        for name, file in _unpacked(path).items():
            yield name, file.read_bytes()


def _read_encounter(name: PurePosixPath, content: bytes) -> pd.DataFrame:
    with reading(name, ValueError):
        table = pd.read_csv(io.BytesIO(content))
        require_columns(list(table.columns), [list(_COLUMNS)])
        values = table[list(_COLUMNS)].to_numpy(np.float64)
    source_label = _class_of(name) or ""
    return pd.DataFrame(
        {
            "encounter": str(name.with_suffix("")),
            **dict(zip(_COLUMNS.values(), values.T, strict=True)),
            "label": LABELS[source_label],
            "source_label": source_label,
            "group": pd.array([name.parent.name if _BY_PERSON in name.parts else None] * len(table), "str"),
        }
    )


READER = Reader("lincoln", files, read, has_companions=True)
