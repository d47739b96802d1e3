"""What the robot plans by, for the people who are expected but not seen: their cost, and the speed for corners."""

from functools import cached_property, lru_cache

import numpy as np
from scipy import ndimage

from passerby.core.arrays import Floats
from passerby.core.cells import CELL
from passerby.core.geometry import clamp
from passerby.dynamics.traffic.clock import SLOT
from passerby.dynamics.traffic.grid import SIDE
from passerby.dynamics.traffic.model import TrafficModel
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.sim.robot.scripted import PERSONAL_SPACE
from passerby.tracks.paths import UNIX_TIMES

# These numbers were chosen on hours 10 to 13 of ATC, and on generated buildings with seeds from 1000.
_INTRUSION = 40.0  # s of delay that an expected person-second of intrusion costs
# The limits on what a second among the usual traffic costs (s). So it makes way in a quiet building too, and still
# gets through a busy one.
_LEAST, _MOST = 0.9, 4.0
_DEAREST = 16.0  # s for a second anywhere; more would drive the robot into the walls


class ExpectedTraffic:
    """A traffic model on the planner's floor, whose frame has the map's point `corner` as its origin.

    Times are on the clock of the model's data (s). Without a time, the traffic is the mean over all times.

    Attributes:
        usual_cost: The seconds of delay that a second costs where people usually walk.
    """

    def __init__(self, model: TrafficModel, floor: FloorMap, corner: complex) -> None:
        self._model, self._floor, self._corner = model, floor, corner
        self._within = model.grid.within(model.grid.centres, PERSONAL_SPACE)
        centres, density = model.density_grid()
        self._first = floor.origin + (0.5 + 0.5j) * CELL + (corner - complex(*centres[0, 0]))
        self._usual = float(np.average(self._nearby(None), weights=density.sum(axis=2)))
        self.usual_cost = clamp(_INTRUSION * self._usual, _LEAST, _MOST)
        self._costs, self._levels = lru_cache(maxsize=16)(self._costs_in), lru_cache(maxsize=1)(model.levels)

    def costs(self, time: float | None) -> Floats:
        """What a second in each cell of the floor costs (s), for the walkers who are expected in the personal zone."""
        return self._costs(self._slot(time))

    def appearances(self, at: complex, time: float | None) -> float:
        """The walkers in a second who step out from behind a wall near this point."""
        cell = self._model.grid.cells(np.array([at + (self._corner - self._model.grid.origin)]))[0]
        level = self._levels(self._slot(time))[self._model.site.zones[cell]]
        return float(self._appearances[cell] * level) if cell >= 0 else 0.0

    def _slot(self, time: float | None) -> float | None:
        """The middle of the time's slot, or None if the model has another kind of clock."""
        if time is None or (time > UNIX_TIMES[0]) != bool(self._model.site.clock.timezone):
            return None
        return (time // SLOT + 0.5) * SLOT

    @cached_property
    def _appearances(self) -> Floats:
        return self._model.appearances(self._model.grid.on_map(self._model.grid.centres))

    def _nearby(self, time: float | None) -> Floats:
        density = self._model.density_grid(time)[1].sum(axis=2)
        return np.asarray(self._within @ density.ravel()).reshape(density.shape)

    def _costs_in(self, time: float | None) -> Floats:
        costs = self._nearby(time) * (self.usual_cost / self._usual)
        first = np.reshape([self._first.imag, self._first.real], (2, 1, 1))
        indices = (np.indices(self._floor.cells.shape) * CELL + first) / SIDE
        return np.asarray(ndimage.map_coordinates(costs, indices.round(6), order=1, mode="nearest").clip(0, _DEAREST))
