"""A lidar scan, drawn like a depth buffer: each wall and person touches only the beams that it covers."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats
from passerby.core.geometry import cross, dot
from passerby.core.jit import Records, inline, on_demand
from passerby.core.references import by_reference
from passerby.scenarios.schema import Lidar
from passerby.sim.state import ROBOT

_BEARING_ERROR = 0.002  # rad, at most, of `_bearing`


@by_reference
class Scanner(NamedTuple):
    """The lidar. Without one, the range is zero."""

    range: float
    half_angle: float
    per_radian: float  # beams
    beams: NDArray[np.complex128]  # directions, from the heading
    nearness: Floats  # one over each beam's range, which for a wall needs no division


def build_scanner(lidar: Lidar | None) -> Scanner:
    """The lidar before its first scan."""
    if lidar is None:
        return Scanner(0.0, 0.0, 0.0, np.zeros(0, np.complex128), np.zeros(0))
    half = lidar.field_of_view / 2
    beams = np.exp(1j * np.linspace(-half, half, lidar.beams))
    return Scanner(lidar.range, half, (lidar.beams - 1) / lidar.field_of_view, beams, np.zeros(lidar.beams))


@on_demand
def scan(scanner: Scanner, segments: Records, bodies: Records, forward: complex) -> float:
    """Fill in `scanner.nearness`, and return the least range."""
    at, to_robot, nearness = bodies[ROBOT].at, forward.conjugate(), scanner.nearness
    for beam in range(len(nearness)):
        nearness[beam] = 1.0 / scanner.range
    behind = -0.01 if scanner.half_angle < 1.571 else -1e9  # what lies further back than this is not scanned
    for n in range(len(segments)):
        a = (segments[n].start - at) * to_robot
        b = a + segments[n].span * to_robot
        if max(a.real, b.real) > behind and _may_be_in_range(scanner, a, b):
            _draw_wall(scanner, a, b)
    for i in range(1, len(bodies)):
        centre, radius = (bodies[i].at - at) * to_robot, bodies[i].radius
        if bodies[i].present and centre.real + radius > behind:
            _draw_disc(scanner, centre, radius)
    nearest = 0.0
    for beam in range(len(nearness)):
        nearest = max(nearest, nearness[beam])
    return min(1.0 / nearest, scanner.range)


@inline
def _may_be_in_range(scanner: Scanner, a: complex, b: complex) -> bool:
    """Whether the box around a wall meets the box around the scan."""
    gap = max(min(a.real, b.real), -max(a.real, b.real), min(a.imag, b.imag), -max(a.imag, b.imag))
    return gap < scanner.range


@inline
def _draw_wall(scanner: Scanner, a: complex, b: complex) -> None:
    area = cross(a, b)
    if abs(area) < 1e-9:
        return
    a, b = (a, b) if area > 0 else (b, a)
    normal = (b - a) * -1j * (1.0 / abs(area))
    low, high = _bearing(a), _bearing(b)
    wraps = high < low - 1.0  # it passes behind the robot
    for turn in range(1 + wraps):
        first, end = _covered(scanner, low - math.tau * turn, high + math.tau * (wraps - turn))
        # The bearings are rough, so the beams at each end are tested exactly. None slips through a corner.
        while first < end and cross(a, scanner.beams[first]) < -1e-9:
            first += 1
        while first < end and cross(scanner.beams[end - 1], b) < -1e-9:
            end -= 1
        beams, nearness = scanner.beams[first:end], scanner.nearness[first:end]
        for beam in range(len(beams)):
            nearness[beam] = max(nearness[beam], dot(normal, beams[beam]))


@inline
def _draw_disc(scanner: Scanner, centre: complex, radius: float) -> None:
    tangent = dot(centre, centre) - radius * radius  # squared
    if tangent <= 0 or dot(centre, centre) > (scanner.range + radius) ** 2:
        return
    middle, spread, scale = _bearing(centre), min(radius / math.sqrt(tangent), 1.6), 1.0 / tangent
    for turn in range(1 + (abs(middle) + spread > 3.1)):  # someone right behind is at both ends of a full circle
        shifted = middle - math.copysign(math.tau, middle) * turn
        first, end = _covered(scanner, shifted - spread, shifted + spread)
        for beam in range(first, end):
            along = dot(centre, scanner.beams[beam])
            if along > 0 and along * along > tangent:
                nearness = (along + math.sqrt(along * along - tangent)) * scale
                scanner.nearness[beam] = max(scanner.nearness[beam], nearness)


@inline
def _covered(scanner: Scanner, low: float, high: float) -> tuple[int, int]:
    """The range of beams that may lie between two rough bearings."""
    first = math.ceil((low - _BEARING_ERROR + scanner.half_angle) * scanner.per_radian)
    last = math.floor((high + _BEARING_ERROR + scanner.half_angle) * scanner.per_radian)
    return max(first, 0), max(min(last + 1, len(scanner.beams)), 0)


@inline
def _bearing(point: complex) -> float:
    """A rough `atan2` that takes a fraction of the time."""
    x, y = abs(point.real), abs(point.imag)
    ratio = min(x, y) / max(x, y)  # the polynomial is that of Rajan et al. (2006)
    angle = ratio * (math.pi / 4 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = angle if x > y else math.pi / 2 - angle
    return math.copysign(angle if point.real > 0 else math.pi - angle, point.imag)
