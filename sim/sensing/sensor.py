"""What the robot can see from where it is: people, within range and not hidden."""

import math
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Bools, Ints
from passerby.core.cells import Segment
from passerby.core.geometry import cross, crosses, dot, length, to_segment
from passerby.core.jit import Record, Records, inline, part
from passerby.scenarios.schema import Sensor
from passerby.sim.sensing.lidar import Scanner, build_scanner, scan
from passerby.sim.state import ROBOT

_SLACK = 1.0  # m that the robot may drive before the walls in range are listed again


class Surroundings(Record):
    """Where the walls in range were listed, and how many there are."""

    at: complex
    opaque: int  # these come first
    segments: int
    in_view: int  # people in the field of view and not behind a wall
    nearest: float  # the least range of the latest scan


class Eyes(NamedTuple):
    """The sensor's constants and its working arrays."""

    range: float
    edge: float  # the cosine of half the field of view
    people_occlude: bool
    sees_seated: bool
    surroundings: Records  # one Surroundings
    segments: Records
    in_view: Ints
    visible: Bools  # for each body
    scanner: Scanner


def build_eyes(sensor: Sensor, segments: int, bodies: int) -> Eyes:
    """The sensor before its first look."""
    surroundings = Surroundings.array(1)
    surroundings["at"] = 1e12
    return Eyes(
        range=sensor.range,
        edge=math.cos(sensor.field_of_view / 2) - 1e-9,
        people_occlude=sensor.people_occlude,
        sees_seated=sensor.sees_seated,
        surroundings=surroundings,
        segments=Segment.array(segments + 1),
        in_view=np.zeros(bodies, dtype=np.int64),
        visible=np.zeros(bodies, dtype=bool),
        scanner=build_scanner(sensor.lidar),
    )


@part
def look(eyes: Eyes, segments: Records, bodies: Records, forward: complex) -> None:
    """Set `eyes.visible` for each person, and scan if there is a lidar."""
    around, at = eyes.surroundings[0], bodies[ROBOT].at
    if dot(at - around.at, at - around.at) > _SLACK**2:
        _list_segments(eyes, segments, at)
    around.in_view = 0
    for i in range(1, len(bodies)):
        eyes.visible[i] = False
        if bodies[i].present and (eyes.sees_seated or not bodies[i].seated or eyes.people_occlude):
            eyes.in_view[around.in_view] = i
            around.in_view += in_view(eyes, at, forward, bodies[i].at)
    for n in range(around.in_view):
        person = bodies[eyes.in_view[n]]
        if eyes.sees_seated or not person.seated:
            eyes.visible[eyes.in_view[n]] = not (eyes.people_occlude and _is_hidden(eyes, bodies, at, person.at))
    if eyes.scanner.range:
        around.nearest = scan(eyes.scanner, eyes.segments[: around.segments], bodies, forward)


@inline
def in_view(eyes: Eyes, at: complex, forward: complex, point: complex) -> bool:
    """Whether a point is in range, in the field of view, and not behind a wall."""
    sight = point - at
    if dot(sight, sight) > eyes.range**2 or dot(sight, forward) < eyes.edge * length(sight):
        return False
    return not behind_wall(eyes, at, sight)


@inline
def behind_wall(eyes: Eyes, at: complex, sight: complex) -> bool:
    """Whether a wall that was in range at the latest look crosses this line of sight."""
    for n in range(eyes.surroundings[0].opaque):
        if crosses(sight, eyes.segments[n].start - at, eyes.segments[n].span):
            return True
    return False


@inline
def _list_segments(eyes: Eyes, segments: Records, at: complex) -> None:
    around = eyes.surroundings[0]
    around.at, around.opaque, around.segments = at, 0, 0
    for segment in segments:  # the opaque ones come first here too
        reach = max(eyes.range, eyes.scanner.range) if segment.opaque else eyes.scanner.range
        if not segment.fence and length(to_segment(at, segment.start, segment.span)) < reach + _SLACK:
            listed = eyes.segments[around.segments]
            listed.start, listed.span = segment.start, segment.span
            around.segments += 1
            around.opaque += segment.opaque


@inline
def _is_hidden(eyes: Eyes, bodies: Records, at: complex, point: complex) -> bool:
    sight = point - at
    reach = dot(sight, sight)
    for n in range(eyes.surroundings[0].in_view):
        other = bodies[eyes.in_view[n]]
        offset = other.at - at
        if (cross(sight, offset) ** 2 < other.radius**2 * reach) & (0 < dot(sight, offset) < reach - 1e-9):
            return True
    return False
