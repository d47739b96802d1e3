"""Open whatever a user has: a dataset folder, a plain table or a supported format."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from passerby.core.errors import InputError, lookup, reading
from passerby.core.files.inputs import note_input
from passerby.core.files.output import PathLike
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.formats.reader import Reader, call_with
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import PER_METRE, TableOptions
from passerby.tracks.tables.plausibility import (
    refuse_absurd_speed,
    refuse_standstill,
    refuse_swapped_ids,
    refuse_wrong_unit,
)
from passerby.tracks.tables.robot import with_robot_table, with_track_as_robot
from passerby.tracks.world import World, read_places

_MAX_LANDMARK_DISTANCE = 50.0  # m from the tracks; more than across a hall, and far less than a wrong unit gives


def load(
    path: PathLike,
    *,
    format: str | None = None,
    landmarks: PathLike | None = None,
    world: World | None = None,
    columns: Mapping[str, str] | None = None,
    header: Sequence[str] | None = None,
    unit: str | float | None = None,
    time_unit: str | None = None,
    fps: float | None = None,
    topic: str | None = None,
    frame: str | None = None,
    robot: str | int | None = None,
    robot_poses: PathLike | None = None,
    any_speed: bool = False,
) -> Dataset:
    """Read a dataset folder or a recording.

    Args:
        path: A dataset folder, a recording, or a folder of recordings.
        format: The name of a file format, such as "table" or "bag". By default it is recognised from the content.
        landmarks: A `name,type,x,y` table or a SOMA export, in place of the data's own.
        world: Walls, in place of the data's own.
        columns: The table's own name for each of Passerby's columns, such as `{"t": "time"}`.
        header: The columns of a table that does not name them.
        unit: The unit of a table's lengths, as a name or a number of metres. By default metres.
        time_unit: The unit of a table's times. By default seconds.
        fps: Frames a second, if the times are frame numbers.
        topic: The topic of a bag that has the people.
        frame: The frame that a bag's poses are transformed into.
        robot: The track or body that is the robot, and not a person.
        robot_poses: The robot's own table of `t,x,y` and perhaps `heading`, on the tracks' clock.
            `columns`, `unit`, `time_unit` and `fps` apply to it too.
        any_speed: Accept a recording in which people walk absurdly fast or slowly, or not at all.

    Returns:
        The dataset. An empty one is refused; `Dataset.open` opens it.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    options: dict[str, Any] = {"columns": columns or None, "header": header, "unit": unit, "time_unit": time_unit}
    options |= {"fps": fps, "topic": topic, "frame": frame}
    if format is None and (path / "manifest.json").exists():
        dataset = call_with(Dataset.open, "a dataset folder", options, path)
        if not any(dataset.rows(name) for name in ("tracks", "encounters", "counts") if name in dataset):
            raise InputError(f"{path}: the dataset is empty; it has no tracks and no encounters")
        with reading(path):
            dataset = dataset if robot is None else with_track_as_robot(dataset, robot)
    else:
        from passerby.tracks.formats.registry import reader_named, recognise  # a dataset folder needs no reader

        with reading(path, ValueError, BadZipFile, zlib.error):
            besides = [Path(file).resolve() for file in (landmarks, robot_poses) if file is not None]
            reader = reader_named(format) if format else recognise(path, options, besides)
            dataset = _read(path, reader, options, besides)
            dataset = dataset if robot is None else with_track_as_robot(dataset, robot)
            if not any_speed and "counts" not in dataset:
                _refuse_implausible(dataset, reader, options)
    if robot_poses is not None:
        with reading(robot_poses, ValueError):
            table_options = TableOptions(columns or {}, None, unit, time_unit, fps)
            dataset = with_robot_table(dataset, Path(robot_poses), table_options, any_speed=any_speed)
    for other in filter(None, [world, None if landmarks is None else read_places(landmarks)]):
        dataset = replace(dataset, world=dataset.world.updated(other))
    if unit not in (None, "m") and landmarks is not None:
        _refuse_distant_landmarks(dataset, landmarks)
    inputs = (path, landmarks, robot_poses)
    return replace(dataset, sources=tuple(note_input(file) for file in inputs if file is not None))


def _refuse_distant_landmarks(dataset: Dataset, file: PathLike) -> None:
    """Refuse landmarks that seem to be in the unit of the tracks, and not in metres."""
    marks, seen = dataset.world.landmarks[["x", "y"]], dataset.tracks[["x", "y"]]
    away = (marks - marks.clip(seen.min(), seen.max(), axis=1)).abs().max(axis=1).median()
    if away > _MAX_LANDMARK_DISTANCE:
        raise InputError(
            f"{file}: most landmarks are {away:.0f} m or more from the tracks. --unit is for the tracks only: "
            "give landmarks in metres, or under a header such as name,x (cm),y (cm)"
        )


def _refuse_implausible(dataset: Dataset, reader: Reader, options: Mapping[str, Any]) -> None:
    tracks = as_paths(dataset, Tracks)
    if reader.is_table and "encounters" not in dataset:
        refuse_standstill(tracks)
        if header := reader.header or options["header"]:
            refuse_swapped_ids(dataset.tracks, header, options["fps"])
    if (unit := options["unit"]) is not None:
        refuse_wrong_unit(tracks, 1 / lookup("unit", unit, PER_METRE) if isinstance(unit, str) else unit)
    refuse_absurd_speed(tracks)


def _read(path: Path, reader: Reader, options: Mapping[str, Any], besides: Collection[Path]) -> Dataset:
    from passerby.tracks.formats.skipped import skipped_files

    skipped = skipped_files(path, reader, besides)
    arguments = (path, besides) if reader.takes_any_table else (path,)
    dataset = call_with(reader.read, f"the format {reader.name}", options, *arguments)
    given = {key: value for key, value in options.items() if value is not None}
    facts = {"source": reader.name, "file": path.resolve().name, "options": given, "skipped_files": skipped}
    return replace(dataset, manifest={**{key: fact for key, fact in facts.items() if fact}, **dataset.manifest})
