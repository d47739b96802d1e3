"""Optimal Reciprocal Collision Avoidance (van den Berg, Guy, Lin and Manocha, 2011), for people and for robots.

Each neighbour rules out a half-plane of velocities. A linear program then finds the allowed velocity that is nearest
to the preferred one.
"""

import math

from passerby.core.geometry import capped, clamp, cross, dot, length, unit
from passerby.core.jit import Record, Records, inline, jitable

_PARALLEL = 1e-5  # the sine of the angle below which two boundaries count as parallel


class HalfPlane(Record):
    """The velocities `v` for which `dot(v, normal) >= least`."""

    normal: complex  # of length 1
    least: float  # m/s


@inline
def avoid_neighbour(
    plane: HalfPlane,
    offset: complex,
    velocity: complex,
    theirs: complex,
    radius: float,
    horizon: float,
    dt: float,
    share: float,
) -> None:
    """Set `plane` to the velocities that avoid one neighbour.

    Args:
        plane: The record to fill in.
        offset: From the agent to the neighbour (m).
        velocity: The agent's (m/s).
        theirs: The neighbour's (m/s).
        radius: The sum of both radii (m).
        horizon: How long the velocities must stay free of collision (s).
        dt: The time in which to end an overlap (s).
        share: The agent's part of the avoidance: 0.5 if the neighbour does the same, and 1 if it does nothing.
    """
    relative, beyond = velocity - theirs, dot(offset, offset) - radius * radius
    rate = 1.0 / (horizon if beyond > 0 else dt)
    from_cutoff = relative - offset * rate
    along = dot(from_cutoff, offset)
    if beyond <= 0 or (along < 0 and along * along > radius * radius * dot(from_cutoff, from_cutoff)):
        normal = unit(from_cutoff)  # the nearest edge of the velocity obstacle is its cut-off circle
        change = radius * rate - dot(from_cutoff, normal)
    else:
        side = 1.0 if cross(offset, from_cutoff) > 0 else -1.0  # or else it is one of its two legs
        normal = offset * complex(-radius, side * math.sqrt(beyond)) * (1.0 / dot(offset, offset))
        change = -dot(relative, normal)
    plane.normal, plane.least = normal, dot(velocity, normal) + share * change


@jitable
def best_velocity(planes: Records, count: int, walls: int, preferred: complex, fastest: float) -> complex:
    """The velocity nearest to `preferred` that all half-planes allow, or else the one that violates them least.

    Args:
        planes: The half-planes, followed by as many spare records, which are overwritten.
        count: The number of half-planes.
        walls: How many of the first ones may never be violated.
        preferred: The velocity with nobody near (m/s).
        fastest: The greatest speed (m/s).

    Returns:
        The new velocity (m/s).
    """
    velocity, failed = _optimise(planes, 0, count, preferred, fastest, False)
    worst = 0.0
    for i in range(failed, count):
        if planes[i].least - dot(velocity, planes[i].normal) <= worst:
            continue
        # Go as far as possible into this half-plane, among the velocities that violate no earlier one by more.
        end = count
        for j in range(max(i, walls)):
            normal, least = planes[j].normal, planes[j].least
            if j >= walls:
                normal, least = normal - planes[i].normal, least - planes[i].least
            if length(normal) > _PARALLEL:
                planes[end].normal, planes[end].least = unit(normal), least / length(normal)
                end += 1
        found, stopped = _optimise(planes, count, end, planes[i].normal, fastest, True)
        velocity = found if stopped == end else velocity
        worst = planes[i].least - dot(velocity, planes[i].normal)
    return velocity


@jitable
def _optimise(
    planes: Records, first: int, end: int, aim: complex, fastest: float, is_direction: bool
) -> tuple[complex, int]:
    """Add the half-planes one by one. Return the best velocity, and the first that could not be met, or `end`."""
    velocity = aim * fastest if is_direction else capped(aim, fastest)
    for i in range(first, end):
        normal, least = planes[i].normal, planes[i].least
        if dot(velocity, normal) >= least:
            continue
        if abs(least) > fastest:
            return velocity, i
        foot, along, high = normal * least, normal * 1j, math.sqrt(fastest * fastest - least * least)
        low = -high
        for j in range(first, i):
            slope, needed = dot(along, planes[j].normal), planes[j].least - dot(foot, planes[j].normal)
            if slope > _PARALLEL:
                low = max(low, needed / slope)
            elif slope < -_PARALLEL:
                high = min(high, needed / slope)
            elif needed > 0:
                return velocity, i
        if low > high:
            return velocity, i
        best = dot(aim, along)
        velocity = foot + along * ((high if best > 0 else low) if is_direction else clamp(best, low, high))
    return velocity, end
