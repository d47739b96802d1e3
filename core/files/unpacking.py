"""Open a data file, compressed or not, within a limit on how far it unpacks."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from passerby.core.errors import InputError, reading

MAX_UNPACKED_BYTES = 1 << 30
SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip")
_BLOCK = 1 << 22  # bytes
_ENOUGH = 4096  # bytes
_ARCHIVE = "this is a workbook or an archive; unpack it, or save the table as CSV"
_CONTROL = re.compile(rb"\0\0|[\x01-\x08\x0e-\x19]")  # in no text, whatever its encoding
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_BINARY = {
    b"SQLite format 3": "an SQLite database",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy array",
    b"MATLAB ": "a MATLAB file",
    b"ARROW1": "a Feather file",
    b"%PDF-": "a PDF document",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"7z\xbc\xaf": "an archive",
    b"Rar!\x1a": "an archive",
}


def plain_name(path: Path) -> Path:
    """The path without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


def first_bytes(path: Path, size: int = _ENOUGH) -> bytes:
    """Enough of a file's content to recognise it by; nothing, if it cannot be unpacked."""
    if not (unpack := _unpacker(path)):
        with path.open("rb") as stream:
            return stream.read(size)
    try:
        with _unpacking(unpack, path) as stream:
            return stream.read(size)
    except InputError:  # `open_text` gives the cause
        return b""


@contextmanager
def open_text(path: Path, *, whole: bool = True) -> Iterator[IO[str]]:
    """The file as UTF-8 text. If it is to be read `whole`, its unpacked size is checked first."""
    if not (unpack := _unpacker(path)):
        with path.open(encoding="utf-8-sig") as file:
            yield file
        return
    if whole:
        with _unpacking(unpack, path) as stream:
            size = 0
            while block := stream.read(_BLOCK):
                if (size := size + len(block)) > MAX_UNPACKED_BYTES:
                    raise InputError("the file unpacks to more than the limit of 1 GiB; unpack it yourself")
    with _unpacking(unpack, path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as file:
        yield file


def binary_kind(path: Path) -> str | None:
    """What the file is, if it is not text."""
    start = first_bytes(path)
    if start[257:262] == b"ustar":
        return "an archive"
    unknown = "a binary file" if _CONTROL.search(start[:1024]) and not start.startswith(_BYTE_ORDER_MARKS) else None
    return next((kind for signature, kind in _BINARY.items() if start.startswith(signature)), unknown)


@contextmanager
def _unpacking(unpack: Callable[[Path], Any], path: Path) -> Iterator[IO[bytes]]:
    with reading(None, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error), unpack(path) as stream:
        yield stream


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
        if len(members) != 1:
            raise InputError(_ARCHIVE)
        return archive.open(members[0])


_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(pa.input_stream, compression="zstd"),
    rb"\x04\x22\x4d\x18": partial(pa.input_stream, compression="lz4"),
    rb"PK\x03\x04": _only_member,
}


def _unpacker(path: Path) -> Callable[[Path], Any] | None:
    with path.open("rb") as stream:
        start = stream.read(8)
    return next((unpack for signature, unpack in _UNPACKERS.items() if re.match(signature, start)), None)
