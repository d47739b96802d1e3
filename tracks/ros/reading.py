"""From a bag to a Dataset: people and the robot, carried into one fixed frame."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rosbags.interfaces import Connection

from passerby.tracks.arrays import Floats
from passerby.tracks.cells import names
from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError
from passerby.tracks.ros.messages import OUR_MARKERS, PEOPLE, Bag, kind_of
from passerby.tracks.ros.transforms import Frames, Sample

FIXED_FRAMES = ("map", "world", "odom")  # the first that the bag has is the default
ROBOT_FRAMES = ("base_footprint", "base_link")
_SWAP = 0.5  # m; a longer step is suspect, if it is also faster than anyone walks
_SPRINT = 5.0  # m/s


def read_bag(path: Path, topic: str | None, frame: str | None) -> Dataset:
    """See `formats.bag.read`."""
    with ExitStack() as stack:
        bag = Bag(path, stack)
        sources = _people_topic(bag.connections, topic)
        table = _sightings(bag, sources)
        frames, robot_frame, robot_times = _transforms(bag)
    present = [name for name in FIXED_FRAMES if name in frames or name in table["frame"].cat.categories]
    frame = _frame(frame or next(iter(present), FIXED_FRAMES[0]))
    points, t = table[["x", "y", "z"]].to_numpy(copy=True), table["t"].to_numpy()
    whole = np.isfinite(points).all(axis=1)
    for source, rows in table.groupby("frame").indices.items():
        points[rows] = frames.carry(points[rows], t[rows], source or frame, frame)
    lost = whole & np.isnan(points).any(axis=1)
    if lost.all():
        raise InputError(f"no transform into {frame!r} covers the people's times; do they run on different clocks?")
    tracks = pd.DataFrame({"track": names(table["track"]), "t": t, "x": points[:, 0], "y": points[:, 1]})
    dataset = Dataset.from_table(tracks[~lost], dropped={"no transform at that time": int(lost.sum())})
    if robot_frame and frames.joins(robot_frame, frame):
        times = robot_times if len(robot_times) else frames.times(robot_frame, frame)
        if len(times) < 2:  # it stands still
            times = np.array([t.min(), t.max()])
        dataset = dataset.with_robot(frames.poses(times, robot_frame, frame))
    return replace(dataset, manifest={"topic": sources[0].topic, "frame": frame, **dataset.manifest})


def _people_topic(connections: Sequence[Connection], topic: str | None) -> list[Connection]:
    """The connections of the named topic, or else of the only one of the best type."""
    usable = [one for one in connections if kind_of(one) in PEOPLE]
    if topic is not None:
        usable = [one for one in usable if one.topic.strip("/") == topic.strip("/")]
    if not usable:
        found = ", ".join(sorted({f"{one.topic} ({kind_of(one)})" for one in connections})[:30]) or "no messages"
        raise InputError(
            f"no tracks: {topic or 'no topic'} {'is not' if topic else 'is'} of a type that gives people ids "
            f"({', '.join(PEOPLE)}). The bag has {found}"
        )
    best = min(map(kind_of, usable), key=list(PEOPLE).index)
    usable = [one for one in usable if kind_of(one) == best]
    if len(topics := sorted({one.topic for one in usable})) > 1:
        raise InputError(f"people may be in any of {', '.join(topics)}; choose one with --topic")
    return usable


def _sightings(bag: Bag, sources: Sequence[Connection]) -> pd.DataFrame:
    """A row for each person in each message, in the message's own frame."""
    topic, kind, rows = sources[0].topic, kind_of(sources[0]), []
    for _, recorded, message in bag.messages(sources):
        try:
            for header, name, at in PEOPLE[kind](message):
                stamp = _seconds(header)
                rows.append((str(name), stamp or recorded, at.x, at.y, at.z, _frame(header.frame_id), bool(stamp)))
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{topic} is not the kind of {kind} that we know: {error}") from error
    table = pd.DataFrame(rows, columns=["track", "t", "x", "y", "z", "frame", "stamped"]).astype({"frame": "category"})
    if not (table["track"] != "").any():
        raise InputError(f"no tracks: {topic} has nobody with an id")
    if kind.startswith("Marker"):
        space, _, own = (table["track"].str.rpartition("/")[part] for part in range(3))
        if table["track"].str.startswith(f"{OUR_MARKERS}/").all():
            return table.assign(track=table["track"].str.removeprefix(f"{OUR_MARKERS}/"))
        if _merely_counted(table, space, own):
            raise InputError(
                f"no tracks: the markers of {topic} are numbered afresh in each message, so they are detections "
                "without ids. Run a people tracker on the bag, and record its output"
            )
        return table.assign(track=own) if space.nunique() == 1 else table
    return table


def _merely_counted(table: pd.DataFrame, space: pd.Series, own: pd.Series) -> bool:
    """Whether ids are 0, 1, 2... at every time, and either have no stamps or jump between people."""
    counted = table.groupby([space, "t"]).cumcount().astype("str") == own
    steps = table.groupby("track")[["t", "x", "y"]].diff()
    jumps = np.hypot(steps["x"], steps["y"]) > np.maximum(_SWAP, _SPRINT * steps["t"])
    return bool(counted.all() and (jumps.any() or not table["stamped"].any()))


def _transforms(bag: Bag) -> tuple[Frames, str | None, Floats]:
    """The TF tree, with odometry where it lacks that link; the robot's frame; and the times of its odometry."""
    frames, odometry = Frames(), defaultdict[tuple[str, str], list[Sample]](list)
    topics = {one.topic for one in bag.connections if one.msgtype == "nav_msgs/msg/Odometry"}
    chosen = min(topics, key=lambda name: ("odom" not in name, len(name), name), default=None)
    wanted = [one for one in bag.connections if kind_of(one).lower() == "tfmessage" or one.topic == chosen]
    for connection, recorded, message in bag.messages(wanted):
        if connection.topic == chosen:
            pose, link = message.pose.pose, (message.header.frame_id or "odom", message.child_frame_id or "base_link")
            sample = _sample(_seconds(message.header) or recorded, pose.position, pose.orientation)
            odometry[_frame(link[0]), _frame(link[1])].append(sample)
            continue
        for one in message.transforms:
            sample = _sample(_seconds(one.header) or recorded, one.transform.translation, one.transform.rotation)
            static = connection.topic.endswith("tf_static")
            frames.add(_frame(one.header.frame_id), _frame(one.child_frame_id), sample, static=static)
    if not odometry:
        return frames, next((name for name in ROBOT_FRAMES if name in frames), None), np.empty(0)
    (parent, child), samples = max(odometry.items(), key=lambda item: len(item[1]))
    for sample in [] if frames.joins(parent, child) else samples:
        frames.add(parent, child, sample)
    return frames, child, np.array([sample[0] for sample in samples])


def _frame(name: str) -> str:
    return name.lstrip("/")  # ROS 1 writes /map and map alike


def _seconds(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)


def _sample(t: float, at: Any, turn: Any) -> Sample:
    return t, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w
