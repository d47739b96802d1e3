"""Model files: a NumPy archive of plain arrays with a JSON header, so that loading one runs no code."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passerby.core.errors import InputError, reading
from passerby.core.files.inputs import inputs_read, note_input
from passerby.core.files.output import PathLike, staged
from passerby.core.files.versions import check_version

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 4 << 30
_DAMAGE = (ValueError, KeyError, TypeError, IndexError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error)


def save_model(kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any], out: PathLike, *, force: bool) -> None:
    """Write a model of this `kind`."""
    stamp = {"model": kind, "format_version": FORMAT_VERSION, "package_version": version("passerby")}
    text = json.dumps({**stamp, **header}, default=_plain).encode()
    with staged(out, force=force, inputs=inputs_read(other_than="model")) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(text, np.uint8), **arrays)


def _plain(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise InputError(f"a model file holds only data, so it cannot hold a {type(value).__name__} of your own")
    return value.tolist()


class StoredModel:
    """An open model file."""

    def __init__(self, archive: Mapping[str, NDArray[Any]]) -> None:
        self._archive = archive
        self.header: dict[str, Any] = json.loads(archive["header"].tobytes())

    def __contains__(self, key: str) -> bool:
        return key in self._archive

    def array(self, key: str, dtype: type, *shape: int) -> NDArray[Any]:
        """A finite array, which must have this shape; -1 is any length."""
        array: NDArray[Any] = self._archive[key].astype(dtype)
        fits = array.ndim == len(shape) and all(n in (-1, size) for n, size in zip(shape, array.shape, strict=True))
        if not (fits and np.isfinite(array).all()):
            raise InputError(f"the model is damaged: its {key} do not fit the rest")
        return array


@contextmanager
def stored_model(kind: str, path: PathLike) -> Iterator[StoredModel]:
    """Open a model file. A failure to rebuild the model from it is blamed on the file."""
    with reading(path, *_DAMAGE), note_input(path, "model").open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise InputError("not a Passerby model, or a damaged one")
        file.seek(0)
        with np.load(file, allow_pickle=False) as archive:
            if "header" not in archive or sum(e.file_size for e in archive.zip.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("not a Passerby model, or one past the limit of 4 GiB")
            stored = StoredModel(archive)
            if stored.header["model"] != kind:
                raise InputError(f"this is a model of {stored.header['model']}, not of {kind}")
            check_version(stored.header["format_version"], FORMAT_VERSION)
            yield stored
