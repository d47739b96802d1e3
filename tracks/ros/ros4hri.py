"""People as ROS4HRI (REP 155) publishes them: a TF frame for each, and a list of those who are now tracked."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rosbags.interfaces import Connection

from passerby.tracks.ros.messages import Sighting, frame_name, sighting
from passerby.tracks.ros.robot import is_tf, own_first
from passerby.tracks.ros.storage import Bag, kind_of

_PREFIXES = {"persons/tracked": "person_", "bodies/tracked": "body_", "faces/tracked": "face_"}  # best first
_ROBOT_PART = re.compile(r".*_(link|frame)")  # such as person_detector_link
_LIST_DELAY = 0.05  # s by which the list may be recorded after the frames that it goes with


def id_lists(connections: Sequence[Connection]) -> list[list[Connection]]:
    """The connections that list tracked persons, those that list bodies, and those that list faces."""
    lists = [one for one in connections if kind_of(one) == "IdsList"]
    return [[one for one in lists if one.topic.endswith(ending)] for ending in _PREFIXES]


def listed_frames(bag: Bag, lists: Sequence[Connection]) -> Iterator[tuple[float, Sighting]]:
    """Each frame while its id is in the list. A lost person's frame lives on, at the place where they were last."""
    topic = lists[0].topic
    prefix = next(prefix for ending, prefix in _PREFIXES.items() if topic.endswith(ending))
    history = sorted((recorded, message.ids) for _, recorded, message in bag.messages(lists))
    times, ever = [time for time, _ in history], {name for _, ids in history for name in ids}
    moving = [one for one in bag.connections if is_tf(one) and not one.topic.endswith("_static")]
    tiers = own_first(moving, topic)
    for recorded, seen in frames(bag, next((tier for tier in tiers if tier), []), prefix):
        first, last = bisect_right(times, recorded) - 1, bisect_right(times, recorded + _LIST_DELAY)
        if seen.track in ever and (first < 0 or any(seen.track in ids for _, ids in history[first:last])):
            yield recorded, seen


def frames(bag: Bag, tf: Sequence[Connection], prefix: str = "person_") -> Iterator[tuple[float, Sighting]]:
    """Each transform to a frame named `prefix` and an id, with the time at which it was recorded."""
    for _, recorded, message in bag.messages(tf):
        for one in message.transforms:
            child = frame_name(one.child_frame_id)
            if child.startswith(prefix) and not _ROBOT_PART.fullmatch(child):
                yield recorded, sighting(child.removeprefix(prefix), one.header, one.transform.translation)
