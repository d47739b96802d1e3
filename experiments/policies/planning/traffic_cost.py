"""What the robot plans by, for the people who are expected but not seen."""

from functools import cached_property, lru_cache

import numpy as np
from scipy import ndimage

from passerby.core.arrays import Floats
from passerby.core.cells import CELL
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.clock import SLOT
from passerby.dynamics.traffic.grid import SIDE
from passerby.dynamics.traffic.model import TrafficModel
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.tracks.paths import UNIX_TIMES


class ExpectedTraffic:
    """A traffic model on the planner's floor, whose frame has the map's point `corner` as its origin.

    Times are on the clock of the model's data (s). Without a time, the traffic is the mean over all times.

    Attributes:
        usual: The walkers to expect in the robot's personal zone, where people usually walk.
    """

    def __init__(self, model: TrafficModel, floor: FloorMap, corner: complex) -> None:
        self._model, self._floor, self._corner = model, floor, corner
        self._within = model.grid.within(model.grid.centres, PERSONAL_SPACE)
        centres, density = model.density_grid()
        self._first = floor.origin + (0.5 + 0.5j) * CELL + (corner - complex(*centres[0, 0]))
        self.usual = float(np.average(self._nearby(None), weights=density.sum(axis=2)))
        self._relative, self._levels = lru_cache(maxsize=16)(self._relative_in), lru_cache(maxsize=1)(model.levels)

    def relative(self, time: float | None) -> Floats:
        """For each cell of the floor, the walkers to expect in the personal zone, as a multiple of `usual`."""
        return self._relative(self._slot(time))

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

    def _relative_in(self, time: float | None) -> Floats:
        relative = self._nearby(time) / self.usual
        first = np.reshape([self._first.imag, self._first.real], (2, 1, 1))
        indices = (np.indices(self._floor.cells.shape) * CELL + first) / SIDE
        return np.asarray(ndimage.map_coordinates(relative, indices.round(6), order=1, mode="nearest"))
