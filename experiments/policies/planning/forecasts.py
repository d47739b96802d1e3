"""Where people may go, as weighted paths, and the simplest forecast: straight on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Bools, Floats, Ints, Points
from passerby.core.cells import locate
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import WALKING, People

_OFF_WALLS = 0.3  # m from a person's centre, about a body's radius
_SUBSTEP = 0.2  # s at most; a walker cannot get through the room beside a wall in this time


class Forecast(NamedTuple):
    """A row for each path that somebody may take, and a column for each moment from now, a fixed time apart."""

    paths: Points
    walking: Bools
    probabilities: Floats  # of each row
    error_rates: Floats  # of each row: m/s at which the error of its positions grows

    @classmethod
    def empty(cls, probabilities: Floats, blur: float, moments: int) -> "Forecast":
        """A forecast with these probabilities and this error rate (m/s), whose paths are not filled in yet."""
        shape = len(probabilities), moments
        return cls(
            np.empty(shape, np.complex128), np.empty(shape, bool), probabilities, np.full(len(probabilities), blur)
        )

    @classmethod
    def joined(cls, parts: Sequence["Forecast"]) -> "Forecast":
        """One forecast with the rows of all the parts."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class MotionHypotheses(NamedTuple):
    """How someone may go on, a row for each way."""

    turns: Points  # their velocity is multiplied by this
    halts: Floats  # s after which they stop wherever they are
    probabilities: Floats
    blur: float
    slowest: float = WALKING  # m/s; someone slower is expected to stay where they are


def forecast_of(
    floor: FloorMap,
    hypotheses: MotionHypotheses,
    people: People,
    slots: Ints,
    now: float,
    step: float,
    moments: int,
) -> Forecast:
    """A path for each hypothesis if a person walks, and one if they stand. They slide along walls."""
    most = len(slots) * len(hypotheses.turns)
    paths, walking = np.empty((most, moments), np.complex128), np.empty((most, moments), bool)
    probabilities, error_rates = np.empty(most), np.empty(most)
    rows = _walk_on(floor, hypotheses, people, slots, now, step, paths, walking, probabilities, error_rates)
    return Forecast(paths[:rows], walking[:rows], probabilities[:rows], error_rates[:rows])


@kernel
def _walk_on(
    floor: FloorMap,
    hypotheses: MotionHypotheses,
    people: People,
    slots: Ints,
    now: float,
    step: float,
    paths: Points,
    walking: Bools,
    probabilities: Floats,
    error_rates: Floats,
) -> int:
    row = 0
    for slot in slots:
        person = people.slots[slot]
        speed = length(person.velocity)
        walks = speed >= hypotheses.slowest
        for n in range(len(hypotheses.turns) if walks else 1):
            point, velocity, clock = person.at, person.velocity * hypotheses.turns[n] * walks, 0.0
            for moment in range(paths.shape[1]):
                until = now - person.seen + moment * step
                while clock < until - 1e-6 and velocity != 0:
                    dt = min(until - clock, _SUBSTEP)
                    velocity = _slide(floor, point, velocity)
                    point, clock = point + velocity * dt, clock + dt
                    velocity *= dot(velocity, velocity) >= hypotheses.slowest**2 and clock < hypotheses.halts[n]
                paths[row, moment], walking[row, moment] = point, velocity != 0
            probabilities[row], error_rates[row] = (
                hypotheses.probabilities[n] if walks else 1.0,
                hypotheses.blur * walks,
            )
            row += 1
    return row


@inline
def _slide(floor: FloorMap, at: complex, velocity: complex) -> complex:
    cell = floor.cells[locate(floor, at)]
    if cell.clearance > _OFF_WALLS:
        return velocity
    normal = unit(cell.to_wall)
    return velocity - normal * max(dot(velocity, normal), 0.0)
