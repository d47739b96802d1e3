"""Open whatever a user has: a dataset folder, a plain table or a supported format."""

import inspect
import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.errors import InputError, lookup, reading
from passerby.tracks.formats import bag, edinburgh, eth, juelich, lincoln, navwareset, plain, strands, thor, trajnet
from passerby.tracks.inputs import note_input
from passerby.tracks.output import PathLike
from passerby.tracks.pace import refuse_absurd_speed
from passerby.tracks.paths import Tracks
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
    "table": plain,
}
_NEAR = 50.0  # m
_ALSO_CALLED = {"csv": "table", "parquet": "table", "ros1": "bag", "ros2": "bag", "lcas": "trajnet"}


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
    any_speed: bool = False,
) -> Dataset:
    """The data at `path`, recognised by its content unless `format` names one of `FORMATS`.

    `landmarks` is a `name,type,x,y` table or a SOMA export, and `world` gives walls; both replace the data's own.

    For a table, `columns` maps our names to the file's, and `header` names the columns of a file that does not.
    `unit` is that of lengths, by name or in metres. Times are in `time_unit`, or are frames at `fps`.
    For a bag, `topic` has the people, and `frame` is the one to transform them into.

    A recording in which people walk absurdly fast or slowly is refused, unless `any_speed` is set.
    So is an empty dataset, which `Dataset.open` opens.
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
    else:
        with reading(path, ValueError, BadZipFile, zlib.error):
            dataset = _read(path, format or ("table" if header else None), options)
            if not any_speed:
                refuse_absurd_speed(as_paths(dataset, Tracks))
    for other in filter(None, [world, None if landmarks is None else read_places(landmarks)]):
        dataset = replace(dataset, world=dataset.world.updated(other))
    if unit not in (None, "m") and landmarks is not None:
        _refuse_distant_landmarks(dataset, landmarks)
    return replace(dataset, sources=tuple(note_input(file) for file in (path, landmarks) if file is not None))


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


def _read(path: Path, format: str | None, options: Mapping[str, Any]) -> Dataset:
    format = format or next((name for name, reader in FORMATS.items() if reader.recognises(path)), None)
    if format is None:
        raise InputError(f"no dataset here: no manifest.json, and none of the formats {', '.join(FORMATS)}")
    format = _ALSO_CALLED.get(format, format)
    dataset: Dataset = call_with(lookup("format", format, FORMATS).read, f"the format {format}", options, path)
    given = {key: value for key, value in options.items() if value is not None}
    described = {"source": format, "file": path.resolve().name, **({"options": given} if given else {})}
    return replace(dataset, manifest={**described, **dataset.manifest})
