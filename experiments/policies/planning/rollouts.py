"""The local planner: try each manoeuvre for a few seconds against a forecast, and begin the cheapest."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from passerby.core.cells import locate
from passerby.core.geometry import clamp, cross, direction, dot, length, unit
from passerby.core.jit import Record, Records, inline, kernel
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.sim.robot.scripted import PERSONAL_SPACE

_WALL_GAP = 0.09  # m that it leaves to a wall where it can
_NARROWEST_CORRIDOR, _WIDEST_CORRIDOR = 1.4, 3.7  # m; the planner keeps to a lane only between these widths
_LANE = 0.4  # m from the wall to the robot's centre when it is in its lane
_NEAR_MISS = 0.35  # m between surfaces, below which passing a walker has a cost
# The next numbers were chosen by hand on generated floor plans.
_WALL_GAIN = 2.5  # per m of spare clearance: the share of its direction that may point at a wall
_WALL_PUSH = 0.3  # the greatest share of its direction that must point away from a wall that is too near
_TURNING = 0.8  # the share of the top turn rate that a rollout uses, since turning takes time to build up
_BLOCKED = 0.5  # s of cost for each m/s that it loses when something blocks it
_OPTIMISM = 0.9  # the share of the remaining time that counts when a rollout is given up early
_MOST_NEAR_MISS = 1.5  # the limit on the near-miss cost, as a multiple of that of touching
_STANDING_GAP = 1.2  # times `PERSON_GAP`, so that it plans round a standing person before it must brake
_VEERS = (0.3, 0.7, 1.25, 1.9, 2.7)  # rad to either side of the best way
_SLOW_FOR, _VEER_FOR, _STOP_AFTER = (0.8, 2, 4, 99), (0.8, 2, 3.6, 99), (1.2, 2.4, 4)  # s; 99 is the whole rollout
PERSON_GAP = 0.18  # m between surfaces that it never closes; the tracker can be wrong by nearly as much


class Manoeuvre(Record):
    """Veer off the best way for a while at some speed, and then go on or stand. Speeds are shares of the top speed."""

    veer: complex
    seconds: float
    speed: float
    then: float


class RobotLimits(NamedTuple):
    """The robot's limits, and the time between a forecast's moments."""

    speed: float
    acceleration: float
    turn_rate: float
    radius: float
    touching: float  # m between its centre and a person's
    step: float


class CostWeights(NamedTuple):
    """The weights of the planner's cost. Costs are in seconds of delay."""

    intrusion: float = 10.0  # for a second with a walker in the personal zone
    near_miss: float = 4.0  # for a second of touching one
    margin: float = 0.05  # m added to the zone
    blur: float = 0.1  # m over which its edge is softened, beside the forecast's own blur
    discount: float = 0.1  # per second ahead
    lane: float = 0.0  # for a second in a corridor and a metre further right; if negative, further left
    change: float = 0.05  # for veering otherwise than at the last decision


def _manoeuvres() -> Records:
    veers = [side * angle for angle in _VEERS for side in (1, -1)]
    rows = [(1, 0, 1, 1), *((1, seconds, speed, 1) for seconds, speed in product(_SLOW_FOR, (0, 0.5)))]
    rows += [(1, seconds, 1, 0) for seconds in _STOP_AFTER[:2]]
    rows += [(np.exp(1j * veer), seconds, 1, 1) for veer, seconds in product(veers, _VEER_FOR)]
    rows += [(np.exp(1j * veer), seconds, 1, 0) for veer, seconds in product(veers[2:], _STOP_AFTER)]
    return np.array(rows, dtype=Manoeuvre.array(0).dtype)


MANOEUVRES = _manoeuvres()


@kernel
def plan(
    field: DistanceField,
    limits: RobotLimits,
    costs: CostWeights,
    forecast: Forecast,
    manoeuvres: Records,
    last: int,
    at: complex,
    forward: complex,
    speed: float,
    within: float,
) -> tuple[int, complex, float]:
    """Choose the cheapest manoeuvre.

    Args:
        field: The distance to the goal.
        limits: The robot's limits.
        costs: The weights of the cost.
        forecast: Where people may go.
        manoeuvres: The manoeuvres to try.
        last: The number of the manoeuvre that was chosen last.
        at: The robot's position (m).
        forward: Its heading, as a unit vector.
        speed: Its speed (m/s).
        within: How near it must come to the goal (m).

    Returns:
        The manoeuvre's number, its first direction, and its first speed as a share of the top speed.
    """
    best, least = last, math.inf
    for tried in range(-1, len(manoeuvres)):
        number = last if tried < 0 else tried  # the last one first, as it likely sets a tight bound
        change = costs.change * (manoeuvres[number].veer != manoeuvres[last].veer)
        cost = _roll_out(field, limits, costs, forecast, manoeuvres[number], at, forward, speed, within, least - change)
        if cost + change < least:
            best, least = number, cost + change
    _, way, to_wall = query_field(field, at)
    return best, *_steer(limits, manoeuvres[best], 0.0, way, to_wall)


@inline
def _steer(
    limits: RobotLimits, manoeuvre: Manoeuvre, seconds: float, way: complex, to_wall: complex
) -> tuple[complex, float]:
    """The direction, which slides along a wall instead of meeting it, and the share of the top speed."""
    veering = seconds < manoeuvre.seconds - 1e-6
    aim, clearance = way * manoeuvre.veer if veering else way, length(to_wall)
    normal, allowed = (
        to_wall * (1 / clearance),
        clamp((clearance - limits.radius - _WALL_GAP) * _WALL_GAIN, -_WALL_PUSH, 1.0),
    )
    if dot(aim, normal) > allowed:
        aim = normal * complex(allowed, math.copysign(math.sqrt(1 - allowed * allowed), cross(normal, aim)))
    return aim, manoeuvre.speed if veering else manoeuvre.then


@inline
def _roll_out(
    field: DistanceField,
    limits: RobotLimits,
    costs: CostWeights,
    forecast: Forecast,
    manoeuvre: Manoeuvre,
    at: complex,
    forward: complex,
    speed: float,
    within: float,
    bound: float,
) -> float:
    """The seconds to the goal, and what it costs on the way. It gives up once that is past `bound`."""
    dt, cost, weight = limits.step, 0.0, limits.step
    most_turn, most_change = direction(_TURNING * limits.turn_rate * dt), limits.acceleration * dt
    metres, way, to_wall = query_field(field, at)
    for moment in range(1, forecast.paths.shape[1]):
        aim, share = _steer(limits, manoeuvre, (moment - 1) * dt, way, to_wall)
        before = forward
        if dot(forward, aim) >= most_turn.real:
            forward = aim
        else:
            forward *= most_turn if cross(forward, aim) > 0 else most_turn.conjugate()
        change = clamp(share * limits.speed * max(dot(forward, aim), 0.0) ** 3 - speed, -most_change, most_change)
        step = (before + forward) * (0.5 * (speed + 0.5 * change) * dt)
        rate, blocked = _people_cost(limits, costs, forecast, moment, at + step, step)
        if blocked or (dot(step, to_wall) > 0 and length(to_wall) - dot(step, unit(to_wall)) < limits.radius):
            speed, cost = 0.0, cost + _BLOCKED * speed
        else:
            speed, at = speed + change, at + step
            metres, way, to_wall = query_field(field, at)
        weight *= 1 - costs.discount * dt
        cost += dt + rate * weight + _cell_cost(field, at, way, to_wall, costs.lane) * dt
        if metres < within or cost + _OPTIMISM * (metres - within) / limits.speed > bound:
            return cost + (metres - within) / limits.speed
    ready = (
        0.5 * (1 - dot(forward, way)) * math.pi / limits.turn_rate + 0.5 * (limits.speed - speed) / limits.acceleration
    )
    return cost + (metres - within) / limits.speed + ready


@inline
def _people_cost(
    limits: RobotLimits, costs: CostWeights, forecast: Forecast, moment: int, at: complex, step: complex
) -> tuple[float, bool]:
    """The cost per second of being here at this moment, and whether someone who stands blocks the step here."""
    rate, blocked, zone = 0.0, False, PERSONAL_SPACE + costs.margin
    for row in range(len(forecast.probabilities)):
        offset, blur = forecast.paths[row, moment] - at, costs.blur + forecast.error_rates[row] * moment * limits.step
        if dot(offset, offset) > (zone + blur) ** 2:
            continue
        distance = length(offset)
        if forecast.walking[row, moment]:
            inside = min((zone + blur - distance) / (2 * blur), 1.0)
            close = clamp(1 - (distance - limits.touching) / _NEAR_MISS, 0.0, _MOST_NEAR_MISS)
            rate += forecast.probabilities[row] * (costs.intrusion * inside + costs.near_miss * close)
        elif forecast.probabilities[row] > 0.5:
            blocked |= distance < limits.touching + _STANDING_GAP * PERSON_GAP and dot(offset + step, step) > 0
    return rate, blocked


@inline
def _cell_cost(field: DistanceField, at: complex, way: complex, to_wall: complex, lane: float) -> float:
    """The cost of a second here with nobody in view: the costmap's, and in a corridor that of being out of lane."""
    cell = locate(field, at)
    width, off_lane = field.cells[cell].width, _LANE
    if width > _NARROWEST_CORRIDOR and width < _WIDEST_CORRIDOR:
        off_lane = max((length(to_wall) if cross(way, to_wall) * lane > 0 else width - length(to_wall)) - _LANE, 0.0)
    return float(field.cost[cell] + abs(lane) * off_lane)
