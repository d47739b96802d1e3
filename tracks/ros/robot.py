"""The transforms and the odometry of the robot that saw the people, in a bag that may hold several robots."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rosbags.interfaces import Connection

from passerby.core.arrays import Floats
from passerby.tracks.ros.messages import frame_name, seconds
from passerby.tracks.ros.storage import Bag, kind_of
from passerby.tracks.ros.transforms import Sample, TransformTree

ROBOT_FRAMES = ("base_footprint", "base_link")
_Links = dict[tuple[str, str], list[Sample]]  # by parent and child


class RobotSource(NamedTuple):
    """What a bag says of one robot."""

    frames: TransformTree
    base: str | None  # its own frame
    times: Floats  # of its odometry
    others: list[str]  # the namespaces whose transforms are left out, as they give the same frames other poses


def is_tf(connection: Connection) -> bool:
    """Whether it carries transforms; ROS 1 has both `TFMessage` and the older `tfMessage`."""
    return kind_of(connection).lower() == "tfmessage"


def namespaces(name: str) -> list[str]:
    """The namespaces around a topic or a frame, innermost first: `a/b/`, `a/` and the empty one for `/a/b/people`."""
    parts = name.strip("/").split("/")
    return ["".join(f"{part}/" for part in parts[:depth]) for depth in reversed(range(len(parts)))]


def own_first(connections: Sequence[Connection], topic: str) -> list[list[Connection]]:
    """The connections in each namespace around `topic`, innermost first, and last those that are in none of them."""
    around = namespaces(topic)
    tiers = [[one for one in connections if _namespace(one) == space] for space in around]
    return [*tiers, [one for one in connections if _namespace(one) not in around]]


def read_robot(bag: Bag, topic: str, sensor_frame: str) -> RobotSource:
    """The robot that published `topic` in `sensor_frame`. Odometry supplies its link if the TF tree lacks that."""
    frames, others = _tf_tree(bag, topic)
    own = [space for space in (*namespaces(topic), *namespaces(sensor_frame)) if space]
    odometry: _Links = defaultdict(list)
    for _, recorded, message in bag.messages(_odometry_topic(bag.connections, own, others)):
        pose, link = message.pose.pose, (message.header.frame_id or "odom", message.child_frame_id or "base_link")
        sample = _sample(seconds(message.header) or recorded, pose.position, pose.orientation)
        odometry[frame_name(link[0]), frame_name(link[1])].append(sample)
    if not odometry:
        bases = (space + name for space in (*own, "") for name in ROBOT_FRAMES)
        return RobotSource(frames, next((name for name in bases if name in frames), None), np.empty(0), others)
    (parent, child), samples = max(odometry.items(), key=lambda item: len(item[1]))
    for sample in [] if frames.joins(parent, child) else samples:
        frames.add(parent, child, sample)
    return RobotSource(frames, child, np.array([sample[0] for sample in samples]), others)


def _tf_tree(bag: Bag, topic: str) -> tuple[TransformTree, list[str]]:
    """A frame has one parent, so of two namespaces that place the same frame, only the one nearer `topic` counts."""
    connections = [one for one in bag.connections if is_tf(one)]
    trees: dict[str, _Links] = {_namespace(one): defaultdict(list) for one in connections}
    tree_of = {one.topic: trees[_namespace(one)] for one in connections}
    for connection, recorded, message in bag.messages(connections):
        for one in message.transforms:
            samples = tree_of[connection.topic][frame_name(one.header.frame_id), frame_name(one.child_frame_id)]
            if connection.topic.endswith("tf_static"):  # it replaces those before it
                samples.clear()
            samples.append(_sample(seconds(one.header) or recorded, one.transform.translation, one.transform.rotation))
    frames, placed, others = TransformTree(), Counter[str](), []
    for tier in own_first(connections, topic):
        children = {space: {child for _, child in trees[space]} for space in sorted(set(map(_namespace, tier)))}
        placed.update(child for names in children.values() for child in names)
        for space, names in children.items():
            if any(placed[child] > 1 for child in names):
                others.append(space)
                continue
            parents = Counter(child for _, child in trees[space])
            for (parent, child), samples in trees[space].items():
                # A person's frame changes its parent, and would be a false short cut between the two.
                for sample in [] if child.startswith("person_") and parents[child] > 1 else samples:
                    frames.add(parent, child, sample)
    return frames, others


def _odometry_topic(connections: Sequence[Connection], own: list[str], others: list[str]) -> list[Connection]:
    """The odometry nearest the people's namespace; none if it could be that of another robot."""
    topics = {one.topic for one in connections if one.msgtype == "nav_msgs/msg/Odometry"}
    near = next((found for space in own if (found := {name for name in topics if space in namespaces(name)})), None)
    if near is None:
        fleet = Counter(map(_unnumbered, {_outermost(name) for name in (*topics, *(f"{space}_" for space in own))}))
        near = {
            name
            for name in topics
            if fleet[_unnumbered(_outermost(name))] == 1 and not set(namespaces(name)[:-1] or [""]) & set(others)
        }
    chosen = min(near, key=lambda name: ("odom" not in name, len(name), name), default=None)
    return [one for one in connections if one.topic == chosen and kind_of(one) == "Odometry"]


def _namespace(connection: Connection) -> str:
    return namespaces(connection.topic)[0]


def _outermost(name: str) -> str:
    return namespaces(name)[-2:][0]


def _unnumbered(namespace: str) -> str:
    return re.sub(r"\d+", "0", namespace)  # robots of one fleet differ in a number, as tb3_0 and tb3_1 do


def _sample(t: float, at: Any, turn: Any) -> Sample:
    return t, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w
