"""Find a function or class by its name: a built-in one, or a user's own as `module:name`."""

import sys
import zlib
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from passerby.core.errors import InputError, suggest

Source = str | Callable[..., Any]  # a built-in name, `module:name`, or the function or class itself


def find(kind: str, source: Source, built_in: Mapping[str, Any], folder: Path) -> Callable[..., Any]:
    """The function or class. A module may also be a path to a file, and is looked for in `folder` first."""
    if not isinstance(source, str):
        found: Any = source
    elif source in built_in:
        found = built_in[source]
    else:
        module, colon, name = source.rpartition(":")
        if not (colon and module and name):
            raise InputError(f"{source!r} is neither module:name nor a built-in {kind}; {suggest(source, built_in)}")
        try:
            found = getattr(
                _load_file((folder / module).resolve()) if module.endswith(".py") else _load(module, folder), name
            )
        except Exception as error:
            raise InputError(f"cannot load the {kind} {source}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise InputError(f"the {kind} {source} is neither a function nor a class")
    return found  # type: ignore[no-any-return]


def _load(module: str, folder: Path) -> ModuleType:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return import_module(module)


def _load_file(file: Path) -> ModuleType:
    """Under a name of its own, since names recur and files are edited. It can import the files beside it."""
    name = f"{file.stem}_{zlib.crc32(bytes(file) + file.read_bytes()):x}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, file)
        assert spec
        assert spec.loader
        sys.path.append(str(file.parent))
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
