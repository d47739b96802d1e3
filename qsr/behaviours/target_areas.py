"""A behaviour model on the map: its occupancy grids, and each track's target area."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from passerby.core.arrays import Floats, Ints, Points, owners, points
from passerby.dynamics import flow
from passerby.dynamics.flow import Samples
from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.dynamics.forecasts.walks import NO_WALKS, Walks
from passerby.qsr.behaviours.occupancy import OccupancyGrid, heading_grids, heading_sector, ring_grids
from passerby.qsr.behaviours.predictor import UNCLASSIFIED, BehaviourPredictor
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World

_CELL = 0.1  # m
_PLACES = 200  # samples of the forecast that make one target area
_SPREAD = 0.4  # of their median distance from the best path, by which each is blurred
_LEAST_SPREAD = 0.15  # m; more than a cell, so that the outline is smooth
_BLUR_REACH = 4  # of the spread; beyond this, a sample adds nothing to a cell


@dataclass(frozen=True, eq=False)
class BehaviourMaps:
    """The occupancy grids of a fitted model, and the target areas that `BehaviourModel` gives."""

    predictor: BehaviourPredictor
    world: World
    samples: Samples  # of the training tracks, if they were in this world
    members: Ints  # each training track's behaviour
    walks: Walks = NO_WALKS  # the training tracks, if they were in this world

    @cached_property
    def forecaster(self) -> Forecaster:
        """What target areas and forecasts come from."""
        return Forecaster().fit_walks(self.walks, self.world)

    @cached_property
    def _grids(self) -> OccupancyGrid:
        centres = self.predictor.clusters.means
        if self.predictor.flow:
            return heading_grids(self.samples, self.members[self.samples.track], len(centres))
        return ring_grids(centres, self.predictor.graphlets, self.predictor.encoder, self.world, self.samples.at)

    def occupancy(self) -> OccupancyGrid:
        """For `BehaviourModel.occupancy`."""
        values = self._grids.values.sum(axis=1) if self.predictor.flow else self._grids.values
        return replace(self._grids, values=values / values.max(axis=(1, 2), keepdims=True).clip(1e-12))

    def likelihood(self, tracks: Tracks) -> Floats:
        """For `BehaviourModel.occupancy_likelihood`."""
        if self.predictor.flow:
            samples = Samples.of(tracks.resample(flow.STEP, flow.SMOOTHING)).moving()
            track, at, layer = samples.track, samples.at, [heading_sector(samples)]
        else:
            track, at, layer = owners(tracks.lengths), points(tracks.xy), []
        row, column, inside = self._grids.cells(at)
        sums = [np.bincount(track, values[*layer, row, column] * inside, len(tracks)) for values in self._grids.values]
        return np.asarray(np.transpose(sums) / np.bincount(track, minlength=len(tracks)).clip(1)[:, None])

    def targets(self, tracks: Tracks, behaviours: Ints, seconds: float) -> list[OccupancyGrid | None]:
        """For `BehaviourModel.target_areas`."""
        classified = behaviours != UNCLASSIFIED
        grids: Iterator[OccupancyGrid]
        if self.predictor.flow and classified.any():
            grids = map(self._target, points(self.forecaster.paths(tracks[classified], [seconds], _PLACES))[..., 0])
        else:
            grids = (replace(self._grids, values=self._grids.values[own]) for own in behaviours[classified])
        return [next(grids) if is_classified else None for is_classified in classified]

    def _target(self, forecast: Points) -> OccupancyGrid:
        """The chance of each cell, from the best place and the samples. The blur does not pass through walls."""
        best, places = forecast[0], forecast[1:]
        spread = max(_SPREAD * float(np.median(np.abs(places - best))), _LEAST_SPREAD)
        grid = _blurred(places, spread)
        values = grid.values * self.forecaster.in_sight(grid.centres, places, _BLUR_REACH * spread)
        return replace(grid, values=values / values.sum()) if values.any() else grid


def _blurred(places: Points, spread: float) -> OccupancyGrid:
    """The chance of each cell, given places where someone may be."""
    grid = OccupancyGrid.covering(places, _BLUR_REACH * spread, _CELL)
    left, _, bottom, _ = grid.extent
    across, along = (
        np.exp(-0.5 * ((start + (np.arange(size) + 0.5) * grid.cell - axis[:, None]) / spread) ** 2)
        for start, size, axis in zip((bottom, left), grid.values.shape, (places.imag, places.real), strict=True)
    )
    density = across.T @ along
    return OccupancyGrid(grid.origin, grid.cell, density / density.sum())
