"""The messages that say where people are, and how to open a bag for them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from passerby.tracks.errors import InputError

MAX_MESSAGES = 50_000_000
OUR_MARKERS = "passerby"  # the namespace of exported markers, whose text is the track's id

# For each type, best first: the header, id and point of each person in a message.
PEOPLE: dict[str, Callable[[Any], Iterable[tuple[Any, Any, Any]]]] = {
    "TrackedPersons": lambda m: ((m.header, one.track_id, one.pose.pose.position) for one in m.tracks),
    "PeopleTracker": lambda m: ((m.header, uuid, pose.position) for uuid, pose in zip(m.uuids, m.poses, strict=True)),
    "PersonArray": lambda m: ((m.header, one.id, one.pose.position) for one in m.people),
    "People": lambda m: ((m.header, one.name, one.position) for one in m.people),
    "PositionMeasurementArray": lambda m: ((one.header, one.object_id, one.pos) for one in m.people),
    "MarkerArray": lambda m: _bodies(m.markers),
    "Marker": lambda m: _bodies([m]),
}

_ADD, _BODY_SHAPES = 0, (1, 2, 3, 10)  # cube, sphere, cylinder and mesh; not labels, arrows or trails
# rosbags pastes a type's name into Python source, so a name from a bag must be no more than a name.
_TYPE_NAME = re.compile(r"\w+/msg/\w+", re.ASCII)
# SQLite bags from before ROS 2 Iron hold no definitions.
_DEFINITIONS = {
    "TrackedPersons": {
        "TrackedPersons": "std_msgs/Header header\nTrackedPerson[] tracks",
        "TrackedPerson": "uint64 track_id\nbool is_occluded\nbool is_matched\nuint64 detection_id\n"
        "builtin_interfaces/Duration age\ngeometry_msgs/PoseWithCovariance pose\n"
        "geometry_msgs/TwistWithCovariance twist",
    },
    "PersonArray": {
        "PersonArray": "std_msgs/Header header\nPerson[] people",
        "Person": "geometry_msgs/Pose pose\nuint32 id",
    },
    "People": {
        "People": "std_msgs/Header header\nPerson[] people",
        "Person": "string name\ngeometry_msgs/Point position\ngeometry_msgs/Point velocity\nfloat64 reliability\n"
        "string[] tagnames\nstring[] tags",
    },
}


def kind_of(connection: Connection) -> str:
    """The message type without its package, which differs between forks and versions of ROS."""
    return connection.msgtype.rpartition("/")[2] if _TYPE_NAME.fullmatch(connection.msgtype) else ""


class Bag:
    """The open files of one recording. Only the types of the topics that are read need to be understood."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        if (path / "metadata.yaml").exists() or not path.is_dir():
            parts = [path]
        else:
            parts = sorted(file for file in path.iterdir() if file.suffix in (".bag", ".db3", ".mcap"))
        with _damage("the bag cannot be opened"):
            self._readers = [stack.enter_context(_reader(part)) for part in parts]
        self.connections: list[Connection] = [one for part in self._readers for one in part.connections if one.msgcount]

    def messages(self, wanted: Sequence[Connection]) -> Iterator[tuple[Connection, float, Any]]:
        """Each message of these connections, with the time at which it was recorded."""
        if sum(one.msgcount for one in wanted) > MAX_MESSAGES:
            raise InputError(f"its people, TF and odometry are past the limit of {MAX_MESSAGES:,} messages")
        for part in self._readers:
            if own := [one for one in part.connections if any(one is other for other in wanted)]:
                decoders = {one.id: _decoder(one, isinstance(part, rosbag1.Reader)) for one in own}
                with _damage("a message is damaged, or is not of the definition that we know"):
                    for connection, recorded, raw in part.messages(own):
                        yield connection, recorded / 1e9, decoders[connection.id](raw, connection.msgtype)


def _reader(path: Path) -> Any:
    return rosbag2.Reader(path) if path.is_dir() or path.suffix in (".db3", ".mcap") else rosbag1.Reader(path)


def _decoder(connection: Connection, is_ros1: bool) -> Callable[[bytes, str], Any]:
    name, defined = connection.msgtype, connection.msgdef.format == MessageDefinitionFormat.MSG
    store = get_typestore(Stores.EMPTY if defined else Stores.ROS2_HUMBLE)
    with _damage(f"the definition of {name} cannot be read"):
        if defined:
            store.register(get_types_from_msg(connection.msgdef.data, name))
        else:
            for kind, text in _DEFINITIONS.get(kind_of(connection), {}).items():
                store.register(get_types_from_msg(text, f"{name.rpartition('/')[0]}/{kind}"))
    if name not in store.fielddefs:
        raise InputError(f"the bag does not define {name}; convert it to MCAP with `ros2 bag convert`")
    return store.deserialize_ros1 if is_ros1 else store.deserialize_cdr


@contextmanager
def _damage(complaint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # beside its own errors, rosbags lets those of SQLite, YAML and zstd through
        raise InputError(f"{complaint}: {str(error)[:300] or type(error).__name__}") from error


def _bodies(markers: Iterable[Any]) -> Iterator[tuple[Any, str, Any]]:
    for marker in markers:
        if marker.action == _ADD and marker.type in _BODY_SHAPES:
            name = marker.text if marker.ns == OUR_MARKERS and marker.text else marker.id
            yield marker.header, f"{marker.ns}/{name}", marker.pose.position
