"""Outputs that appear whole or not at all, and that never cost the user a file."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath

from passerby.core.errors import InputError
from passerby.core.files.inputs import inputs_read, refuse_replacing
from passerby.core.files.inventory import INVENTORY, dataset_files, files_in, own_files, write_inventory
from passerby.core.files.locking import being_written, hidden_beside, locked

PathLike = str | Path

_UNFINISHED = ".passerby-unfinished"  # an empty file that marks an `OUT.partial` as ours
_ENTRY_FILES = ("manifest.json", "report.html", "metadata.yaml")  # without them a folder does not open
_STAGED: set[Path] = set()


@contextmanager
def reserved(out: PathLike, *, force: bool = False, inputs: Iterable[Path] | None = None) -> Iterator[None]:
    """Refuse an output that may not be written, before the work begins, and hold it against other runs.

    Args:
        out: The file or folder that will be written.
        force: Whether an existing output may be replaced.
        inputs: What the output is made from. By default, all that this process has read.
    """
    _check_free(Path(out), force, inputs)
    with locked(Path(out)):
        _check_free(Path(out), force, ())  # another run may have ended in between
        yield


@contextmanager
def staged(out: PathLike, *, force: bool = False, inputs: Iterable[Path] | None = None) -> Iterator[Path]:
    """Yield a hidden path to be written as a file or a folder, which becomes `out` on success.

    The arguments are those of `reserved`. A failure leaves the old output as it was.
    """
    inputs = None if inputs is None else list(inputs)
    with reserved(out, force=force, inputs=inputs):
        if (target := Path(out).resolve()) in _STAGED:
            raise being_written(target)
        remove(draft := hidden_beside(target, "draft"))  # that of a run which was killed
        _STAGED.add(target)
        try:
            yield draft
            _check_free(Path(out), force, inputs)  # the writer may have read more meanwhile
            _publish(draft, target)
        finally:
            _STAGED.remove(target)
            remove(draft)


@contextmanager
def unfinished(out: PathLike, name: str) -> Iterator[Path]:
    """Yield the path `OUT.partial/name`, for work that outlives a failure. Success deletes it.

    If the user has an `OUT.partial` of their own, the folder is `OUT.partial-2`, and so on.
    """
    out = Path(out).resolve()
    with locked(out):
        folders = (out.with_name(f"{out.name}.partial{f'-{n}' * (n > 1)}") for n in count(1))
        folder = next(one for one in folders if (one / _UNFINISHED).exists() or not (one.exists() or one.is_symlink()))
        folder.mkdir(exist_ok=True)
        (folder / _UNFINISHED).touch()
        try:
            yield folder / name
            remove(folder / name)
        finally:
            if files_in(folder) == {_UNFINISHED}:
                remove(folder)


def remove(path: Path) -> None:
    """Delete a file or a folder of Passerby's own, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _check_free(out: Path, force: bool, inputs: Iterable[Path] | None) -> None:
    refuse_replacing(out, inputs_read() if inputs is None else inputs)
    if (target := out.resolve()).name.lower() in dataset_files(target.parent):
        raise InputError(f"the output {out} would replace a part of the dataset {target.parent}; choose another output")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (own_files(out) if out.is_dir() else out.is_file()):
        kind = "folder" if out.is_dir() else "special file"
        raise InputError(f"{out} is a {kind} that Passerby did not write; choose another output")
    if not force:
        raise InputError(f"{out} exists; replace it with --force (force=True in Python)")


def _publish(draft: Path, out: Path) -> None:
    if draft.is_dir():
        if out.is_file():
            raise InputError(f"{out} is a file, and this output is a folder; choose another output")
        write_inventory(draft, files_in(draft))
    if not out.is_dir():
        draft.replace(out)
    elif draft.is_dir():
        _replace_own_files(draft, out)
    elif others := files_in(out) - (own := own_files(out)):
        raise _in_the_way(out / min(others))
    else:
        _delete(out, own)
        out.rmdir()
        draft.replace(out)


def _replace_own_files(draft: Path, out: Path) -> None:
    """The user's files stay where they are. If this is cut short, the folder does not open as a mix of two runs."""
    old, new = own_files(out) - {INVENTORY}, files_in(draft) - {INVENTORY}
    others = files_in(out) - old - {INVENTORY}
    if clashes := (others & (new | _folders_of(new))) | (new & _folders_of(others)):
        raise _in_the_way(out / min(clashes))
    write_inventory(out, old | new)
    _delete(out, old)
    for file in sorted(new, key=_ENTRY_FILES.__contains__):
        (out / file).parent.mkdir(parents=True, exist_ok=True)
        (draft / file).replace(out / file)
    write_inventory(out, new)


def _delete(folder: Path, files: set[str]) -> None:
    for file in sorted(files, key=_ENTRY_FILES.__contains__, reverse=True):
        (folder / file).unlink()
    for inner in sorted(_folders_of(files), reverse=True):
        with suppress(OSError):  # the user has files in it
            (folder / inner).rmdir()


def _folders_of(files: set[str]) -> set[str]:
    return {str(folder) for file in files for folder in PurePosixPath(file).parents[:-1]}


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path} is in the way, and is no part of the old output; move it, or choose another output")
