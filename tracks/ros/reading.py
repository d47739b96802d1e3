"""From a bag to a Dataset: people and the robot, transformed into one fixed frame."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset
from passerby.tracks.ros.messages import frame_name
from passerby.tracks.ros.robot import RobotSource, namespaces, read_robot
from passerby.tracks.ros.storage import Bag
from passerby.tracks.ros.topics import read_people
from passerby.tracks.ros.transforms import as_poses
from passerby.tracks.tables.cells import names

FIXED_FRAMES = ("map", "world", "odom")  # the first that the bag has is the default


def read_bag(path: Path, topic: str | None, frame: str | None) -> Dataset:
    """See `formats.bag.read`."""
    with ExitStack() as stack:
        bag = Bag(path, stack)
        topic, table = read_people(bag, topic)
        sources = list(table["frame"].unique())
        robot = read_robot(bag, topic, sources[0])
    spaces = ["", *namespaces(sources[0]), *namespaces(topic)]
    fixed = (space + name for name in FIXED_FRAMES for space in spaces)
    frame = frame_name(frame or next((name for name in fixed if name in robot.frames or name in sources), "map"))
    if robot.others and not all(robot.frames.joins(source or frame, frame) for source in sources):
        raise InputError(
            f"no transform of {topic}'s own namespace leads to {frame!r}, and those of "
            f"{', '.join(f'/{space}tf' for space in robot.others)} may be another robot's; choose another --frame, "
            f"such as {sources[0]}, or record the people in their robot's namespace"
        )
    is_robot = table["robot_orientation"].notna()
    people = table[~is_robot]
    points, t = people[["x", "y", "z"]].to_numpy(), people["t"].to_numpy()
    transformed = _transform(points, people, robot, frame)
    lost = np.isfinite(points).all(axis=1) & np.isnan(transformed).any(axis=1)
    if lost.all():
        raise InputError(f"no transform into {frame!r} covers the people's times; do they run on different clocks?")
    tracks = pd.DataFrame({"track": names(people["track"]), "t": t, "x": transformed[:, 0], "y": transformed[:, 1]})
    dataset = Dataset.from_table(tracks[~lost], dropped={"no transform at that time": int(lost.sum())})
    if robot.base and robot.frames.joins(robot.base, frame):
        times = robot.times if len(robot.times) else robot.frames.times(robot.base, frame)
        if len(times) < 2:  # it stands still
            times = np.array([t.min(), t.max()])
        dataset = dataset.with_robot(robot.frames.poses(times, robot.base, frame))
    elif table.loc[is_robot, "track"].nunique() == 1:
        dataset = dataset.with_robot(_reported_poses(table[is_robot], robot, frame))
    return replace(dataset, manifest={"topic": topic, "frame": frame, **dataset.manifest})


def _transform(points: Floats, sightings: pd.DataFrame, robot: RobotSource, frame: str) -> Floats:
    """A point for each sighting, from the frame of that sighting into `frame`."""
    transformed, t = points.astype(float), sightings["t"].to_numpy()
    for source, rows in sightings.groupby("frame").indices.items():
        transformed[rows] = robot.frames.transform(transformed[rows], t[rows], source or frame, frame)
    return transformed


def _reported_poses(sightings: pd.DataFrame, robot: RobotSource, frame: str) -> Floats:
    """The robot's poses as the people's own messages give them."""
    turns = np.array([(turn.x, turn.y, turn.z, turn.w) for turn in sightings["robot_orientation"]])
    turns[~(np.linalg.norm(turns, axis=1) > 0)] = 0, 0, 0, 1  # left unset
    at = sightings[["x", "y", "z"]].to_numpy()
    ends = at, at + Rotation.from_quat(turns).apply([1, 0, 0])
    return as_poses(sightings["t"].to_numpy(), *(_transform(points, sightings, robot, frame) for points in ends))
