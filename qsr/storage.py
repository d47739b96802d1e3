"""Model files: one JSON object, so that loading one runs no code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from passerby.tracks.arrays import Floats
from passerby.tracks.dataset import check_version
from passerby.tracks.errors import InputError, reading
from passerby.tracks.output import PathLike, staged

FORMAT_VERSION = 1


def save_model(kind: str, content: dict[str, Any], out: PathLike, *, force: bool) -> None:
    """Write `content`, whose values may be arrays, as a model of this `kind`."""
    header = {"model": kind, "format_version": FORMAT_VERSION, "package_version": version("passerby")}
    text = json.dumps(header | content, default=lambda array: array.tolist(), allow_nan=False)
    with staged(out, force=force) as partial:
        partial.write_text(text, encoding="utf-8")


@contextmanager
def stored_model(kind: str, path: PathLike) -> Iterator[dict[str, Any]]:
    """Yield a model file's content. A failure to rebuild the model from it is blamed on the file."""
    with reading(path, ValueError, KeyError, TypeError, IndexError, OverflowError, RecursionError):
        try:
            content = json.loads(Path(path).read_bytes())
            found = content["model"]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError("not a Passerby model, or a damaged one") from error
        if found != kind:
            raise InputError(f"this is a model of {found}, not of {kind}")
        check_version(content["format_version"], FORMAT_VERSION)
        yield content


def stored_array(content: dict[str, Any], key: str, shape: tuple[int, ...]) -> Floats:
    """An array of a model file, which must be finite and have this shape; -1 is any length."""
    array = np.array(content[key], dtype=np.float64)
    fits = array.ndim == len(shape) and all(n in (-1, size) for n, size in zip(shape, array.shape, strict=True))
    if not (fits and np.isfinite(array).all()):
        raise InputError(f"the model is damaged: its {key} do not fit the rest")
    return array
