"""The files in a folder that its reader does not take, so that no recording is left out unnoticed."""

import logging
from collections.abc import Collection
from pathlib import Path

from passerby.core.errors import InputError
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import holds_poses, in_a_dataset
from passerby.tracks.formats.registry import READERS

_OTHER_DATA = (".xlsx", ".xls", ".ods", ".sqlite", ".db", ".h5", ".mat", ".npy", ".feather", ".c3d", ".zip")
_MAX_LISTED = 20  # file names; more would bury the rest of the summary that `import` prints


def skipped_files(path: Path, reader: Reader, besides: Collection[Path]) -> list[str]:
    """List the files that a reader leaves out, and warn of those that may be data.

    Args:
        path: The file or folder that is read.
        reader: Its format.
        besides: Resolved paths of files that are read for another purpose, such as the landmarks.

    Returns:
        The files' paths within the folder. A long list ends with a count of the rest.

    Raises:
        InputError: If a recording in another format lies beside the reader's own.
    """
    if not path.is_dir() or not (taken := set(reader.files(path)) - {path}):
        return []
    found = [file for file in sorted(path.rglob("[!.]*")) if file not in taken and file.is_file()]
    left = [file for file in found if "/." not in f"/{file.relative_to(path).as_posix()}"]
    left = [file for file in left if file.resolve() not in besides and not in_a_dataset(file)]
    folders = {file.parent for file in taken}
    for file in left:
        name, is_recording = file.relative_to(path), _is_recording(file)
        if is_recording and file.parent in folders and not reader.has_companions:
            raise InputError(
                f"{name} is not in the format {reader.name}, as {min(taken).name} is; import it on its own"
            )
        if is_recording or file.suffix.lower() in _OTHER_DATA:
            logging.getLogger(__name__).warning("%s: %s is not read with the %s files", path, name, reader.name)
    names = [file.relative_to(path).as_posix() for file in left]
    return names[:_MAX_LISTED] + [f"and {len(names) - _MAX_LISTED} more"] * (len(names) > _MAX_LISTED)


def _is_recording(file: Path) -> bool:
    return holds_poses(file) or any(reader.files(file) for reader in READERS if reader.has_own_syntax)
