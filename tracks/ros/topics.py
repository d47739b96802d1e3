"""Find the topic of a bag that has the people, and read it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from rosbags.interfaces import Connection

from passerby.core.errors import InputError
from passerby.tracks.ros import ros4hri
from passerby.tracks.ros.identities import detection_tracks, marker_tracks
from passerby.tracks.ros.messages import MARKERS, OUR_MARKERS, PEOPLE, Sighting
from passerby.tracks.ros.robot import is_tf
from passerby.tracks.ros.storage import Bag, kind_of

_Reader = Callable[[Bag, Sequence[Connection]], Iterable[tuple[float, Sighting]]]
_CHECKS = dict.fromkeys(MARKERS, marker_tracks) | dict.fromkeys(
    ["ObjectsStamped", "Detection3DArray"], detection_tracks
)


def read_people(bag: Bag, topic: str | None) -> tuple[str, pd.DataFrame]:
    """The named topic, or else the only one of the best type that has people; and a row for each `Sighting` in it.

    The rows also have the time `t`, and `scan`, which numbers the lists of everyone that the topic gave.
    """
    offered = [one for one in bag.connections if topic is None or one.topic.strip("/") == topic.strip("/")]
    for connections, reader in _sources(offered, named=topic is not None):
        topics = _by_topic(connections)
        tables = {name: _table(reader(bag, own), kind_of(own[0])) for name, own in topics.items()}
        found = [
            name for name, table in tables.items() if (table["robot_orientation"].isna() & table["track"].ne("")).any()
        ]
        if len(found) > 1:
            raise InputError(f"people may be in any of {', '.join(found)}; choose one with --topic")
        for name in found:
            check = _CHECKS.get(kind_of(topics[name][0]))
            return name, check(tables[name], name) if check else tables[name]
    raise InputError(_no_tracks(bag.connections, offered, topic))


def _sources(connections: Sequence[Connection], *, named: bool) -> Iterator[tuple[list[Connection], _Reader]]:
    """The connections that may have people, best first, and how to read them."""
    for kind in PEOPLE:
        if kind not in MARKERS:
            yield [one for one in connections if kind_of(one) == kind], _sightings
    for lists in (id_lists := ros4hri.id_lists(connections)):
        yield lists, ros4hri.listed_frames
    for kind in MARKERS:
        yield [one for one in connections if kind_of(one) == kind], partial(_markers, any_program=named)
    if not any(id_lists):
        yield [one for one in connections if is_tf(one) and not one.topic.endswith("_static")], ros4hri.frames


def _by_topic(connections: Sequence[Connection]) -> dict[str, list[Connection]]:
    """human_trajectory publishes the same people in chunks on `batch` and whole on `complete`, so those are joined."""
    topics: dict[str, list[Connection]] = {}
    for one in sorted(connections, key=lambda one: one.topic):
        is_complete = kind_of(one) == "Trajectories" and one.topic.endswith("/complete")
        batch = one.topic.removesuffix("complete") + "batch"
        topics.setdefault(batch if is_complete and batch in topics else one.topic, []).append(one)
    return topics


def _sightings(bag: Bag, connections: Sequence[Connection]) -> Iterator[tuple[float, Sighting]]:
    topic, kind = connections[0].topic, kind_of(connections[0])
    for _, recorded, message in bag.messages(connections):
        try:
            for seen in PEOPLE[kind](message):
                yield recorded, seen
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"{topic} is not the kind of {kind} that we know ({error}); choose another --topic"
            ) from error


def _markers(bag: Bag, connections: Sequence[Connection], *, any_program: bool) -> Iterable[tuple[float, Sighting]]:
    """Programs draw all kinds of things as markers, so only our own are taken to be people without being asked."""
    if not any_program:
        first = [message for _, _, message in islice(bag.messages(connections), 1)]
        if not any(marker.ns == OUR_MARKERS for message in first for marker in getattr(message, "markers", [message])):
            return []
    return _sightings(bag, connections)


def _table(sightings: Iterable[tuple[float, Sighting]], kind: str) -> pd.DataFrame:
    table = pd.DataFrame([(recorded, *seen) for recorded, seen in sightings], columns=["recorded", *Sighting._fields])
    table["t"] = np.where(table["stamp"] != 0, table["stamp"], table["recorded"])
    # Single markers of one scan share a stamp. Those of an array may each have their own.
    table["scan"] = pd.factorize(table["t" if kind == "Marker" else "recorded"])[0]
    # Each chunk of a trajectory repeats the last pose of the one before.
    return table.drop_duplicates(["track", "t", "x", "y"], ignore_index=True) if kind == "Trajectories" else table


def _no_tracks(connections: Sequence[Connection], offered: Sequence[Connection], topic: str | None) -> str:
    kinds = set(map(kind_of, offered))
    if empty := sorted({one.topic for one in offered if kind_of(one) in {*PEOPLE, "IdsList"} - set(MARKERS)}):
        cause = f"{', '.join(empty)} has nobody with an id; other objects, single legs and detections are not tracks"
    elif topic and kinds & set(MARKERS):
        cause = f"{topic} has no cube, sphere, cylinder or mesh"
    else:
        types = ", ".join(kind for kind in PEOPLE if kind not in MARKERS)
        cause = f"{f'{topic} is not' if topic else 'no topic is'} of a type that gives people ids ({types}, REP 155)"
    if topic is None and kinds & set(MARKERS):
        cause += (
            ". Markers are drawings, and are often detections without ids, so they are not tracks unless you choose "
            "them with --topic"
        )
    found = ", ".join(sorted({f"{one.topic} ({kind_of(one)})" for one in connections})[:30]) or "no messages"
    return f"no tracks: {cause}. The bag has {found}"
