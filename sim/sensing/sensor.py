"""What the robot can see from where it is: people, within range and not hidden."""

import math
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Bools, Floats, Ints, Points
from passerby.core.geometry import cross, crosses, dot, length, to_segment
from passerby.core.intrinsics import whole_vectors
from passerby.core.jit import Record, Records, inline, jitable
from passerby.core.references import by_reference
from passerby.scenarios.schema import Lidar, Sensor
from passerby.sim.sensing.lidar import Scanner, build_scanner, scan
from passerby.sim.state import NOWHERE, ROBOT

PROXIMITY_BEAMS, PROXIMITY_RANGE = 45, 2.0  # all round, 8° apart; and m from the robot's centre
_SLACK = 1.0  # m that the robot may drive before the walls in range are listed again


class Surroundings(Record):
    """Where the walls in range were listed, and how many there are."""

    at: complex
    opaque: int  # these come first
    segments: int
    in_view: int  # people in the field of view and not behind a wall


@by_reference
class SensorState(NamedTuple):
    """The sensor's constants and its working arrays."""

    range: float
    edge: float  # the cosine of half the field of view
    people_occlude: bool
    sees_seated: bool
    surroundings: Records  # one Surroundings
    starts: Points  # of the walls in range; this and the next three are padded to `whole_vectors`
    spans: Points
    sights: Points  # from the robot to each person in view
    radii: Floats
    in_view: Ints
    visible: Bools  # for each body
    scanner: Scanner


def build_sensor(config: Sensor, segments: int, bodies: int) -> SensorState:
    """The sensor before its first look."""
    sensor = SensorState(
        range=config.range,
        edge=math.cos(config.field_of_view / 2) - 1e-9,
        people_occlude=config.people_occlude,
        sees_seated=config.sees_seated,
        surroundings=Surroundings.array(1),
        starts=np.zeros(whole_vectors(segments), np.complex128),
        spans=np.zeros(whole_vectors(segments), np.complex128),
        sights=np.zeros(whole_vectors(bodies), np.complex128),
        radii=np.zeros(whole_vectors(bodies)),
        in_view=np.zeros(bodies, dtype=np.int64),
        visible=np.zeros(bodies, dtype=bool),
        scanner=build_scanner(config.lidar, segments),
    )
    restart_sensor(sensor)
    return sensor


def build_proximity(segments: int) -> Scanner:
    """The short-range scanner that every policy's robot has. Its middle beam points straight ahead."""
    all_round = math.tau * (1 - 1 / PROXIMITY_BEAMS)
    return build_scanner(Lidar(beams=PROXIMITY_BEAMS, field_of_view=all_round, range=PROXIMITY_RANGE), segments)


@jitable
def restart_sensor(sensor: SensorState) -> None:
    """Have the next look list the walls in range again."""
    sensor.surroundings[0]["at"] = NOWHERE


@jitable
def look(sensor: SensorState, segments: Records, bodies: Records, forward: complex) -> None:
    """Set `sensor.visible` for each person."""
    around, at = sensor.surroundings[0], bodies[ROBOT].at
    if dot(at - around.at, at - around.at) > _SLACK**2:
        _list_segments(sensor, segments, at)
    around.in_view = 0
    for i in range(1, len(bodies)):
        sensor.visible[i] = False
        if bodies[i].present and (sensor.sees_seated or not bodies[i].seated or sensor.people_occlude):
            n = around.in_view
            sensor.in_view[n], sensor.sights[n], sensor.radii[n] = i, bodies[i].at - at, bodies[i].radius
            around.in_view += in_view(sensor, at, forward, bodies[i].at)
    for n in range(around.in_view):
        if sensor.sees_seated or not bodies[sensor.in_view[n]].seated:
            sensor.visible[sensor.in_view[n]] = not (sensor.people_occlude and _is_hidden(sensor, sensor.sights[n]))


@inline
def scan_with(scanner: Scanner, sensor: SensorState, bodies: Records, forward: complex) -> float:
    """Scan the people and the walls of the latest look, and return the least range; or 0, without a lidar."""
    walls = sensor.surroundings[0].segments
    return scan(scanner, sensor.starts, sensor.spans, walls, bodies, forward) if scanner.range else 0.0


@inline
def in_view(sensor: SensorState, at: complex, forward: complex, point: complex) -> bool:
    """Whether a point is in range, in the field of view, and not behind a wall."""
    sight = point - at
    if dot(sight, sight) > sensor.range**2 or dot(sight, forward) < sensor.edge * length(sight):
        return False
    return not behind_wall(sensor, at, sight)


@inline
def behind_wall(sensor: SensorState, at: complex, sight: complex) -> bool:
    """Whether a wall that was in range at the latest look crosses this line of sight."""
    opaque, blocked = sensor.surroundings[0].opaque, False
    for n in range(whole_vectors(opaque)):
        blocked |= crosses(sight, sensor.starts[n] - at, sensor.spans[n]) & (n < opaque)
    return blocked


@inline
def _list_segments(sensor: SensorState, segments: Records, at: complex) -> None:
    around = sensor.surroundings[0]
    around.at, around.opaque, around.segments = at, 0, 0
    for segment in segments:  # the opaque ones come first here too
        reach = max(sensor.range * segment.opaque, sensor.scanner.range, PROXIMITY_RANGE)
        if not segment.fence and length(to_segment(at, segment.start, segment.span)) < reach + _SLACK:
            sensor.starts[around.segments], sensor.spans[around.segments] = segment.start, segment.span
            around.segments += 1
            around.opaque += segment.opaque


@inline
def _is_hidden(sensor: SensorState, sight: complex) -> bool:
    people, reach, hidden = sensor.surroundings[0].in_view, dot(sight, sight), False
    for n in range(whole_vectors(people)):
        along, across = dot(sight, sensor.sights[n]), cross(sight, sensor.sights[n])
        hidden |= (across**2 < sensor.radii[n] ** 2 * reach) & (along > 0) & (along < reach - 1e-9) & (n < people)
    return hidden
