"""A digest of a module's source and of all the Passerby source that it imports."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_IMPORT = re.compile(rb"^(?:from|import) passerby\.([\w.]+)", re.MULTILINE)


@cache
def source_digest(file: Path) -> str:
    """It changes with any function or constant that code in this file can reach, in whichever folder that is."""
    reached, waiting = {file}, [file]
    while waiting:
        imported = _imports(waiting.pop()) - reached
        reached |= imported
        waiting += imported
    return hashlib.sha256(b"".join(sorted(map(_source, reached)))).hexdigest()[:16]


@cache
def _source(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _imports(file: Path) -> frozenset[Path]:
    return frozenset(found for name in _IMPORT.findall(_source(file)) for found in _files(name.decode()))


@cache
def _files(module: str) -> list[Path]:
    """A module's file. For a package, all its files, since a name may come from any of them."""
    folder, *rest = module.split(".")
    spec = find_spec(f"passerby.{folder}")
    assert spec
    assert spec.origin
    path = Path(spec.origin).parent.joinpath(*rest)
    return list(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
