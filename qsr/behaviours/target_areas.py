"""A behaviour model on the map: its occupancy grids, and each track's target area."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from passerby.core.arrays import Floats, Ints, owners, points
from passerby.dynamics import flow
from passerby.dynamics.flow import Samples
from passerby.qsr.behaviours.occupancy import OccupancyGrid, heading_grids, heading_sector, ring_grids, spread_over_grid
from passerby.qsr.behaviours.predictor import UNCLASSIFIED, BehaviourPredictor
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World


@dataclass(frozen=True, eq=False)
class BehaviourMaps:
    """The occupancy grids of a fitted model, and the target areas that `BehaviourModel` gives."""

    predictor: BehaviourPredictor
    world: World
    samples: Samples  # of the training tracks, if they were in this world
    members: Ints  # each training track's behaviour

    @cached_property
    def _grids(self) -> OccupancyGrid:
        centres = self.predictor.clusters.centres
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
            ends = Samples.of(tracks[classified].resample(flow.STEP, flow.SMOOTHING), 1)
            grids = map(spread_over_grid, *self.predictor.flow.futures(ends, seconds))
        else:
            grids = (replace(self._grids, values=self._grids.values[own]) for own in behaviours[classified])
        return [next(grids) if is_classified else None for is_classified in classified]
