"""One writer for each output at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

from filelock import FileLock, Timeout

from passerby.core.errors import InputError

_HOLDERS: dict[Path, int] = {}  # the thread of this process that holds each output


def hidden_beside(out: Path, purpose: str) -> Path:
    """A name of Passerby's own in the folder of `out`. It is short, however long the output's name is."""
    return out.with_name(f".{out.name[:40]}.{crc32(bytes(Path(out.name))):08x}.passerby-{purpose}")


def being_written(out: Path) -> InputError:
    """The error for a second writer."""
    return InputError(f"another run is writing {out}; wait for it to end, or choose another output")


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other processes and threads from writing `out`, or raise at once if one of them does.

    The holder may enter again. The operating system frees the lock of a process that is killed.
    """
    out = out.resolve()
    if _HOLDERS.get(out) == threading.get_ident():
        yield
        return
    new_folders = [folder for folder in out.parents if not folder.exists()]
    out.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file := hidden_beside(out, "lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise being_written(out) from None
    _HOLDERS[out] = threading.get_ident()
    try:
        yield
    finally:
        del _HOLDERS[out]
        with suppress(OSError):
            file.unlink()  # while it is held, since filelock then rejects a rival's lock on the deleted file
            for folder in new_folders:
                folder.rmdir()  # only if the run failed, and left it empty
        lock.release()
