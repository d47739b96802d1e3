"""A ROS 2 bag of standard messages only, so that it plays and shows in RViz without any other package."""

import math
import shutil
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset
from passerby.tracks.ros.messages import OUR_MARKERS

TOPICS = {
    "/people": "visualization_msgs/msg/MarkerArray",
    "/odom": "nav_msgs/msg/Odometry",
    "/tf": "tf2_msgs/msg/TFMessage",
}
_CYLINDER, _SIZE, _COLOUR = 3, (0.4, 0.4, 1.7), (0.0, 0.45, 0.7, 1.0)  # m; red, green, blue and opacity
_LIFETIME = 500_000_000  # ns for which RViz shows a marker that is not renewed
_STORE = get_typestore(Stores.ROS2_HUMBLE)
_TYPES: dict[str, Any] = {name.rpartition("/")[2]: kind for name, kind in _STORE.types.items()}
Message = tuple[int, str, Any]


def write_bag(dataset: Dataset, folder: Path) -> int:
    """See `formats.bag.write`."""
    tracks = _stamped(dataset.tracks)
    streams = [_people(tracks), *([_robot(_stamped(dataset.robot))] if "robot" in dataset else [])]
    # rosbags names the database after its folder, and misreads a path with ? or # in it.
    with TemporaryDirectory() as scratch:
        with Writer(bag := Path(scratch, "passerby"), version=8) as writer:
            used = list(TOPICS) if "robot" in dataset else ["/people"]
            connections = {topic: writer.add_connection(topic, TOPICS[topic], typestore=_STORE) for topic in used}
            for stamp, topic, message in merge(*streams, key=lambda item: item[0]):
                writer.write(connections[topic], stamp, _STORE.serialize_cdr(message, TOPICS[topic]))
        shutil.move(bag, folder)
    return len(tracks)


def _stamped(table: pd.DataFrame) -> pd.DataFrame:
    if not table["t"].between(0, 2**31 - 1).all():
        raise InputError("a bag's times must lie from 0 to 2^31 s; shift t first")
    fraction, whole = np.modf(table["t"].to_numpy())
    stamps = whole.astype(np.int64) * 10**9 + np.rint(fraction * 1e9).astype(np.int64)
    return table.assign(stamp=stamps).sort_values("stamp", kind="stable")


def _header(stamp: int) -> Any:
    return _TYPES["Header"](_TYPES["Time"](*divmod(stamp, 10**9)), "map")


def _people(tracks: pd.DataFrame) -> Iterator[Message]:
    nowhere, none = _header(0), np.empty(0, np.uint8)
    same = {
        "ns": OUR_MARKERS,
        "type": _CYLINDER,
        "action": 0,
        "scale": _TYPES["Vector3"](*_SIZE),
        "color": _TYPES["ColorRGBA"](*_COLOUR),
        "lifetime": _TYPES["Duration"](0, _LIFETIME),
        "texture": _TYPES["CompressedImage"](nowhere, "", none),
        "mesh_file": _TYPES["MeshFile"]("", none),
        **dict.fromkeys(["frame_locked", "mesh_use_embedded_materials"], False),
        **dict.fromkeys(["texture_resource", "mesh_resource"], ""),
        **{name: [] for name in ("points", "colors", "uv_coordinates")},
    }
    upright = _TYPES["Quaternion"](0.0, 0.0, 0.0, 1.0)
    rows = tracks.assign(number=pd.factorize(tracks["track"])[0])[["stamp", "number", "track", "x", "y"]]
    for stamp, present in groupby(rows.itertuples(index=False, name=None), key=lambda row: row[0]):
        header, markers = _header(stamp), []
        for _, number, name, x, y in present:
            pose = _TYPES["Pose"](_TYPES["Point"](x, y, _SIZE[2] / 2), upright)
            markers.append(_TYPES["Marker"](header=header, id=number, text=str(name), pose=pose, **same))
        yield stamp, "/people", _TYPES["MarkerArray"](markers)


def _robot(robot: pd.DataFrame) -> Iterator[Message]:
    unknown, zero = np.zeros(36), _TYPES["Vector3"](0.0, 0.0, 0.0)
    twist = _TYPES["TwistWithCovariance"](_TYPES["Twist"](zero, zero), unknown)
    for stamp, x, y, heading in robot[["stamp", "x", "y", "heading"]].itertuples(index=False, name=None):
        header, turn = _header(stamp), _TYPES["Quaternion"](0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2))
        pose = _TYPES["PoseWithCovariance"](_TYPES["Pose"](_TYPES["Point"](x, y, 0.0), turn), unknown)
        link = _TYPES["TransformStamped"](header, "base_link", _TYPES["Transform"](_TYPES["Vector3"](x, y, 0.0), turn))
        yield stamp, "/odom", _TYPES["Odometry"](header, "base_link", pose, twist)
        yield stamp, "/tf", _TYPES["TFMessage"]([link])
