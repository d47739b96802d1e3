"""The local planner: try each manoeuvre for a few seconds against a forecast, and begin the cheapest."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from passerby.core.cells import locate
from passerby.core.geometry import clamp, cross, direction, dot, length, unit
from passerby.core.jit import Record, Records, inline, kernel
from passerby.experiments.policies.planning.costmap import Field, survey
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.sim.robot.kinematics import PERSONAL_SPACE

_WALL_GAP = 0.09  # m that it leaves to a wall where it can
_CORRIDOR = 3.7  # m; a wider space has no lanes
_NEAR_MISS = 0.35  # m between surfaces
PERSON_GAP = 0.18  # m between surfaces that it never closes; the tracker can be wrong by nearly as much


class Manoeuvre(Record):
    """Veer off the best way for a while at some speed, and then go on or stand. Speeds are shares of the top speed."""

    veer: complex
    seconds: float
    speed: float
    then: float


class Drive(NamedTuple):
    """The robot's limits, and the time between a forecast's moments."""

    speed: float
    acceleration: float
    turn_rate: float
    radius: float
    touching: float  # m between its centre and a person's
    step: float


class Costs(NamedTuple):
    """In seconds of delay."""

    intrusion: float = 10.0  # for a second with a walker in the personal zone
    near_miss: float = 4.0  # for a second of touching one
    margin: float = 0.05  # m added to the zone
    blur: float = 0.1  # m over which its edge is softened, beside the forecast's own blur
    discount: float = 0.1  # per second ahead
    lane: float = 0.0  # for a second in a corridor and a metre further right; if negative, further left
    change: float = 0.05  # for veering otherwise than at the last decision


def _manoeuvres() -> Records:
    veers = [side * angle for angle in (0.3, 0.7, 1.25, 1.9, 2.7) for side in (1, -1)]
    rows = [(1, 0, 1, 1), *((1, seconds, speed, 1) for seconds, speed in product((0.8, 2, 4, 99), (0, 0.5)))]
    rows += [(1, seconds, 1, 0) for seconds in (1.2, 2.4)]
    rows += [(np.exp(1j * veer), seconds, 1, 1) for veer, seconds in product(veers, (0.8, 2, 3.6, 99))]
    rows += [(np.exp(1j * veer), seconds, 1, 0) for veer, seconds in product(veers[2:], (1.2, 2.4, 4))]
    return np.array(rows, dtype=Manoeuvre.array(0).dtype)


MANOEUVRES = _manoeuvres()


@kernel
def plan(
    field: Field,
    drive: Drive,
    costs: Costs,
    forecast: Forecast,
    manoeuvres: Records,
    last: int,
    at: complex,
    forward: complex,
    speed: float,
    within: float,
) -> tuple[int, complex, float]:
    """The cheapest manoeuvre for getting `within` so far of the goal, and its first direction and speed."""
    best, least = last, math.inf
    for tried in range(-1, len(manoeuvres)):
        number = last if tried < 0 else tried  # the last one first, as it likely sets a tight bound
        change = costs.change * (manoeuvres[number].veer != manoeuvres[last].veer)
        cost = _roll_out(field, drive, costs, forecast, manoeuvres[number], at, forward, speed, within, least - change)
        if cost + change < least:
            best, least = number, cost + change
    _, way, to_wall = survey(field, at)
    return best, *_steer(drive, manoeuvres[best], 0.0, way, to_wall)


@inline
def _steer(drive: Drive, manoeuvre: Manoeuvre, seconds: float, way: complex, to_wall: complex) -> tuple[complex, float]:
    """The direction, which slides along a wall instead of meeting it, and the share of the top speed."""
    veering = seconds < manoeuvre.seconds - 1e-6
    aim, clearance = way * manoeuvre.veer if veering else way, length(to_wall)
    normal, allowed = to_wall * (1 / clearance), clamp((clearance - drive.radius - _WALL_GAP) * 2.5, -0.3, 1.0)
    if dot(aim, normal) > allowed:
        aim = normal * complex(allowed, math.copysign(math.sqrt(1 - allowed * allowed), cross(normal, aim)))
    return aim, manoeuvre.speed if veering else manoeuvre.then


@inline
def _roll_out(
    field: Field,
    drive: Drive,
    costs: Costs,
    forecast: Forecast,
    manoeuvre: Manoeuvre,
    at: complex,
    forward: complex,
    speed: float,
    within: float,
    bound: float,
) -> float:
    """The seconds to the goal, and what it costs on the way. It gives up once that is past `bound`."""
    dt, cost, weight = drive.step, 0.0, drive.step
    most_turn, most_change = direction(0.8 * drive.turn_rate * dt), drive.acceleration * dt
    metres, way, to_wall = survey(field, at)
    for moment in range(1, forecast.paths.shape[1]):
        aim, share = _steer(drive, manoeuvre, (moment - 1) * dt, way, to_wall)
        before = forward
        if dot(forward, aim) >= most_turn.real:
            forward = aim
        else:
            forward *= most_turn if cross(forward, aim) > 0 else most_turn.conjugate()
        change = clamp(share * drive.speed * max(dot(forward, aim), 0.0) ** 3 - speed, -most_change, most_change)
        step = (before + forward) * (0.5 * (speed + 0.5 * change) * dt)
        rate, blocked = _meet(drive, costs, forecast, moment, at + step, step)
        if blocked or (dot(step, to_wall) > 0 and length(to_wall) - dot(step, unit(to_wall)) < drive.radius):
            speed, cost = 0.0, cost + 0.5 * speed
        else:
            speed, at = speed + change, at + step
            metres, way, to_wall = survey(field, at)
        weight *= 1 - costs.discount * dt
        cost += dt + rate * weight + _toll(field, at, way, to_wall, costs.lane) * dt
        if metres < within or cost + 0.9 * (metres - within) / drive.speed > bound:
            return cost + (metres - within) / drive.speed
    ready = 0.5 * (1 - dot(forward, way)) * math.pi / drive.turn_rate + 0.5 * (drive.speed - speed) / drive.acceleration
    return cost + (metres - within) / drive.speed + ready


@inline
def _meet(
    drive: Drive, costs: Costs, forecast: Forecast, moment: int, at: complex, step: complex
) -> tuple[float, bool]:
    """The cost per second of being here at this moment, and whether someone who stands blocks the step here."""
    rate, blocked, zone = 0.0, False, PERSONAL_SPACE + costs.margin
    for row in range(len(forecast.chances)):
        offset, blur = forecast.paths[row, moment] - at, costs.blur + forecast.blurs[row] * moment * drive.step
        if dot(offset, offset) > (zone + blur) ** 2:
            continue
        distance = length(offset)
        if forecast.walking[row, moment]:
            inside = min((zone + blur - distance) / (2 * blur), 1.0)
            close = clamp(1 - (distance - drive.touching) / _NEAR_MISS, 0.0, 1.5)
            rate += forecast.chances[row] * (costs.intrusion * inside + costs.near_miss * close)
        elif forecast.chances[row] > 0.5:
            blocked |= distance < drive.touching + 1.2 * PERSON_GAP and dot(offset + step, step) > 0
    return rate, blocked


@inline
def _toll(field: Field, at: complex, way: complex, to_wall: complex, lane: float) -> float:
    """What a second here costs with nobody in view: the chart's toll, and in a corridor that for the lane."""
    cell = locate(field, at)
    width, off_lane = field.cells[cell].width, 0.4
    if width > 1.4 and width < _CORRIDOR:
        off_lane = max((length(to_wall) if cross(way, to_wall) * lane > 0 else width - length(to_wall)) - 0.4, 0.0)
    return float(field.toll[cell] + abs(lane) * off_lane)
