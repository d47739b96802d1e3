"""Open the files of a recording, and decode their messages."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from passerby.core.errors import InputError
from passerby.tracks.ros.decompression import ZSTD_MAGIC, Decompressor
from passerby.tracks.ros.layouts import typestores

MAX_MESSAGES = 50_000_000
_ROS2_SUFFIXES = (".db3", ".mcap")
# rosbags pastes a type's name into Python source, so a name from a bag must be no more than a name.
_TYPE_NAME = re.compile(r"\w+/msg/\w+", re.ASCII)


def kind_of(connection: Connection) -> str:
    """The message type without its package, which differs between forks and versions of ROS."""
    return connection.msgtype.rpartition("/")[2] if _TYPE_NAME.fullmatch(connection.msgtype) else ""


class Bag:
    """The open files of one recording. Only the types of the topics that are read need to be understood."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._decompressor = Decompressor()
        self._decoders: dict[tuple[str, str, bool], Callable[[bytes], Any]] = {}
        stack.enter_context(self._decompressor.installed())
        with _damage("the bag cannot be opened"):
            self._readers = [self._open(file, stack) for file in _files(path)]
        self.connections: list[Connection] = [one for part in self._readers for one in part.connections if one.msgcount]

    def messages(self, wanted: Sequence[Connection]) -> Iterator[tuple[Connection, float, Any]]:
        """Each message of these connections, with the time at which it was recorded."""
        if sum(one.msgcount for one in wanted) > MAX_MESSAGES:
            raise InputError(f"its people, TF and odometry are past the limit of {MAX_MESSAGES:,} messages")
        identities = set(map(id, wanted))
        for part in self._readers:
            if own := [one for one in part.connections if id(one) in identities]:
                is_ros1 = isinstance(part, rosbag1.Reader)
                decoders = {one.id: self._decoder(one, is_ros1) for one in own}
                with _damage("a message is damaged"):
                    for connection, recorded, raw in part.messages(own):
                        packed = not is_ros1 and raw[:4] == ZSTD_MAGIC  # plain CDR begins with a zero
                        data = self._decompressor.chunk("zstd", raw) if packed else raw
                        yield connection, recorded / 1e9, decoders[connection.id](data)

    def _open(self, file: Path, stack: ExitStack) -> Any:
        if file.suffix == ".zstd":
            packed, file = file, Path(stack.enter_context(TemporaryDirectory()), file.stem)
            self._decompressor.file(packed, file)
        return stack.enter_context(rosbag2.Reader(file) if file.suffix in _ROS2_SUFFIXES else rosbag1.Reader(file))

    def _decoder(self, connection: Connection, is_ros1: bool) -> Callable[[bytes], Any]:
        text = connection.msgdef.data if connection.msgdef.format == MessageDefinitionFormat.MSG else ""
        if (key := (connection.msgtype, text, is_ros1)) not in self._decoders:
            self._decoders[key] = _defined_decoder(*key) if text else _known_decoder(connection.msgtype)
        return self._decoders[key]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (metadata := path / "metadata.yaml").exists():
        listed = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return [path / PurePath(name).name for name in listed]
    files = {file for file in path.iterdir() if file.suffix in (".bag", ".zstd", *_ROS2_SUFFIXES)}
    return sorted(file for file in files if file.with_suffix("") not in files)  # playing a bag leaves it unpacked too


def _defined_decoder(name: str, definition: str, is_ros1: bool) -> Callable[[bytes], Any]:
    store = get_typestore(Stores.EMPTY)
    with _damage(f"the definition of {name} cannot be read"):
        store.register(get_types_from_msg(definition, name))
    deserialize = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
    return lambda raw: deserialize(raw, name)


def _known_decoder(name: str) -> Callable[[bytes], Any]:
    """Decodes with the layout that fits: rosbags refuses one that needs more bytes, or that leaves some over."""
    stores = typestores(name)

    def decode(raw: bytes) -> Any:
        for _ in range(len(stores)):
            try:
                return stores[0].deserialize_cdr(raw, name)
            except Exception:  # the wrong layout fails in many ways
                stores.append(stores.pop(0))
        raise InputError(
            f"the bag does not define {name}, and a message is damaged or of a version that we do not know; "
            "convert the bag to MCAP with `ros2 bag convert`, which adds the definitions"
        )

    return decode


@contextmanager
def _damage(complaint: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # beside its own errors, rosbags lets those of SQLite, YAML and zstd through
        raise InputError(f"{complaint}: {str(error)[:300] or type(error).__name__}") from error
