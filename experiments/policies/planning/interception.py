"""Where to stand, to have the best chance of facing someone at a social distance in time."""

import math
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Points
from passerby.core.cells import CELL, SLIM, clear_line, locate
from passerby.core.eikonal import FAR
from passerby.core.geometry import clamp, dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.costmap import STRIDE, DistanceField
from passerby.experiments.policies.planning.drive import RobotLimits
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.giving_way import may_wait
from passerby.sim.envs.tasks.approach import AHEAD, FURTHEST, GRACE, NEAREST, WAIT

POSITION_TOLERANCE = 0.25  # m; the robot does not move for less
_AHEAD = math.cos(AHEAD)
# The next numbers were chosen by hand on generated floor plans.
_LEAST_GAIN = 0.01  # in probability; a smaller gain is not worth a test of the line of sight
_FOLLOWING = 1e-5  # per m from the middle of the social distance; with no chance, it still follows
_MIDDLE = 1.15  # m, half way between `NEAREST` and `FURTHEST`
_TRIED_EVERY = 0.5  # m of a walker's path between the meetings that are tried
_STILL_THERE = 3.0  # s for which someone who has stood for long is expected to stay
_TOO_NEAR = 0.3  # m beyond `NEAREST` at which the distance to a standing person is surely right
_BODY = 0.25  # m before the person's centre at which the line of sight ends


class InterceptionSettings(NamedTuple):
    """How the robot chooses the place at which it will meet a person. The defaults were tuned with `reactive`."""

    blur: float = 0.35  # m inside the social distance at which a meeting is sure, beside the forecast's own blur
    lateness: float = 1.24  # s late at which a meeting is hopeless
    lateness_per_error: float = 24.0  # and the further s for each m/s of the forecast's blur
    stopping: float = 0.84  # the chance that a walker stops for a robot that waits ahead
    turning: float = 1.1  # how many times longer a turn takes than at the top rate
    driving_penalty: float = 0.01  # the share of its chance that it gives up for each second less of driving
    hysteresis: float = 0.16  # and for keeping to the place that it had chosen


def best_interception(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    forecast: Forecast,
    stood: float,
    forward: complex,
    last: complex,
) -> tuple[complex, complex]:
    """The place, and where the person will likeliest be met from it.

    `field` is a rough one, and leads to where the robot could stop. If a path begins with the person standing, their
    walk ended `stood` seconds ago.
    """
    scratch = np.zeros((4, *field.metres.shape))
    meetings = np.full(scratch.shape[1:], forecast.paths[forecast.probabilities.argmax(), -1])
    return _best_interception(floor, field, limits, interception, forecast, stood, forward, last, scratch, meetings)


@kernel
def _best_interception(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    forecast: Forecast,
    stood: float,
    forward: complex,
    last: complex,
    scratch: Floats,
    meetings: Points,
) -> tuple[complex, complex]:
    total, own, likeliest, arrival = scratch[0], scratch[1], scratch[2], scratch[3]
    rows, columns = total.shape
    for row in range(rows):
        for column in range(columns):
            arrival[row, column] = _seconds_to(floor, field, limits, interception, row, column, forward)
    reach = int(FURTHEST / CELL / STRIDE) + 1
    for path in range(len(forecast.probabilities)):
        own[:] = 0.0
        probability, error_rate, walked = forecast.probabilities[path], forecast.error_rates[path], -stood
        lateness, tried = interception.lateness + interception.lateness_per_error * error_rate, complex(FAR)
        for moment in range(forecast.paths.shape[1]):
            seconds, person = moment * limits.step, forecast.paths[path, moment]
            walking = forecast.walking[path, moment]
            walked = seconds if walking else walked
            onward = min(moment + 1, forecast.paths.shape[1] - 1)
            heading = unit(forecast.paths[path, onward] - forecast.paths[path, max(onward - 1, 0)])
            if walking and length(person - tried) < _TRIED_EVERY:
                continue
            if not walking and moment and not forecast.walking[path, moment - 1]:
                continue
            # A walker stops only for a robot that has waited. One who has halted stays for a while.
            tried, due = person, seconds - WAIT if walking else max(walked + GRACE, _STILL_THERE)
            blur = interception.blur + error_rate * max(walked, 0.0)
            centre_row, centre_column = locate(floor, person)
            centre_row, centre_column = (centre_row - field.bottom) // STRIDE, (centre_column - field.left) // STRIDE
            for row in range(max(centre_row - reach, 0), min(centre_row + reach + 1, rows)):
                for column in range(max(centre_column - reach, 0), min(centre_column + reach + 1, columns)):
                    in_time = min(1 - (arrival[row, column] - due) / lateness, 1.0)
                    if in_time <= own[row, column] + _LEAST_GAIN:
                        continue
                    place = _place(floor, field, row, column)
                    chance = in_time * _nearness(place - person, heading, walking, blur)
                    chance *= interception.stopping if walking else 1.0
                    if chance > own[row, column] + _LEAST_GAIN and _in_sight(floor, place, person):
                        total[row, column] += probability * (chance - own[row, column])
                        own[row, column] = chance
                        if probability * chance > likeliest[row, column]:
                            likeliest[row, column], meetings[row, column] = probability * chance, person

    best, place, meeting = -math.inf, field.goal, meetings[0, 0]
    for row in range(rows):
        for column in range(columns):
            if arrival[row, column] < FAR:
                here = _place(floor, field, row, column)
                value = total[row, column] * (1 - interception.driving_penalty * arrival[row, column])
                value *= 1 + interception.hysteresis * max(1 - length(here - last), 0.0)
                value -= _FOLLOWING * abs(length(here - meetings[row, column]) - _MIDDLE)
                if value > best:
                    best, place, meeting = value, here, meetings[row, column]
    return place, meeting


@inline
def _place(floor: FloorMap, field: DistanceField, row: int, column: int) -> complex:
    place = floor.origin + complex(field.left + column * STRIDE + 0.5, field.bottom + row * STRIDE + 0.5) * CELL
    return place if dot(place - field.goal, place - field.goal) > POSITION_TOLERANCE**2 else field.goal


@inline
def _nearness(to_robot: complex, heading: complex, walking: bool, blur: float) -> float:
    """The chance of the right distance. A walker must also have the robot ahead."""
    distance = length(to_robot)
    if walking:
        return clamp((FURTHEST - distance) / blur, 0.0, 1.0) * (dot(to_robot, heading) >= _AHEAD * distance)
    return clamp(min(FURTHEST - distance, distance - NEAREST + blur - _TOO_NEAR) / blur, 0.0, 1.0)


@inline
def _seconds_to(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    row: int,
    column: int,
    forward: complex,
) -> float:
    """To turn, drive there and stop; or `FAR` where the robot must not wait, such as in a door.

    A chord stands in for the angle.
    """
    metres = field.metres[row, column]
    cell = floor.cells[field.bottom + row * STRIDE, field.left + column * STRIDE]
    if metres > 0.5 * FAR or not may_wait(cell, limits):
        return FAR
    offset = _place(floor, field, row, column) - field.goal
    if offset == 0:
        return 0.0
    turning = 0.0 if limits.holonomic else length(unit(offset) - forward) * interception.turning / limits.turn_rate
    return float(metres / limits.speed + limits.speed / limits.acceleration + turning)


@inline
def _in_sight(floor: FloorMap, place: complex, person: complex) -> bool:
    """The clearance knows furniture from walls no better than this, so it errs towards caution."""
    if floor.cells[locate(floor, place)].clearance > FURTHEST:
        return True
    end = person + unit(place - person) * _BODY - floor.origin
    rows, columns = floor.cells.shape
    inside = (end.real > 0) & (end.imag > 0) & (end.real < columns * CELL) & (end.imag < rows * CELL)
    return bool(inside and clear_line(floor.cells, place - floor.origin, end, SLIM))
