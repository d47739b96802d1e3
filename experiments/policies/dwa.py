"""The baseline `dwa`: the dynamic window approach (Fox, Burgard and Thrun, 1997).

As in the global version of Brock and Khatib (1999), progress is measured along the map's way. People are expected to
keep their velocities.
"""

import math
from typing import ClassVar, NamedTuple

from passerby.core.geometry import capped, clamp, direction, dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.navigator import Navigator, Settings, Situation
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.drive import STANDING_GAP, RobotLimits, SafetyStop, follow
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import WALKING, People, expected
from passerby.experiments.policies.tracking import RobotState

_SPEEDS, _TURNS, _POINTS = 5, 9, 7  # samples across the window, and along each arc
_WALL_GAP = 0.03  # m
_INADMISSIBLE = 1e3  # the cost of each m/s beyond the speed from which it could stop in time


class DwaSettings(NamedTuple):
    """Weights are in metres of progress."""

    horizon: float = 2.0  # s for which each arc is followed
    window: float = 0.4  # s of acceleration that bound the velocities
    heading: float = 0.3  # for facing against the way at the arc's end
    clearance: float = 1.5  # for touching a walker
    room: float = 0.7  # m between surfaces at which that cost ends
    margin: float = 0.1  # m between surfaces that counts as a collision with a walker
    speed: float = 0.1  # gained at the top speed


# Found by benchmarks/tuning/policies.py, with the same episodes, objective and budget as for the other policies.
_PLACE = Settings(
    DwaSettings(horizon=1.47, window=0.69, heading=0.17, clearance=3.33, room=0.7, margin=0.04, speed=0.19),
    SafetyStop(gap=0.18, swerve=0.8),  # raised by hand, since the tuned stop drove into people on real maps
    track_timeout=3.8,
    inertia=0.15,
)
_IDEAL = Settings(
    DwaSettings(horizon=2.07, window=0.33, heading=0.58, clearance=3.85, room=0.46, margin=0.1, speed=0.09)
)


class Dwa(Navigator[DwaSettings]):
    """Takes the best of the arcs that it can reach soon and on which it could stop in time.

    A holonomic robot tries straight lines instead.
    """

    tuned: ClassVar[dict[Situation, Settings[DwaSettings]]] = {
        "place": _PLACE,
        "person": _PLACE.for_a_person(),
        "ideal": _IDEAL,
    }

    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        own, people = self.settings.local, self.people.records
        way, velocity, turn = _choose(self.floor, field, self.limits, own, people, state, within)
        return follow(self.limits, state.forward, way, velocity) if self.limits.holonomic else (velocity, turn)


@kernel
def _choose(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    own: DwaSettings,
    people: People,
    state: RobotState,
    within: float,
) -> tuple[complex, complex, float]:
    way, speed = query_field(floor, field, state.at)[1], dot(state.velocity, state.forward)
    change, swing = limits.acceleration * own.window, limits.turn_acceleration * own.window
    slowest, fastest = max(speed - change, -limits.reverse_speed), min(speed + change, limits.speed)
    right, left = max(state.turn_rate - swing, -limits.turn_rate), min(state.turn_rate + swing, limits.turn_rate)
    least, best, best_turn = math.inf, 0j, 0.0
    for i in range(_SPEEDS):
        for j in range(_TURNS):
            along, across = i / (_SPEEDS - 1), 2 * j / (_TURNS - 1) - 1
            across *= abs(across)  # finer near the middle
            if limits.holonomic:
                wanted = unit(way) * direction(across * math.pi * (_TURNS - 1) / _TURNS) * (along * limits.speed)
                velocity, turn = state.velocity + capped(wanted - state.velocity, change), 0.0
            else:
                velocity = state.forward * (slowest + along * (fastest - slowest))
                turn = clamp(across * limits.turn_rate, right, left)
            cost = _cost(floor, field, limits, own, people, state, within, velocity, turn)
            if cost < least:
                least, best, best_turn = cost, velocity, turn
    return way, best, best_turn


@inline
def _cost(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    own: DwaSettings,
    people: People,
    state: RobotState,
    within: float,
    velocity: complex,
    turn: float,
) -> float:
    """Of one arc, which ends at the goal or before the first thing that it would hit."""
    dt, speed, at, forward = own.horizon / _POINTS, length(velocity), state.at, state.forward
    half, gap, excess = direction(0.5 * turn * dt), own.room, 0.0
    metres, way, to_wall = query_field(floor, field, at)
    for point in range(1, _POINTS + 1):
        step = velocity * half * dt
        further, onward, wall = query_field(floor, field, at + step)
        hits = length(wall) < min(limits.radius + _WALL_GAP, length(to_wall))
        for person in people.slots:
            if person.present:
                offset, walks = expected(person, state.now + point * dt) - at, length(person.velocity) >= WALKING
                between = length(offset - step) - limits.touching
                hits |= between < (own.margin if walks else STANDING_GAP) and dot(offset, step) > 0
                gap = min(gap, between) if walks else gap
        if hits:
            excess = max(speed - math.sqrt(2 * limits.acceleration * speed * (point - 1) * dt), 0.0)
            break
        at, metres, way, to_wall = at + step, further, onward, wall
        velocity, forward = velocity * half * half, forward * half * half
        if metres < within:
            metres, way = metres - (_POINTS - point) * dt * limits.speed, forward
            break
    astray = 0.0 if limits.holonomic else math.acos(clamp(dot(forward, unit(way)), -1.0, 1.0)) / math.pi
    comfort = own.clearance * (1 - gap / own.room) - own.speed * speed / limits.speed
    return metres + own.heading * astray + comfort + _INADMISSIBLE * excess
