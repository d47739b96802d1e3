"""The files that this process has read, so that no output replaces one of them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from passerby.core.errors import InputError
from passerby.core.files.inventory import dataset_files

Kind = Literal["data", "model", "settings"]

_READ: dict[Path, Kind] = {}


def note_input(path: str | Path, kind: Kind = "data") -> Path:
    """Record that a file or folder was read, and return its absolute path."""
    _READ[path := Path(path).resolve()] = kind
    return path


def inputs_read(*, other_than: Kind | None = None) -> list[Path]:
    """All that was read. A writer that cannot tell where its content came from must spare all of it.

    Args:
        other_than: A kind to leave out. A model or a scenario may be loaded, changed and saved in its old place.
    """
    return [path for path, kind in list(_READ.items()) if kind != other_than]


def refuse_replacing(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, or holds one, or is a file in a folder of inputs."""
    if not out.exists():
        return
    for path in filter(Path.exists, inputs):
        # Other outputs may lie in a dataset folder, whose files are known. Readers skip a dataset among recordings.
        holds_output = path.is_dir() and not (dataset_files(path) or dataset_files(out)) and _is_within(out, path)
        if holds_output or _is_within(path, out):
            raise InputError(f"the output {out} would replace the input {path}; choose another output")


def _is_within(inner: Path, outer: Path) -> bool:
    """By identity, since links and file systems that ignore letter case give one file many names."""
    inner, identity = inner.resolve(), outer.stat()
    return any(os.path.samestat(path.stat(), identity) for path in (inner, *inner.parents))
