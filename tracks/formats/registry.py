"""The file formats that `load` knows, and how one is chosen for a path."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from passerby.core.errors import InputError, lookup
from passerby.tracks.formats import (
    atc,
    bag,
    birmingham,
    counts,
    edinburgh,
    edinburgh_days,
    eth,
    juelich,
    lincoln,
    lincoln_corridor,
    mocap,
    navwareset,
    plain,
    strands,
    thor,
    trajnet,
    ucy,
)
from passerby.tracks.formats.reader import Reader

# They are tried in this order, so a specific format must come before a general one that would also take its files.
READERS: tuple[Reader, ...] = (
    bag.READER,
    birmingham.READER,
    lincoln_corridor.READER,
    counts.READER,
    trajnet.READER,
    strands.READER,
    edinburgh.READER,
    edinburgh_days.READER,
    atc.READER,
    eth.READER,
    juelich.READER,
    navwareset.READER,
    lincoln.READER,
    thor.READER,
    ucy.READER,
    mocap.READER,
    plain.READER,
)


def reader_named(name: str) -> Reader:
    """The reader that has this name or alias."""
    aliases = {alias: reader for reader in READERS for alias in reader.aliases}
    return aliases.get(name) or lookup("format", name, {reader.name: reader for reader in READERS})


def recognise(path: Path, options: Mapping[str, Any], besides: Collection[Path]) -> Reader:
    """Choose the reader for a file or folder by its content.

    Args:
        path: The file or folder.
        options: The options of `load`. If they describe the columns, the file is a plain table.
        besides: Resolved paths of files in the folder that are not recordings, such as the landmarks.

    Returns:
        The first of `READERS` that finds a file of its own.
    """
    if options["header"]:
        return plain.READER
    for reader in READERS:
        if any(file == path or file.resolve() not in besides for file in reader.files(path)):
            named = set(options["columns"] or ()) - set(reader.nameable_columns)
            return plain.READER if reader.is_table and named else reader
    names = ", ".join(reader.name for reader in READERS)
    raise InputError(f"no dataset here: no manifest.json, and none of the formats {names}")
