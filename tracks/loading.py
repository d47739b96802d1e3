"""Open whatever a user has: a dataset folder, a plain table or a supported format."""

import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError, lookup, reading
from passerby.tracks.formats import edinburgh, eth, juelich, lincoln, navwareset, plain
from passerby.tracks.output import PathLike
from passerby.tracks.world import read_landmarks

FORMATS = {  # tried in this order
    "edinburgh": edinburgh,
    "eth": eth,
    "juelich": juelich,
    "navwareset": navwareset,
    "lincoln": lincoln,
    "table": plain,
}


def load(path: PathLike, *, format: str | None = None, landmarks: PathLike | None = None) -> Dataset:
    """The data at `path`, recognised by its content unless `format` names one of `FORMATS`.

    `landmarks` is a `name,type,x,y` table that replaces the data's own. An empty dataset is refused;
    `Dataset.open` opens one.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if format is None and (path / "manifest.json").exists():
        dataset = Dataset.open(path)
        if not any(dataset.rows(name) for name in ("tracks", "encounters") if name in dataset):
            raise InputError(f"{path}: the dataset is empty; it has no tracks and no encounters")
    else:
        with reading(path, ValueError, BadZipFile, zlib.error):
            dataset = _read(path, format)
    if landmarks is not None:
        dataset = replace(dataset, world=replace(dataset.world, landmarks=read_landmarks(landmarks)))
    return dataset


def _read(path: Path, format: str | None) -> Dataset:
    format = format or next((name for name, reader in FORMATS.items() if reader.recognises(path)), None)
    if format is None:
        raise InputError(f"no dataset here: no manifest.json, and none of the formats {', '.join(FORMATS)}")
    dataset: Dataset = lookup("format", format, FORMATS).read(path)
    return replace(dataset, manifest={"source": format, "file": path.resolve().name, **dataset.manifest})
