"""What the robot can see from where it is: people, and a lidar scan."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.scenarios.schema import Sensor
from passerby.sim.compiled import Record, Records, inline, part
from passerby.sim.fields import Segment
from passerby.sim.geometry import cross, crosses, dot, length, to_segment
from passerby.sim.state import ROBOT
from passerby.tracks.arrays import Bools, Ints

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
    lidar_range: float
    lidar_spacing: float  # rad between beams
    surroundings: Records  # one Surroundings
    segments: Records
    in_view: Ints
    visible: Bools  # for each body
    beams: NDArray[np.float32]  # [cos or sin, beam], from the heading
    nearness: NDArray[np.float32]  # one over each beam's range


def build_eyes(sensor: Sensor, segments: int, bodies: int) -> Eyes:
    """The sensor before its first look."""
    lidar = sensor.lidar
    angles = np.linspace(-0.5, 0.5, lidar.beams) * lidar.field_of_view if lidar else np.zeros(0)
    surroundings = Surroundings.array(1)
    surroundings["at"] = 1e12
    return Eyes(
        range=sensor.range,
        edge=math.cos(sensor.field_of_view / 2) - 1e-9,
        people_occlude=sensor.people_occlude,
        sees_seated=sensor.sees_seated,
        lidar_range=lidar.range if lidar else 0.0,
        lidar_spacing=float(angles[1] - angles[0]) if lidar else 0.0,
        surroundings=surroundings,
        segments=Segment.array(segments + 1),
        in_view=np.zeros(bodies, dtype=np.int64),
        visible=np.zeros(bodies, dtype=bool),
        beams=np.array([np.cos(angles), np.sin(angles)], dtype=np.float32),
        nearness=np.zeros(len(angles), dtype=np.float32),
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
            eyes.visible[eyes.in_view[n]] = not (
                eyes.people_occlude and _is_hidden(eyes, bodies, at, person.at)
            )
    if len(eyes.nearness):
        _scan(eyes, bodies, forward)


@inline
def in_view(eyes: Eyes, at: complex, forward: complex, point: complex) -> bool:
    """Whether a point is in range, in the field of view, and not behind a wall."""
    sight = point - at
    if dot(sight, sight) > eyes.range**2 or dot(sight, forward) < eyes.edge * length(sight):
        return False
    for n in range(eyes.surroundings[0].opaque):  # noqa: SIM110 (numba has no generator expressions)
        if crosses(sight, eyes.segments[n].start - at, eyes.segments[n].span):
            return False
    return True


@inline
def _list_segments(eyes: Eyes, segments: Records, at: complex) -> None:
    around = eyes.surroundings[0]
    around.at, around.opaque, around.segments = at, 0, 0
    for segment in segments:  # the opaque ones come first here too
        reach = max(eyes.range, eyes.lidar_range) if segment.opaque else eyes.lidar_range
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


@inline
def _scan(eyes: Eyes, bodies: Records, forward: complex) -> None:
    """Keep each beam's nearness rather than its range: then a wall needs no division, and vectorises."""
    at, to_robot = bodies[ROBOT].at, forward.conjugate()
    nearness, cos, sin = eyes.nearness, eyes.beams[0], eyes.beams[1]
    beams, single = len(nearness), np.float32
    half = 0.5 * eyes.lidar_spacing * (beams - 1)
    for beam in range(beams):
        nearness[beam] = 1.0 / eyes.lidar_range
    for n in range(eyes.surroundings[0].segments):
        a = (eyes.segments[n].start - at) * to_robot
        b = a + eyes.segments[n].span * to_robot
        area = cross(a, b)
        if abs(area) < 1e-9 or (half < 1.571 and max(a.real, b.real) < -0.01):
            continue
        a, b = (a, b) if area > 0 else (b, a)
        normal = (b - a) * (-1j / abs(area))
        ax, ay, bx, by = single(a.real), single(a.imag), single(b.real), single(b.imag)
        nx, ny, leak = (
            single(normal.real),
            single(normal.imag),
            single(-1e-5),
        )  # no beam slips through a corner
        for beam in range(beams):
            between = (ax * sin[beam] - ay * cos[beam] >= leak) & (by * cos[beam] - bx * sin[beam] >= leak)
            hit = nx * cos[beam] + ny * sin[beam]
            nearness[beam] = hit if between & (hit > nearness[beam]) else nearness[beam]
    for i in range(1, len(bodies)):
        centre, radius = (bodies[i].at - at) * to_robot, bodies[i].radius
        tangent = dot(centre, centre) - radius**2  # squared
        behind = half < 1.571 and centre.real < -radius
        if not bodies[i].present or behind or tangent <= 0 or length(centre) - radius > eyes.lidar_range:
            continue
        bearing, spread = math.atan2(centre.imag, centre.real), radius / math.sqrt(tangent)
        for turn in (-math.tau, 0.0, math.tau):  # someone right behind is at both ends of a full circle
            first = (bearing + turn - spread + half) / eyes.lidar_spacing
            last = (bearing + turn + spread + half) / eyes.lidar_spacing
            for beam in range(int(max(first, 0.0)), int(min(last + 1.0, beams))):
                along = centre.real * cos[beam] + centre.imag * sin[beam]
                if along > 0 and along * along > tangent:
                    nearness[beam] = max(
                        nearness[beam], (along + math.sqrt(along * along - tangent)) / tangent
                    )
    nearest = single(0.0)
    for beam in range(beams):
        nearest = nearness[beam] if nearness[beam] > nearest else nearest
    eyes.surroundings[0].nearest = min(1.0 / nearest, eyes.lidar_range)
