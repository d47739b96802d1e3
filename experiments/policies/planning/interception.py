"""Where to stand, to have the best chance of facing someone at a social distance in time."""

import math
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats
from passerby.core.cells import CELL, SLIM, clear_line, locate
from passerby.core.eikonal import FAR
from passerby.core.geometry import clamp, dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.costmap import Field
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.rollouts import Drive
from passerby.sim.envs.tasks import FACING, FURTHEST, GRACE, NEAREST

THERE = 0.25  # m; the robot does not move for less
_STRIDE = 2  # cells between the places that are tried


class Preferences(NamedTuple):
    """How to choose among places."""

    blur: float = 0.37  # m inside the social distance at which a meeting is sure, beside the forecast's own blur
    hope: float = 1.0  # s late at which a meeting is hopeless
    doubt: float = 25.0  # and the further s for each m/s of the forecast's blur
    turning: float = 1.1  # how many times longer a turn takes than at the top rate
    haste: float = 0.005  # the share of its chance that it gives up for each second less of driving
    loyalty: float = 0.1  # and for keeping to the place that it had chosen


def best_stand(
    field: Field,
    drive: Drive,
    preferences: Preferences,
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
    meetings = np.full(scratch.shape[1:], forecast.paths[forecast.chances.argmax(), -1])
    return _best_stand(field, drive, preferences, forecast, stood, forward, last, scratch, meetings)


@kernel
def _best_stand(
    field: Field,
    drive: Drive,
    preferences: Preferences,
    forecast: Forecast,
    stood: float,
    forward: complex,
    last: complex,
    scratch: Floats,
    meetings: np.ndarray,
) -> tuple[complex, complex]:
    total, own, likeliest = scratch[0], scratch[1], scratch[2]
    reach = int(FURTHEST / CELL / _STRIDE) + 1
    for path in range(len(forecast.chances)):
        own[:] = 0.0
        deadline, hope = GRACE - stood, preferences.hope + preferences.doubt * forecast.blurs[path]
        for moment in range(forecast.paths.shape[1]):
            seconds, person, walking = moment * drive.step, forecast.paths[path, moment], forecast.walking[path, moment]
            deadline = seconds + GRACE if walking else deadline
            if seconds > deadline:
                continue
            centre_row, centre_column = locate(field, person)
            blur = preferences.blur + forecast.blurs[path] * min(seconds, deadline - GRACE + stood)
            for row in range(max(centre_row // _STRIDE - reach, 0), min(centre_row // _STRIDE + reach + 1, len(own))):
                first = max(centre_column // _STRIDE - reach, 0)
                for column in range(first, min(centre_column // _STRIDE + reach + 1, own.shape[1])):
                    place = _place(field, row, column)
                    near = _nearness(length(person - place), walking, blur)
                    if near <= own[row, column] or not _has_room(field, drive, row, column):
                        continue
                    late = _seconds_to(field, drive, preferences, row, column, forward, person) - seconds
                    chance = near * min(1 - late / hope, 1.0)
                    if chance > own[row, column] + 0.01 and _in_sight(field, place, person):
                        total[row, column] += forecast.chances[path] * (chance - own[row, column])
                        own[row, column] = chance
                        if forecast.chances[path] * chance > likeliest[row, column]:
                            likeliest[row, column], meetings[row, column] = forecast.chances[path] * chance, person

    best, place, meeting = -math.inf, field.goal, meetings[0, 0]
    for row in range(len(total)):
        for column in range(total.shape[1]):
            if _has_room(field, drive, row, column):
                here, metres = _place(field, row, column), field.metres[row * _STRIDE, column * _STRIDE]
                value = total[row, column] * (1 - preferences.haste * metres / drive.speed)
                value *= 1 + preferences.loyalty * max(1 - length(here - last), 0.0)
                value -= 1e-5 * abs(length(here - meetings[row, column]) - 1.15)  # with no chance, it still follows
                if value > best:
                    best, place, meeting = value, here, meetings[row, column]
    return place, meeting


@inline
def _place(field: Field, row: int, column: int) -> complex:
    place = field.origin + complex(column * _STRIDE + 0.5, row * _STRIDE + 0.5) * CELL
    return place if dot(place - field.goal, place - field.goal) > THERE**2 else field.goal


@inline
def _has_room(field: Field, drive: Drive, row: int, column: int) -> bool:
    cell = row * _STRIDE, column * _STRIDE
    return bool(field.metres[cell] < 0.5 * FAR and field.cells[cell].clearance > drive.radius + 0.04)


@inline
def _nearness(distance: float, walking: bool, blur: float) -> float:
    """The chance of the right distance. A walker who comes too near has passed through it."""
    return clamp(min(FURTHEST - distance, 9.0 if walking else distance - NEAREST + blur - 0.3) / blur, 0.0, 1.0)


@inline
def _seconds_to(
    field: Field, drive: Drive, preferences: Preferences, row: int, column: int, forward: complex, person: complex
) -> float:
    """To turn, drive there, stop, and turn to the person. A chord stands in for each angle."""
    place, metres = _place(field, row, column), field.metres[row * _STRIDE, column * _STRIDE]
    course = forward if place == field.goal else unit(place - field.goal)
    turns = length(course - forward) + max(length(unit(person - place) - course) - FACING, 0.0)
    driving = (place != field.goal) * (metres / drive.speed + drive.speed / drive.acceleration)
    return float(driving + turns * preferences.turning / drive.turn_rate)


@inline
def _in_sight(field: Field, place: complex, person: complex) -> bool:
    """The clearance knows furniture from walls no better than this, so it errs towards caution."""
    end = person + unit(place - person) * 0.25 - field.origin
    rows, columns = field.cells.shape
    inside = (end.real > 0) & (end.imag > 0) & (end.real < columns * CELL) & (end.imag < rows * CELL)
    return bool(inside and clear_line(field.cells, place - field.origin, end, SLIM))
