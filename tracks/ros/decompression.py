"""Limits on how far the compressed parts of a bag unpack. rosbags has none of its own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from threading import RLock
from unittest.mock import patch

import pyarrow as pa
from rosbags.rosbag1 import reader as rosbag1_reader
from rosbags.rosbag2 import storage_mcap

from passerby.core.errors import InputError

MAX_CHUNK = 2**28  # bytes in one chunk or message; recorders write chunks of 1 MB, and an 8K image has 100 MB
MAX_UNPACKED = 2**30  # bytes that any bag may unpack to, however small it is
MAX_RATIO = 1000  # bytes more for each packed byte; sensor data reach 2 to 20, and occupancy grids a few hundred
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BLOCK = 2**20  # bytes unpacked between checks
_PATCHING = RLock()


class Decompressor:
    """Unpacks the parts of one bag, and stops as soon as they pass a limit."""

    def __init__(self) -> None:
        self._allowance = MAX_UNPACKED

    def chunk(self, compression: str, packed: bytes, _stated_size: int = 0) -> bytes:
        """One chunk or message. The size that the bag states for it is not trusted."""
        unpacked = BytesIO()
        for block in self._blocks(compression, pa.BufferReader(packed)):
            if unpacked.tell() + len(block) > MAX_CHUNK:
                raise InputError(f"a compressed chunk or message unpacks past the limit of {MAX_CHUNK // 2**20} MiB")
            unpacked.write(block)
        return unpacked.getvalue()

    def file(self, packed: Path, unpacked: Path) -> None:
        """A whole zstd file. It is measured first, so that one past the limit never fills the disk."""
        for _ in self._blocks("zstd", pa.OSFile(str(packed))):
            pass
        with pa.input_stream(packed, "zstd") as source, unpacked.open("wb") as target:
            shutil.copyfileobj(source, target)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Make rosbags unpack the chunks of ROS 1 and MCAP files here. Its tables are the only way in."""
        ros1, mcap = ({name: partial(self.chunk, name) for name in ("lz4", other)} for other in ("bz2", "zstd"))
        with _PATCHING, patch.dict(rosbag1_reader.decompressors, ros1), patch.dict(storage_mcap.DECOMPRESSORS, mcap):
            yield

    def _blocks(self, compression: str, source: pa.NativeFile) -> Iterator[bytes]:
        self._allowance += MAX_RATIO * source.size()
        with pa.CompressedInputStream(source, compression) as stream:
            while block := stream.read(_BLOCK):
                self._allowance -= len(block)
                if self._allowance < 0:
                    raise InputError(
                        f"the bag unpacks past the limit of {MAX_UNPACKED / 2**30:g} GiB plus {MAX_RATIO:,} times its "
                        "packed size; if you trust it, run `rosbag decompress` or `ros2 bag convert` on it first"
                    )
                yield block
