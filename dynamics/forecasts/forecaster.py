"""The forecaster: people go on as those did who were in the same place and moved in the same way."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import Bools, Floats, Points, points
from passerby.core.errors import InputError
from passerby.dynamics import flow
from passerby.dynamics.forecasts.analogues import Analogues
from passerby.dynamics.forecasts.ensemble import Walkers, Workspace, forecast
from passerby.dynamics.forecasts.obstacles import Obstacles, mark_visible
from passerby.dynamics.forecasts.protocol import MAX_POINTS, MAX_SECONDS
from passerby.dynamics.forecasts.settings import ForecasterSettings
from passerby.dynamics.forecasts.walks import NO_WALKS, TREND, VELOCITY, Walks, last_motion
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World

_BLOCK = 2048  # people whose analogues are held in memory at once


class Forecaster:
    """The built-in `Predictor`, which learns from whole tracks and from fragments alike.

    Before `fit`, and wherever it has seen nobody, it forecasts a constant velocity that slides along walls.

    Args:
        world: the place, until `fit` is given a dataset. By default it has no walls and no landmarks.
        seed: the seed of the samples. The default is 0. The best path does not depend on it.
        settings: replaces the tuned numbers.
    """

    def __init__(
        self, world: World | None = None, *, seed: int = 0, settings: ForecasterSettings | None = None
    ) -> None:
        self.seed, self._settings = seed, settings or ForecasterSettings()
        self.fit_walks(NO_WALKS, world or World())

    def fit(self, data: Dataset | pd.DataFrame | Tracks) -> Self:
        """Learn from tracks, in place of any earlier ones. Those that move less than 1 m are left out.

        Args:
            data: a dataset, whose walls and landmarks are then used; or a `track,t,x,y` table, or `Tracks`.

        Returns:
            This forecaster.
        """
        tracks = as_paths(data, Tracks)
        tracks = tracks[tracks.moves()]
        world = data.world if isinstance(data, Dataset) else self.world
        return self.fit_walks(Walks.of(tracks[tracks.chronological()]), world)

    def fit_walks(self, walks: Walks, world: World) -> Self:
        """Learn from tracks that are already resampled, as a behaviour model keeps them.

        Args:
            walks: the positions, twice a second.
            world: the place.

        Returns:
            This forecaster.
        """
        known = np.append(walks.at[:1], points(shapely.get_coordinates([*world.walls, *world.furniture]))[:1])
        self.world, self._walks, self._origin = world, walks, complex(known[0]) if len(known) else 0j
        # Rounded to a micrometre, so that ties between analogues do not depend on where the origin was.
        self._analogues = Analogues(walks._replace(at=(walks.at - self._origin).round(6)), self._settings)
        self._obstacles = Obstacles.of(world, self._origin)
        self._landmarks = points(world.landmarks[["x", "y"]].to_numpy())
        vars(self).pop("_flow", None)
        return self

    def with_map(self, world: World) -> Self:
        """Use a map of the same place, such as one that was made after the training tracks.

        Args:
            world: its walls and furniture replace the forecaster's, if it has any.

        Returns:
            This forecaster, or a copy.
        """
        if not (world.walls or world.furniture):
            return self
        mapped = copy.copy(self)
        mapped.world = replace(self.world, walls=world.walls, furniture=world.furniture)
        mapped._obstacles = Obstacles.of(world, self._origin)
        return mapped

    def in_sight(self, targets: Points, places: Points, reach: float) -> Bools:
        """Find the targets that no wall or furniture separates from some nearby place.

        Args:
            targets: points as x + iy, in metres, in an array of any shape.
            places: points as x + iy, in metres.
            reach: the metres within which a place counts as nearby.

        Returns:
            A mask with the shape of `targets`. Without a map, it is true everywhere.
        """
        visible = np.ones(targets.size, dtype=bool)
        if self._obstacles.rows:
            mark_visible(self._obstacles, targets.ravel() - self._origin, places - self._origin, reach, visible)
        return visible.reshape(targets.shape)

    def paths(self, tracks: Tracks, times: Any, samples: int = 0) -> Floats:
        """Forecast where each person will be. The line through a path's positions crosses no wall.

        Args:
            tracks: what was seen of each person. Only the last 2 seconds count.
            times: rising seconds after each track's last pose, from 0 to 120.
            samples: the number of paths to draw from the forecast distribution. The default is none.

        Returns:
            Positions in metres, as `[track, path, time, xy]`. Path 0 is the single best one, and the samples follow.
        """
        times = np.array(times, dtype=np.float64)
        rising = times.ndim == 1 and len(times) and (times[1:] > times[:-1]).all()
        if not (rising and times[0] >= 0 and times[-1] <= MAX_SECONDS):
            raise InputError(f"the times of a forecast must be rising seconds, from 0 to {MAX_SECONDS:g}")
        if samples < 0:
            raise InputError(f"the number of samples must be 0 or more, not {samples}")
        if (size := len(tracks) * (1 + samples) * len(times)) > MAX_POINTS:
            raise InputError(f"{size:,} positions are past the limit of {MAX_POINTS:,}; ask for fewer samples or steps")
        paths, work = np.empty((len(tracks), 1 + samples, len(times)), np.complex128), Workspace.lasting(times[-1])
        at, motion = last_motion(tracks)
        at, library = (at - self._origin).round(6), self._analogues.library
        for start in range(0, len(tracks), _BLOCK):
            block = slice(start, start + _BLOCK)
            people = Walkers(at[block], motion[block], *self._analogues.nearest(at[block], motion[block]))
            forecast(library, self._obstacles, self._settings, people, times, self.seed, work, paths[block])
        paths += self._origin
        return paths[..., None].view(np.float64)

    def destinations(self, tracks: Tracks) -> Floats:
        """Predict which landmark each person is going to. Without training tracks, those near and ahead are favoured.

        Args:
            tracks: what was seen of each person.

        Returns:
            Probabilities, with a row for each track and a column for each of the world's landmarks.
        """
        if not (len(self._landmarks) and len(tracks)):
            return np.zeros((len(tracks), len(self._landmarks)))
        at, motion = last_motion(tracks)
        ends = flow.Samples(np.arange(len(at)), at, motion[:, VELOCITY], motion[:, VELOCITY : TREND + 1].mean(axis=1))
        return self._flow.probabilities(ends) if self._flow else flow.landmarks_ahead(ends, self._landmarks)

    @cached_property
    def _flow(self) -> flow.Flow | None:
        samples = flow.Samples.of(self._walks.tracks().resample(flow.STEP, flow.SMOOTHING)).moving()
        return flow.Flow(samples, self._landmarks) if len(samples.at) else None
