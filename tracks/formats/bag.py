"""ROS 1 and ROS 2 bags. The work is in `ros`, which needs the extra of that name and is slow to import."""

from importlib.util import find_spec
from pathlib import Path

from passerby.core.errors import InputError
from passerby.core.files.unpacking import first_bytes
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader


def files(path: Path) -> list[Path]:
    """The path itself, if it is a bag."""
    return [path] if _is_bag(path) else []


def _is_bag(path: Path) -> bool:
    """A bag, one file of a ROS 2 bag, or a folder with the parts of a ROS 1 recording."""
    if path.is_dir():
        return any(file.suffix in (".bag", ".db3", ".mcap", ".zstd") for file in path.iterdir())
    return path.suffix in (".bag", ".db3", ".mcap") or first_bytes(path).startswith(b"#ROSBAG")


def read(path: Path, *, topic: str | None = None, frame: str | None = None) -> Dataset:
    """The tracked people of one topic, and the robot, in one fixed frame.

    Args:
        path: A bag's file or folder.
        topic: The topic that has the people. By default it is the only one of the best type that has any.
        frame: The frame to transform poses into. By default it is `map`, or in a bag without that `world`, then `odom`.

    Returns:
        The tracks (m, s), with the robot's poses if the bag gives them.
    """
    _require_rosbags()
    from passerby.tracks.ros.reading import read_bag

    return read_bag(path, topic, frame)


def write(dataset: Dataset, folder: Path) -> int:
    """Write the tracks and the robot as a ROS 2 bag, and return the number of people's poses."""
    _require_rosbags()
    from passerby.tracks.ros.writing import write_bag

    return write_bag(dataset, folder)


def _require_rosbags() -> None:
    if find_spec("rosbags") is None:
        raise InputError("bags need the `ros` extra: run pip install '.[ros]' in Passerby's folder")


READER = Reader("bag", files, read, aliases=("ros1", "ros2"))
