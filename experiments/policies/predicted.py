"""The shared planner, driven by any trajectory predictor. It shows whether a better forecast makes a better robot."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from passerby.core.arrays import Ints, offsets_of, points
from passerby.dynamics.forecasts.protocol import Predictor, checked_paths
from passerby.experiments.forecasts.loading import blamed, make_predictor, name_of
from passerby.experiments.loading import Source
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.people import WALKING
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.tracks.dataset import Dataset
from passerby.tracks.paths import Tracks

SAMPLES = 6  # paths drawn for each person, beside the best one; each costs the planner time
_BEST = 0.3  # the probability that is given to the best path, where there are samples too
_SOONEST = 1e-3  # s; a predictor is asked only about the future


def predicted_forecast(
    predictor: Predictor,
    people: list[TrackedPerson],
    now: float,
    corner: complex,
    step: float,
    moments: int,
    blur: float,
) -> Forecast:
    """Ask a predictor about these people, who are in the frame of `corner`, for `moments` that are `step` s apart."""
    rows = [person.history for person in people]
    seen = np.concatenate(rows)
    on_map = np.ascontiguousarray(seen[:, 1] + corner).view(np.float64).reshape(-1, 2)
    ids, lengths = np.array([person.number for person in people]), np.array(list(map(len, rows)))
    tracks = Tracks(ids, offsets_of(lengths), np.ascontiguousarray(seen[:, 0].real), on_map)
    # The times count from each person's last sighting, so those who are not seen now skip the first few.
    skipped = np.array([round((now - person.seen) / step) for person in people])
    times = np.maximum(step * np.arange(moments + 1 + skipped.max()), _SOONEST)
    paths = points(checked_paths(predictor, tracks, times, SAMPLES)) - corner
    paths = np.take_along_axis(paths, skipped[:, None, None] + np.arange(moments + 1), axis=2)
    samples = paths.shape[1] - 1
    shares = [_BEST, *[(1 - _BEST) / samples] * samples] if samples else [1.0]
    paths = paths.reshape(-1, moments + 1)
    walking = np.abs(np.diff(paths)) >= WALKING * step
    return Forecast(paths[:, :-1].copy(), walking, np.tile(shares, len(people)), np.full(len(paths), blur))


class Predicted(Reactive):
    """`reactive`, with a predictor's paths for those who walk. Without a predictor, it is `reactive`."""

    def __init__(self, briefing: Briefing, predictor: Predictor | None) -> None:
        super().__init__(briefing)
        self._predictor = predictor

    def forecast(self, slots: Ints, state: RobotState, moments: int) -> Forecast:
        people = [self.people[slot] for slot in slots.tolist()]
        walks = np.array([person.walking and person.sightings > 0 for person in people], bool)
        if self._predictor is None or not walks.any():
            return super().forecast(slots, state, moments)
        walkers = [person for person, chosen in zip(people, walks, strict=True) if chosen]
        standing = super().forecast(slots[~walks], state, moments)
        return Forecast.joined([standing, self.forecast_walkers(walkers, state, moments)])

    def forecast_walkers(self, walkers: list[TrackedPerson], state: RobotState, moments: int) -> Forecast:
        """The predictor's paths, with the same number of rows for each walker in turn."""
        assert self._predictor is not None
        where = self.briefing.corner, self.limits.step, moments, self.settings.blur
        return predicted_forecast(self._predictor, walkers, state.now, *where)


class _OwnPredictor(Predicted):
    """`WithPredictor.policy` makes a subclass for each of a user's predictors."""

    source: ClassVar[Source]
    folder: ClassVar[Path]

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing, _fitted(type(self).source, self.folder, briefing))

    def forecast_walkers(self, walkers: list[TrackedPerson], state: RobotState, moments: int) -> Forecast:
        with blamed(type(self).source):
            return super().forecast_walkers(walkers, state, moments)


@dataclass(frozen=True)
class WithPredictor:
    """Names the policy that plans with a predictor. It is small, so that it can be sent to a worker."""

    source: Source

    @property
    def name(self) -> str:
        """What the policy is called in the results."""
        return f"planner with {name_of(self.source)}"

    def policy(self, folder: Path) -> type[Predicted]:
        """The policy's class. A module or file is looked for in `folder` first."""
        make_predictor(self.source, folder)  # so that a wrong name is refused before any episode
        return type(self.name, (_OwnPredictor,), {"source": self.source, "folder": folder})


@lru_cache(maxsize=8)
def _fitted(source: Source, folder: Path, briefing: Briefing) -> Predictor:
    """Fitted once for a place, on the robot's own tracks."""
    predictor = make_predictor(source, folder)
    data = Dataset({"tracks": briefing.memory.tracks}, briefing.world)
    with blamed(source):
        predictor.fit(data)
    return predictor
