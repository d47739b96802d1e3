"""What the short-range scan adds to the tracker: the robot's true place among the walls, and untracked people."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Ints, Points
from passerby.core.cells import CELL, locate
from passerby.core.geometry import cross, dot, length, to_segment, unit
from passerby.core.jit import Records, inline, kernel
from passerby.experiments.policies.planning.bodies import TAKEN, ScannedBody, follow_bodies, name_bodies
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import (
    TARGET,
    UNTRACKED,
    WALKING,
    People,
    expected,
    follow_tracks,
    note_sighting,
)
from passerby.sim.sensing.sensor import PROXIMITY_BEAMS, PROXIMITY_RANGE

NOTHING, WALL, PERSON, UNKNOWN = range(4)  # what a beam hit; furniture counts as a wall
_BEAMS = np.exp(2j * np.pi * (np.arange(PROXIMITY_BEAMS) - PROXIMITY_BEAMS // 2) / PROXIMITY_BEAMS)
_BODIES = PROXIMITY_BEAMS // 2  # each takes two beams
# The next numbers were chosen by hand on generated floor plans.
_HIT = PROXIMITY_RANGE - 1e-3  # m; a longer beam hit nothing
_MATCH_WITHIN, _MATCH_SCALE = 0.35, 0.06  # m from a wall at which a point no longer counts, and at which it counts half
_MATCH_ROUNDS, _DAMPING = 2, 0.5  # Gauss-Newton steps, and the weight of the last correction, in points
_FADING = 0.97  # the share of the correction that is kept at each scan, so that it fades where no wall is near
_ON_WALL = 0.09  # m from a wall of the map, within which a point is part of it
_ON_BODY = 0.03  # m from the surface of a body, within which a point is part of it
_GONE = 0.15  # m that a beam must reach past where someone is expected, to show that they are not there
_LOST = 0.3  # s unseen, after which the person to approach is looked for in the scan
_SITS_AFTER, _SITS_WITHIN = 1.0, 0.8  # s that they may have walked on, and m from that line


class Scan(NamedTuple):
    """The latest reading of `proximity`, in the planner's frame."""

    points: Points  # where each beam ended
    kinds: Ints
    centres: Points  # scratch space
    bodies: Records
    correction: Points  # its one element leads from the position that the robot believes to its true one
    person_radius: float

    @classmethod
    def empty(cls, person_radius: float) -> "Scan":
        """At the start of an episode, among people of this radius (m)."""
        points, kinds = np.zeros(PROXIMITY_BEAMS, np.complex128), np.zeros(PROXIMITY_BEAMS, np.int64)
        return cls(
            points, kinds, points.copy(), ScannedBody.array(_BODIES), np.zeros(1, np.complex128), float(person_radius)
        )


@kernel
def perceive(
    floor: FloorMap,
    scan: Scan,
    people: People,
    ranges: NDArray[np.float32],
    rows: NDArray[np.float32],
    tracks: Ints,
    believed: complex,
    forward: complex,
    now: float,
) -> complex:
    """Take in an observation's `proximity`, `people` and `tracks`, and return the robot's corrected position."""
    at = _match_scan(floor, ranges, believed + scan.correction[0] * _FADING, forward)
    scan.correction[0] = at - believed
    follow_tracks(people, rows, tracks, at, forward, now)
    for beam in range(len(ranges)):
        scan.points[beam], scan.kinds[beam] = at + _BEAMS[beam] * forward * ranges[beam], NOTHING
        if ranges[beam] < _HIT:
            scan.kinds[beam] = WALL if abs(_off_wall(floor, scan.points[beam])[0]) < _ON_WALL else UNKNOWN
    _add_nearest_wall(floor, scan, ranges, at, forward)
    found = 0
    for beam in range(len(ranges)):
        if scan.kinds[beam] == UNKNOWN:
            scan.centres[found] = _find_body(scan, beam, at)
            found += scan.centres[found] != TAKEN
    if found:
        follow_bodies(scan.bodies, scan.centres[:found], now)
        name_bodies(scan.bodies, people, at, now)
    for person in people.slots:
        if person.present and person.seen < now and not person.is_target:  # forget those whom a beam passes through
            offset = expected(person, now) - at
            person.present = ranges[_beam_towards(offset, forward)] < length(offset) + _GONE
    if people.slots[TARGET].is_target and now - people.slots[TARGET].seen > _LOST:
        _find_seated_target(people, at, now)
    return at


@kernel
def overlook_those_passed(scan: Scan, people: People, now: float, at: complex, course: complex) -> None:
    """Drop the points on bodies whose centres are behind the robot, since driving on only takes it further from them.

    Otherwise someone who is wedged against its side holds it, and it holds them.
    """
    for person in people.slots:
        if person.present and person.seen == now and dot(person.at - at, course) <= 0:
            for beam in range(len(scan.points)):
                if scan.kinds[beam] != WALL and length(scan.points[beam] - person.at) < scan.person_radius + _ON_WALL:
                    scan.kinds[beam] = NOTHING


@inline
def _beam_towards(offset: complex, forward: complex) -> int:
    angle = math.atan2(cross(forward, offset), dot(forward, offset))
    return (round(angle * PROXIMITY_BEAMS / math.tau) + PROXIMITY_BEAMS // 2) % PROXIMITY_BEAMS


@inline
def _add_nearest_wall(floor: FloorMap, scan: Scan, ranges: NDArray[np.float32], at: complex, forward: complex) -> None:
    """The end of a thin wall can lie between two beams, so the map must supply it."""
    row, column = locate(floor, at)
    to_wall = floor.cells[row, column].to_wall
    point = floor.origin + complex(column + 0.5, row + 0.5) * CELL + to_wall
    beam = _beam_towards(point - at, forward)
    if to_wall != 0 and length(point - at) < ranges[beam] - _ON_WALL:
        scan.points[beam], scan.kinds[beam] = point, WALL


@inline
def _find_seated_target(people: People, at: complex, now: float) -> None:
    """The tracker loses someone who sits down. So an untracked body just beyond their last sighting is theirs."""
    target = people.slots[TARGET]
    onward, found, least = target.velocity * _SITS_AFTER + 1e-6, UNTRACKED, _SITS_WITHIN
    for slot in range(len(people.slots)):
        person = people.slots[slot]
        if person.present and person.track == UNTRACKED and person.seen == now and person.sightings > 1:
            distance = length(to_segment(person.at, target.at, onward))
            if distance < least and length(person.velocity) < WALKING:
                found, least = slot, distance
    if found != UNTRACKED:
        people.slots[found].present = False
        note_sighting(people, TARGET, people.slots[found].at, 0j, at, now)


@inline
def _off_wall(floor: FloorMap, point: complex) -> tuple[float, complex]:
    """The distance to the nearest wall's line, and the direction in which that is measured."""
    row, column = locate(floor, point)
    to_wall = floor.cells[row, column].to_wall
    if to_wall == 0:  # the cell's centre is on a wall, or far from all
        return floor.cells[row, column].clearance, 0j
    normal = unit(to_wall)
    return dot(floor.origin + complex(column + 0.5, row + 0.5) * CELL + to_wall - point, normal), normal


@inline
def _match_scan(floor: FloorMap, ranges: NDArray[np.float32], at: complex, forward: complex) -> complex:
    """Shift the position so that the beams end on the map's walls: point-to-line scan matching."""
    for _ in range(_MATCH_ROUNDS):
        xx, xy, yy, pull = _DAMPING, 0.0, _DAMPING, 0j
        for beam in range(len(ranges)):
            if ranges[beam] < _HIT:
                error, normal = _off_wall(floor, at + _BEAMS[beam] * forward * ranges[beam])
                weight = (abs(error) < _MATCH_WITHIN) / (1 + (error / _MATCH_SCALE) ** 2) ** 2
                xx, yy = xx + weight * normal.real**2, yy + weight * normal.imag**2
                xy, pull = xy + weight * normal.real * normal.imag, pull + normal * (weight * error)
        at += complex(yy * pull.real - xy * pull.imag, xx * pull.imag - xy * pull.real) * (1 / (xx * yy - xy * xy))
    return at


@inline
def _explain(scan: Scan, centre: complex) -> None:
    for beam in range(len(scan.points)):
        if scan.kinds[beam] == UNKNOWN and length(scan.points[beam] - centre) < scan.person_radius + _ON_BODY:
            scan.kinds[beam] = PERSON


@inline
def _find_body(scan: Scan, beam: int, at: complex) -> complex:
    """If this beam and the next end on one body, its radius gives its centre. Otherwise the result is TAKEN."""
    following = (beam + 1) % len(scan.points)
    chord = scan.points[following] - scan.points[beam]
    depth = scan.person_radius**2 - 0.25 * dot(chord, chord)
    if scan.kinds[following] != UNKNOWN or depth <= 0:
        return TAKEN
    middle = scan.points[beam] + 0.5 * chord
    centre: complex = middle + unit(chord) * 1j * math.copysign(math.sqrt(depth), cross(chord, middle - at))
    for beside in (beam - 1, (following + 1) % len(scan.points)):
        if length(to_segment(centre, at, scan.points[beside] - at)) < scan.person_radius - _ON_BODY:
            return TAKEN  # a beam passes through it, so the two ended on different things
    _explain(scan, centre)
    return centre
