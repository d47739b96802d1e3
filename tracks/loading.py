"""Open whatever a user has: a dataset folder, a plain table or a supported format."""

import inspect
import logging
import math
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from passerby.core.errors import InputError, lookup, reading
from passerby.core.files.inputs import note_input
from passerby.core.files.output import PathLike
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.formats import (
    bag,
    edinburgh,
    eth,
    juelich,
    lincoln,
    mocap,
    navwareset,
    plain,
    strands,
    thor,
    trajnet,
    ucy,
)
from passerby.tracks.formats.recordings import holds_poses, in_a_dataset
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import Spelling
from passerby.tracks.tables.plausibility import refuse_absurd_speed, refuse_standstill, refuse_swapped_ids
from passerby.tracks.tables.robot import with_robot_table, with_track_as_robot
from passerby.tracks.world import World, read_places

FORMATS = {  # tried in this order
    "bag": bag,
    "trajnet": trajnet,
    "strands": strands,
    "edinburgh": edinburgh,
    "eth": eth,
    "juelich": juelich,
    "navwareset": navwareset,
    "lincoln": lincoln,
    "thor": thor,
    "ucy": ucy,
    "mocap": mocap,
    "table": plain,
}
_TABLES = ("juelich", "ucy", "mocap", "table")  # whose columns the options can name
_WITH_COMPANIONS = ("eth", "lincoln", "navwareset")  # whose sources keep other tables beside the recordings
_OTHER_DATA = (".xlsx", ".xls", ".ods", ".sqlite", ".db", ".h5", ".mat", ".npy", ".feather", ".c3d", ".zip")
_LISTED = 20  # names of skipped files
_NEAR = 50.0  # m
_ALSO_CALLED = {
    "csv": "table",
    "parquet": "table",
    "ros1": "bag",
    "ros2": "bag",
    "lcas": "trajnet",
    "petrack": "juelich",
}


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
    """The data at `path`, recognised by its content unless `format` names one of `FORMATS`.

    Args:
        path: A dataset folder, a recording, or a folder of recordings.
        format: One of `FORMATS`.
        landmarks: A `name,type,x,y` table or a SOMA export, in place of the data's own.
        world: Walls, in place of the data's own.
        columns: A table's name for each of ours that differs.
        header: The columns of a table that does not name them.
        unit: That of a table's lengths, by name or in metres. By default metres.
        time_unit: That of a table's times. By default seconds.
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
        dataset: Dataset = call_with(Dataset.open, "a dataset folder", options, path)
        if not any(dataset.rows(name) for name in ("tracks", "encounters") if name in dataset):
            raise InputError(f"{path}: the dataset is empty; it has no tracks and no encounters")
        with reading(path):
            dataset = dataset if robot is None else with_track_as_robot(dataset, robot)
    else:
        with reading(path, ValueError, BadZipFile, zlib.error):
            besides = [Path(file).resolve() for file in (landmarks, robot_poses) if file is not None]
            format = _ALSO_CALLED.get(format, format) if format else _recognise(path, options, besides)
            dataset = _read(path, format, options, besides)
            dataset = dataset if robot is None else with_track_as_robot(dataset, robot)
            if not any_speed:
                _refuse_implausible(dataset, format, options)
    if robot_poses is not None:
        with reading(robot_poses, ValueError):
            spelling = Spelling(columns or {}, None, unit, time_unit, fps)
            dataset = with_robot_table(dataset, Path(robot_poses), spelling, any_speed=any_speed)
    for other in filter(None, [world, None if landmarks is None else read_places(landmarks)]):
        dataset = replace(dataset, world=dataset.world.updated(other))
    if unit not in (None, "m") and landmarks is not None:
        _refuse_distant_landmarks(dataset, landmarks)
    inputs = (path, landmarks, robot_poses)
    return replace(dataset, sources=tuple(note_input(file) for file in inputs if file is not None))


def call_with(function: Callable[..., Any], name: str, options: Mapping[str, Any], *arguments: Any) -> Any:
    """Call a reader or a writer with the options that are set. One that it would ignore is refused."""
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in given.items():
        if key not in inspect.signature(function).parameters:
            raise InputError(f"the option {key} does not apply to {name}")
        if isinstance(value, float | int) and not 0 < value < math.inf:
            raise InputError(f"the option {key} must be above 0, not {value}")
    return function(*arguments, **given)


def _refuse_distant_landmarks(dataset: Dataset, file: PathLike) -> None:
    """Whoever has tracks in centimetres may well have landmarks in them too."""
    marks, seen = dataset.world.landmarks[["x", "y"]], dataset.tracks[["x", "y"]]
    if (away := (marks - marks.clip(seen.min(), seen.max(), axis=1)).abs().max(axis=1).median()) > _NEAR:
        raise InputError(
            f"{file}: most landmarks are {away:.0f} m or more from the tracks. --unit is for the tracks only: "
            "give landmarks in metres, or under a header such as name,x (cm),y (cm)"
        )


def _refuse_implausible(dataset: Dataset, format: str, options: Mapping[str, Any]) -> None:
    tracks = as_paths(dataset, Tracks)
    if format in _TABLES and "encounters" not in dataset:
        refuse_standstill(tracks)
        if header := ucy.HEADER if format == "ucy" else options["header"]:
            refuse_swapped_ids(dataset.tracks, header, options["fps"])
    refuse_absurd_speed(tracks)


def _recognise(path: Path, options: Mapping[str, Any], besides: Collection[Path]) -> str:
    if options["header"]:
        return "table"
    if bag.recognises(path):
        return "bag"
    for name, reader in FORMATS.items():
        if reader is not bag and any(file == path or file.resolve() not in besides for file in reader.files(path)):
            named = set(options["columns"] or ()) - ({"t"} if reader is mocap else set())
            return "table" if name in _TABLES and named else name
    raise InputError(f"no dataset here: no manifest.json, and none of the formats {', '.join(FORMATS)}")


def _read(path: Path, format: str, options: Mapping[str, Any], besides: Collection[Path]) -> Dataset:
    reader = lookup("format", format, FORMATS)
    skipped = _skipped(path, format, besides) if path.is_dir() and reader is not bag else []
    arguments = (path, besides) if reader is plain else (path,)
    dataset: Dataset = call_with(reader.read, f"the format {format}", options, *arguments)
    given = {key: value for key, value in options.items() if value is not None}
    facts = {"source": format, "file": path.resolve().name, "options": given, "skipped_files": skipped}
    return replace(dataset, manifest={**{key: fact for key, fact in facts.items() if fact}, **dataset.manifest})


def _skipped(folder: Path, format: str, besides: Collection[Path]) -> list[str]:
    """The names of the files that the format does not take. A recording among those beside its own is refused."""
    if not (taken := set(FORMATS[format].files(folder))):
        return []
    found = [file for file in sorted(folder.rglob("[!.]*")) if file not in taken and file.is_file()]
    left = [file for file in found if "/." not in f"/{file.relative_to(folder).as_posix()}"]
    left = [file for file in left if file.resolve() not in besides and not in_a_dataset(file)]
    homes = {file.parent for file in taken}
    for file in left:
        name, recording = file.relative_to(folder), holds_poses(file) or trajnet.files(file) or edinburgh.files(file)
        if recording and file.parent in homes and format not in _WITH_COMPANIONS:
            raise InputError(f"{name} is not in the format {format}, as {min(taken).name} is; import it on its own")
        if recording or file.suffix.lower() in _OTHER_DATA:
            logging.getLogger(__name__).warning("%s: %s is not read with the %s files", folder, name, format)
    names = [file.relative_to(folder).as_posix() for file in left]
    return names[:_LISTED] + [f"and {len(names) - _LISTED} more"] * (len(names) > _LISTED)
