"""The contract of a file format. To add a format, write a module with a `READER` and list it in `registry.py`."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset

T = TypeVar("T")


@dataclass(frozen=True)
class Reader:
    """How to recognise and read one file format.

    Attributes:
        name: The name that `--format` takes and the manifest records.
        files: Given a file or a folder, returns the files there that are in this format, or an empty list.
            A format that reads a folder as one whole, as bags do, returns the folder itself.
        read: Given the same path, returns the dataset, in metres and seconds. Its keyword arguments are the options
            of `load` that apply to the format, such as `fps`. Any other option is refused.
        aliases: Other names that `--format` takes.
        is_table: Whether the format is a general table, whose columns could be misunderstood. Such a file is checked
            for wrong columns, and is read as a plain table if the user names its columns.
        nameable_columns: The columns that the user may name without making the file a plain table.
        header: The order of the columns that the reader assumes, if the files have no header.
        takes_any_table: Whether it would take any table in a folder. If so, `read` gets a second argument: the files
            to leave out, because the user gave them as landmarks or robot poses.
        has_own_syntax: Whether its files are recordings although they do not look like tables.
        has_companions: Whether the source keeps other tables beside its recordings. They are then skipped with a
            warning, and not refused.
    """

    name: str
    files: Callable[[Path], list[Path]]
    read: Callable[..., Dataset]
    aliases: tuple[str, ...] = ()
    is_table: bool = False
    nameable_columns: tuple[str, ...] = ()
    header: tuple[str, ...] | None = None
    takes_any_table: bool = False
    has_own_syntax: bool = False
    has_companions: bool = False


def call_with(function: Callable[..., T], name: str, options: Mapping[str, Any], *arguments: Any) -> T:
    """Call a reader or a writer with the options that are set.

    Args:
        function: The function that reads or writes.
        name: What a message calls the format.
        options: Keyword arguments. Those that are None are left out.
        *arguments: Positional arguments.

    Returns:
        The function's result.

    Raises:
        InputError: If the function does not take an option that is set, or a number is not positive.
    """
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in given.items():
        if key not in inspect.signature(function).parameters:
            raise InputError(f"the option {key} does not apply to {name}")
        if isinstance(value, float | int) and not 0 < value < math.inf:
            raise InputError(f"the option {key} must be above 0, not {value}")
    return function(*arguments, **given)
