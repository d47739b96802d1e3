"""A lidar scan, drawn like a depth buffer: each wall and person touches only the beams that it may cover.

Rough bearings choose those beams, in whole vectors. Each beam is then tested exactly, so none slips through a corner.
The loops over walls and over beams have no branches, so that the processor does several at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Points
from passerby.core.geometry import clamp, cross, dot
from passerby.core.intrinsics import VECTOR_WIDTH, whole_vectors
from passerby.core.jit import Records, inline, on_demand
from passerby.core.references import by_reference
from passerby.scenarios.schema import Lidar
from passerby.sim.state import ROBOT

_BEARING_ERROR = 0.002  # rad, at most, of `_bearing`
_EDGE_ON = 1e-9  # m²; a smaller cross product counts as zero


@by_reference
class Scanner(NamedTuple):
    """The lidar. Without one, the range is zero. Its arrays are padded to `whole_vectors`."""

    range: float
    half_angle: float
    per_radian: float  # beams
    cosines: Floats  # of each beam's angle from the heading; both are zero in the padding
    sines: Floats
    nearness: Floats  # one over each beam's range, which for a wall needs no division
    firsts: NDArray[np.int32]  # scratch: the range of beams that each wall may cover
    ends: NDArray[np.uint32]


def build_scanner(lidar: Lidar | None, walls: int) -> Scanner:
    """The lidar before its first scan of up to so many walls."""
    covered = np.zeros(whole_vectors(walls), np.int32), np.zeros(whole_vectors(walls), np.uint32)
    if lidar is None:
        return Scanner(0.0, 0.0, 0.0, np.zeros(0), np.zeros(0), np.zeros(0), *covered)
    half, per_radian = lidar.field_of_view / 2, (lidar.beams - 1) / lidar.field_of_view
    beams = np.pad(np.exp(1j * np.linspace(-half, half, lidar.beams)), (0, whole_vectors(lidar.beams) - lidar.beams))
    return Scanner(lidar.range, half, per_radian, beams.real.copy(), beams.imag.copy(), np.zeros(len(beams)), *covered)


@on_demand
def scan(scanner: Scanner, starts: Points, spans: Points, walls: int, bodies: Records, forward: complex) -> float:
    """Fill in `scanner.nearness`, and return the least range. The arrays of the walls are padded to `whole_vectors`."""
    at, to_robot, nearness = bodies[ROBOT].at, forward.conjugate(), scanner.nearness
    for beam in range(whole_vectors(len(nearness))):
        nearness[beam] = 1.0 / scanner.range
    behind = -0.01 if scanner.half_angle < 1.571 else -1e9  # what lies further back than this is not scanned
    for n in range(whole_vectors(walls)):
        a, b = _ends((starts[n] - at) * to_robot, spans[n] * to_robot)
        low, high = _bearing(a), _bearing(b)
        first, end = _covered(scanner, low, high, high < low - 1.0)
        scanner.firsts[n], scanner.ends[n] = first, end * _may_be_hit(scanner, a, b, behind)
    for n in range(walls):
        if scanner.ends[n]:
            a, b = _ends((starts[n] - at) * to_robot, spans[n] * to_robot)
            _draw_wall(scanner, a, b, scanner.firsts[n], scanner.ends[n])
    for i in range(1, len(bodies)):
        centre, radius = (bodies[i].at - at) * to_robot, bodies[i].radius
        if bodies[i].present & (centre.real + radius > behind) & (dot(centre, centre) <= (scanner.range + radius) ** 2):
            _draw_disc(scanner, centre, radius)
    nearest = 0.0
    for beam in range(whole_vectors(len(nearness))):
        nearest = max(nearest, nearness[beam])
    return min(1.0 / nearest, scanner.range)


@inline
def _ends(start: complex, span: complex) -> tuple[complex, complex]:
    """Those of a wall, in anticlockwise order."""
    return (start, start + span) if cross(start, start + span) > 0 else (start + span, start)


@inline
def _may_be_hit(scanner: Scanner, a: complex, b: complex, behind: float) -> bool:
    """Whether the box around a wall meets the box around the scan, and the wall's line passes within range."""
    gap, area = max(min(a.real, b.real), -max(a.real, b.real), min(a.imag, b.imag), -max(a.imag, b.imag)), cross(a, b)
    near = (gap < scanner.range) & (area * area < scanner.range**2 * dot(b - a, b - a))
    return near & (max(a.real, b.real) > behind) & (area >= _EDGE_ON)


@inline
def _draw_wall(scanner: Scanner, a: complex, b: complex, first: int, end: int) -> None:
    normal = (b - a) * -1j * (1.0 / cross(a, b))
    for n in range(whole_vectors(end - first)):
        beam = np.uint64(first + n)
        way = complex(scanner.cosines[beam], scanner.sines[beam])
        hits = (cross(a, way) >= -_EDGE_ON) & (cross(way, b) >= -_EDGE_ON)
        scanner.nearness[beam] = max(scanner.nearness[beam], dot(normal, way) if hits else 0.0)


@inline
def _draw_disc(scanner: Scanner, centre: complex, radius: float) -> None:
    tangent = dot(centre, centre) - radius * radius  # squared
    if tangent <= 0:
        return
    middle, spread, scale = _bearing(centre), min(radius / math.sqrt(tangent), 1.6), 1.0 / tangent
    first, end = _covered(scanner, middle - spread, middle + spread, abs(middle) + spread > 3.1)
    for n in range(whole_vectors(end - first)):
        beam = np.uint64(first + n)
        along = dot(centre, complex(scanner.cosines[beam], scanner.sines[beam]))
        nearness = (along + math.sqrt(max(along * along - tangent, 0.0))) * scale
        hits = (along > 0) & (along * along > tangent)
        scanner.nearness[beam] = max(scanner.nearness[beam], nearness if hits else 0.0)


@inline
def _covered(scanner: Scanner, low: float, high: float, passes_behind: bool) -> tuple[Any, Any]:
    """The beams between two rough bearings, from the start of a vector. What passes behind the robot gets all."""
    beams = float(len(scanner.nearness))
    first = clamp((low - _BEARING_ERROR + scanner.half_angle) * scanner.per_radian + 1.0, 0.0, beams)
    end = clamp((high + _BEARING_ERROR + scanner.half_angle) * scanner.per_radian + 1.0, 0.0, beams)
    return np.int32(0.0 if passes_behind else first) & -VECTOR_WIDTH, np.int32(beams if passes_behind else end)


@inline
def _bearing(point: complex) -> float:
    """A rough `atan2` that takes a fraction of the time."""
    x, y = abs(point.real), abs(point.imag)
    ratio = min(x, y) / max(x, y, 1e-300)  # the polynomial is that of Rajan et al. (2006)
    angle = ratio * (math.pi / 4 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = angle if x > y else math.pi / 2 - angle
    return math.copysign(angle if point.real > 0 else math.pi - angle, point.imag)
