"""Bend the way round people who stand beside it. The local planner looks too little ahead to get past a group."""

import math

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.cells import CELL, locate
from passerby.core.eikonal import FAR, march_from, point_the_way
from passerby.core.geometry import length, unit
from passerby.core.jit import kernel
from passerby.experiments.policies.planning.costmap import Costmap, DistanceField, obstruct, query_field
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import People
from passerby.experiments.policies.planning.rollouts import CostWeights, standing_cost

_RIM = 2  # cells round a window that are never reached, as `point_the_way` needs
_INSIDE = slice(_RIM + 1, -_RIM - 1)
_ZONE = 2.0  # m; further than the cost of someone who stands ever reaches
# The next numbers were chosen by hand on the training hours of ATC.
_LINGERING = 0.5  # m/s; someone slower is planned round, though they may shuffle about
_EVERY = 1.0  # s between plans
_BEYOND = 1.5  # m past the local planner's reach at which people count, and again to the edge of the window


class Skirting:
    """For a robot whose local planner looks `reach` m ahead, and whose centre should keep `berth` m from theirs."""

    def __init__(self, floor: FloorMap, people: People, reach: float, berth: float) -> None:
        self._floor, self._people, self._reach, self._berth = floor, people.slots, reach + _BEYOND, berth
        self._whole: DistanceField | None = None
        self._planned_at = -math.inf

    def field(
        self, whole: DistanceField, costmap: Costmap, costs: CostWeights, at: complex, now: float
    ) -> DistanceField:
        """The field to follow, in place of one that covers the whole floor. Any other field is left as it is."""
        if whole is not self._whole or now >= self._planned_at + _EVERY:
            self._whole, self._field, self._planned_at = whole, whole, now
            if costs.standing and whole.metres.shape == self._floor.cells.shape and len(people := self._lingering()):
                in_the_way = _passes_near(self._floor, whole, costs, people, at, self._reach)
                self._field = self._around(people, whole, costmap, costs, at) if in_the_way else whole
        return self._field

    def _lingering(self) -> Points:
        known = self._people[self._people["present"]]
        return np.asarray(known["at"][known["timed"] & (np.abs(known["velocity"]) < _LINGERING)])

    def _around(
        self, people: Points, whole: DistanceField, costmap: Costmap, costs: CostWeights, at: complex
    ) -> DistanceField:
        """Plan again in a window round the robot: to the goal if that is inside, or else to the window's far edge."""
        (row, column), span = locate(self._floor, at), round((self._reach + _BEYOND) / CELL)
        bottom, left = max(row - span, 0), max(column - span, 0)
        window, here = (slice(bottom, row + span + 1), slice(left, column + span + 1)), (row - bottom, column - left)
        metres, slowness = whole.metres[window].copy(), costmap.slowness[window].copy()
        people = people - self._floor.origin - complex(left + 0.5, bottom + 0.5) * CELL
        for person in people:
            obstruct(slowness, person / CELL, self._berth / CELL)
        onward = 0.0 if (metres[_INSIDE, _INSIDE] == 0).any() else float(metres[here])
        queue = np.zeros((2, metres.size), np.int64)
        _march_again(metres.ravel(), slowness.ravel(), metres.shape[1], onward, costs, people, queue)
        if metres[here] > 0.5 * FAR:  # the way to the goal leaves the window
            return whole
        point_the_way(ways := np.zeros((*metres.shape, 2), np.int8), metres)
        return DistanceField(bottom, left, whole.goal, metres, ways)


@kernel
def _passes_near(
    floor: FloorMap, field: DistanceField, costs: CostWeights, people: Points, at: complex, reach: float
) -> bool:
    """Whether any of these people would cost something within the next `reach` metres of the best way."""
    for _ in range(int(min(reach, length(field.goal - at)) / (2 * CELL)) + 1):
        for person in people:
            if standing_cost(costs, length(person - at)) > 0:
                return True
        at += unit(query_field(floor, field, at)[1]) * (2 * CELL)
    return False


@kernel
def _march_again(
    metres: NDArray[np.float32],
    slowness: Floats,
    columns: int,
    onward: float,
    costs: CostWeights,
    people: Points,
    queue: Ints,
) -> None:
    """On flattened grids. The goal keeps its distance, as does the edge where that is below `onward`."""
    rows, sources = len(metres) // columns, 0
    for row in range(rows):
        for column in range(columns):
            cell, depth = row * columns + column, min(row, column, rows - 1 - row, columns - 1 - column)
            if (depth == _RIM and metres[cell] < onward) or (depth > _RIM and metres[cell] == 0):
                queue[0, sources] = cell
                sources += 1
            else:
                metres[cell] = FAR
            if depth <= _RIM:
                slowness[cell] = FAR
    for person in people:
        low, high = (person - complex(_ZONE, _ZONE)) * (1 / CELL), (person + complex(_ZONE, _ZONE)) * (1 / CELL)
        for row in range(max(int(low.imag), 0), min(int(high.imag), rows)):
            for column in range(max(int(low.real), 0), min(int(high.real), columns)):
                slowness[row * columns + column] += standing_cost(costs, length(complex(column, row) * CELL - person))
    march_from(metres, slowness, columns, sources, queue)
