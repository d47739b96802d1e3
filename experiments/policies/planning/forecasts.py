"""Where people may go, as weighted paths: straight on, or along the best way to a place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Bools, Floats, Ints, Points
from passerby.core.cells import locate
from passerby.core.eikonal import WAY_SCALE
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.floor_map import FloorMap

WALKING = 0.3  # m/s; a slower person stands
_OFF_WALLS = 0.3  # m from a person's centre, about a body's radius
_SUBSTEP = 0.1  # s; a walker crosses about one cell in this time
_ARRIVED = 0.3  # m from a landmark, about a body's radius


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
    goals: Ints  # then they turn onto the best way to this goal, and stay there; or with -1, keep their velocity
    halts: Floats  # s after which they stop wherever they are
    probabilities: Floats
    blur: float
    inertia: float = 1.0  # s in which they turn onto a way

    def forecast(
        self,
        floor: FloorMap,
        ways: NDArray[np.int8],
        at: complex,
        velocity: complex,
        age: float,
        step: float,
        moments: int,
    ) -> Forecast:
        """The paths of someone who had this position and velocity `age` seconds ago. They slide along walls.

        `ways` is the result of `ways_to_landmarks`, and is read only by the rows that have a goal.
        """
        forecast = Forecast.empty(self.probabilities, self.blur, moments)
        _walk_on(floor, ways, self, at, velocity, age, step, forecast)
        return forecast


@kernel
def _walk_on(
    floor: FloorMap,
    ways: NDArray[np.int8],
    hypotheses: MotionHypotheses,
    at: complex,
    seen: complex,
    age: float,
    step: float,
    forecast: Forecast,
) -> None:
    for row in range(len(hypotheses.goals)):
        point, velocity, goal, clock = at, seen * hypotheses.turns[row], hypotheses.goals[row], 0.0
        speed = length(velocity)
        for moment in range(forecast.paths.shape[1]):
            while clock < age + moment * step - 0.5 * _SUBSTEP and velocity != 0:
                if goal >= 0:
                    velocity += (_way_to(floor, ways, goal, point) * speed - velocity) * min(
                        _SUBSTEP / hypotheses.inertia, 1.0
                    )
                velocity = _slide(floor, point, velocity)
                point, clock = point + velocity * _SUBSTEP, clock + _SUBSTEP
                there = length(floor.landmarks[goal] - point) < _ARRIVED if goal >= 0 else length(velocity) < WALKING
                velocity *= not there and clock < hypotheses.halts[row]
            forecast.paths[row, moment], forecast.walking[row, moment] = point, velocity != 0


@inline
def _way_to(floor: FloorMap, ways: NDArray[np.int8], landmark: int, at: complex) -> complex:
    row, column = locate(floor, at)
    return complex(ways[landmark, row, column, 0], ways[landmark, row, column, 1]) * (1 / WAY_SCALE)


@inline
def _slide(floor: FloorMap, at: complex, velocity: complex) -> complex:
    cell = floor.cells[locate(floor, at)]
    if cell.clearance > _OFF_WALLS:
        return velocity
    normal = unit(cell.to_wall)
    return velocity - normal * max(dot(velocity, normal), 0.0)
