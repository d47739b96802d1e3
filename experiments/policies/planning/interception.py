"""Where to stand, to have the best chance of facing someone at a social distance in time."""

import math
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats
from passerby.core.cells import CELL, SLIM, clear_line, locate
from passerby.core.eikonal import FAR
from passerby.core.geometry import clamp, dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.costmap import DistanceField
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.rollouts import RobotLimits
from passerby.sim.envs.tasks.approach import FACING, FURTHEST, GRACE, NEAREST

POSITION_TOLERANCE = 0.25  # m; the robot does not move for less
_STRIDE = 2  # cells between the places that are tried
# The next numbers were chosen by hand on generated floor plans.
_LEAST_GAIN = 0.01  # in probability; a smaller gain is not worth a test of the line of sight
_FOLLOWING = 1e-5  # per m from the middle of the social distance; it only breaks ties
_MIDDLE = 1.15  # m, half way between `NEAREST` and `FURTHEST`
_WALL_GAP = 0.04  # m from the robot's edge to a wall where it waits
_TOO_NEAR = 0.3  # m beyond `NEAREST` at which the distance to a standing person is surely right
_BODY = 0.25  # m before the person's centre at which the line of sight ends


class InterceptionSettings(NamedTuple):
    """How the robot chooses the place at which it will meet a person."""

    blur: float = 0.37  # m inside the social distance at which a meeting is sure, beside the forecast's own blur
    lateness: float = 1.0  # s late at which a meeting is hopeless
    lateness_per_error: float = 25.0  # and the further s for each m/s of the forecast's blur
    turning: float = 1.1  # how many times longer a turn takes than at the top rate
    driving_penalty: float = 0.005  # the share of its chance that it gives up for each second less of driving
    hysteresis: float = 0.1  # and for keeping to the place that it had chosen


def best_interception(
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    forecast: Forecast,
    stood: float,
    forward: complex,
    last: complex,
) -> tuple[complex, complex]:
    """The place, and where the person will likeliest be met from it.

    `field` leads to where the robot could stop. If a path begins with the person standing, their walk ended
    `stood` seconds ago.
    """
    scratch = np.zeros((3, *field.metres[::_STRIDE, ::_STRIDE].shape))
    meetings = np.full(scratch.shape[1:], forecast.paths[forecast.probabilities.argmax(), -1])
    return _best_interception(field, limits, interception, forecast, stood, forward, last, scratch, meetings)


@kernel
def _best_interception(
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    forecast: Forecast,
    stood: float,
    forward: complex,
    last: complex,
    scratch: Floats,
    meetings: np.ndarray,
) -> tuple[complex, complex]:
    total, own, likeliest = scratch[0], scratch[1], scratch[2]
    reach = int(FURTHEST / CELL / _STRIDE) + 1
    for path in range(len(forecast.probabilities)):
        own[:] = 0.0
        deadline, lateness = (
            GRACE - stood,
            interception.lateness + interception.lateness_per_error * forecast.error_rates[path],
        )
        for moment in range(forecast.paths.shape[1]):
            seconds, person, walking = (
                moment * limits.step,
                forecast.paths[path, moment],
                forecast.walking[path, moment],
            )
            deadline = seconds + GRACE if walking else deadline
            if seconds > deadline:
                continue
            centre_row, centre_column = locate(field, person)
            blur = interception.blur + forecast.error_rates[path] * min(seconds, deadline - GRACE + stood)
            for row in range(max(centre_row // _STRIDE - reach, 0), min(centre_row // _STRIDE + reach + 1, len(own))):
                first = max(centre_column // _STRIDE - reach, 0)
                for column in range(first, min(centre_column // _STRIDE + reach + 1, own.shape[1])):
                    place = _place(field, row, column)
                    near = _nearness(length(person - place), walking, blur)
                    if near <= own[row, column] or not _has_room(field, limits, row, column):
                        continue
                    late = _seconds_to(field, limits, interception, row, column, forward, person) - seconds
                    chance = near * min(1 - late / lateness, 1.0)
                    if chance > own[row, column] + _LEAST_GAIN and _in_sight(field, place, person):
                        total[row, column] += forecast.probabilities[path] * (chance - own[row, column])
                        own[row, column] = chance
                        if forecast.probabilities[path] * chance > likeliest[row, column]:
                            likeliest[row, column], meetings[row, column] = (
                                forecast.probabilities[path] * chance,
                                person,
                            )

    best, place, meeting = -math.inf, field.goal, meetings[0, 0]
    for row in range(len(total)):
        for column in range(total.shape[1]):
            if _has_room(field, limits, row, column):
                here, metres = _place(field, row, column), field.metres[row * _STRIDE, column * _STRIDE]
                value = total[row, column] * (1 - interception.driving_penalty * metres / limits.speed)
                value *= 1 + interception.hysteresis * max(1 - length(here - last), 0.0)
                value -= _FOLLOWING * abs(
                    length(here - meetings[row, column]) - _MIDDLE
                )  # with no chance, it still follows
                if value > best:
                    best, place, meeting = value, here, meetings[row, column]
    return place, meeting


@inline
def _place(field: DistanceField, row: int, column: int) -> complex:
    place = field.origin + complex(column * _STRIDE + 0.5, row * _STRIDE + 0.5) * CELL
    return place if dot(place - field.goal, place - field.goal) > POSITION_TOLERANCE**2 else field.goal


@inline
def _has_room(field: DistanceField, limits: RobotLimits, row: int, column: int) -> bool:
    cell = row * _STRIDE, column * _STRIDE
    return bool(field.metres[cell] < 0.5 * FAR and field.cells[cell].clearance > limits.radius + _WALL_GAP)


@inline
def _nearness(distance: float, walking: bool, blur: float) -> float:
    """The chance of the right distance. A walker who comes too near has passed through it."""
    return clamp(
        min(FURTHEST - distance, math.inf if walking else distance - NEAREST + blur - _TOO_NEAR) / blur, 0.0, 1.0
    )


@inline
def _seconds_to(
    field: DistanceField,
    limits: RobotLimits,
    interception: InterceptionSettings,
    row: int,
    column: int,
    forward: complex,
    person: complex,
) -> float:
    """To turn, drive there, stop, and turn to the person. A chord stands in for each angle."""
    place, metres = _place(field, row, column), field.metres[row * _STRIDE, column * _STRIDE]
    course = forward if place == field.goal else unit(place - field.goal)
    turns = length(course - forward) + max(length(unit(person - place) - course) - FACING, 0.0)
    driving = (place != field.goal) * (metres / limits.speed + limits.speed / limits.acceleration)
    return float(driving + turns * interception.turning / limits.turn_rate)


@inline
def _in_sight(field: DistanceField, place: complex, person: complex) -> bool:
    """The clearance knows furniture from walls no better than this, so it errs towards caution."""
    end = person + unit(place - person) * _BODY - field.origin
    rows, columns = field.cells.shape
    inside = (end.real > 0) & (end.imag > 0) & (end.real < columns * CELL) & (end.imag < rows * CELL)
    return bool(inside and clear_line(field.cells, place - field.origin, end, SLIM))
