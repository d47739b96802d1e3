"""Train predictors on earlier tracks, and score their forecasts of later ones."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, norm
from passerby.core.errors import InputError
from passerby.dynamics.forecasts.protocol import MAX_POINTS, DestinationPredictor, Predictor, checked_paths
from passerby.experiments.forecasts import windows as cutting
from passerby.experiments.forecasts.loading import CONSTANT_VELOCITY, PREDICTORS, blamed, make_predictor, name_of
from passerby.experiments.forecasts.scores import SAMPLES, periods, ratio_with_interval, region_radii, through_walls
from passerby.experiments.forecasts.windows import Horizon, Windows
from passerby.experiments.loading import Source
from passerby.experiments.statistics import within_limits
from passerby.tracks import Dataset, Tracks, World, as_paths
from passerby.tracks.exits import nearest_exits

_MOST_POINTS = MAX_POINTS // 10  # of one predictor's forecasts; past this, the test tracks are thinned evenly


@dataclass(frozen=True, eq=False)
class ForecastEvaluation:
    """What `evaluate_forecasts` found.

    Attributes:
        scores: the table `predictor,measure,mean,low,high`, with 95% intervals.
        by_time: the same with the column `seconds`, for the measures `error` (m) and `coverage`.
        paths: each predictor's forecasts, as `Predictor.paths` gave them.
        windows: the observed parts of the test tracks, and what followed.
        horizon: the seconds observed, the seconds ahead, and the step.
        training: the tracks that the predictors learned from.
        world: the place.
        units: what the intervals are taken over, in words.
        repeated: the number of test tracks that are also training tracks, which makes the scores too good.
    """

    scores: pd.DataFrame
    by_time: pd.DataFrame
    paths: dict[str, Floats]
    windows: Windows
    horizon: Horizon
    training: Tracks
    world: World
    units: str
    repeated: int

    def summary(self) -> dict[str, Any]:
        """Collect the numbers that `--json` prints.

        Returns:
            The horizon, the counts of tracks, and `predictors[name][measure]` with its `mean`, `low` and `high`.
        """
        predictors = {
            name: rows.set_index("measure")[["mean", "low", "high"]].to_dict("index")
            for name, rows in self.scores.groupby("predictor", sort=False)
        }
        counts = {"training_tracks": len(self.training), "windows": len(self.windows.observed)}
        return {**self.horizon._asdict(), **counts, "predictors": predictors}


def evaluate_forecasts(
    data: Dataset,
    test: Dataset | None = None,
    predictors: Sequence[Source] = (),
    *,
    fragments: bool = False,
    observed: float | None = None,
    seconds: float | None = None,
    step: float | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> ForecastEvaluation:
    """Score the built-in predictors and any others, on the same windows of later tracks.

    Args:
        data: the training tracks. Without `test`, the earliest 70% train and the rest test.
        test: other tracks from the same place.
        predictors: more predictors, each as `module:name` or a class.
        fragments: whether training sees only a random piece of about 3 m from each track. By default it sees all.
        observed: the seconds of a test track that a predictor is shown. By default 3 for data at about 1 Hz, else 2.
        seconds: how far to look ahead. By default 20 for data at about 1 Hz, else 6; or less, if few tracks last.
        step: the seconds between positions. By default 1 for data at about 1 Hz, else 0.5.
        seed: the seed of the windows and the fragments. The default is 0.
        progress: called with the share of the work that is done, from 0 to 1.

    Returns:
        The scores, and the forecasts behind them.
    """
    sources = {name_of(source): source for source in [*PREDICTORS, *predictors]}
    if len(sources) < len({*PREDICTORS, *predictors}):
        raise InputError("two predictors have the same name")
    made = {name: make_predictor(source) for name, source in sources.items()}
    tracks, world = as_paths(data, Tracks), data.world if test is None else test.world.updated(data.world)
    training, later = cutting.split_in_time(tracks) if test is None else (tracks, as_paths(test, Tracks))
    repeated, horizon = _repeated(training, later), Horizon.suiting(later, observed, seconds, step)
    later = later[later.chronological()[:: len(later) * len(horizon.times) * SAMPLES // _MOST_POINTS + 1]]
    windows = cutting.windows(later, horizon, seed)
    training = cutting.fragments(training, seed) if fragments else training[training.chronological()]

    paths, named = dict[str, Floats](), dict[str, Any]()
    for done, (name, predictor) in enumerate(made.items(), 1):
        with blamed(sources[name]):  # each gets copies, and no table but the tracks
            predictor.fit(Dataset({"tracks": training.to_table()}, deepcopy(world)))
            paths[name] = checked_paths(predictor, deepcopy(windows.observed), horizon.times, SAMPLES)
            named[name] = _destinations(predictor, deepcopy(windows.observed), world)
        if progress:
            progress(done / len(made))

    period, unit = periods(np.sort(starts := windows.observed.t[windows.observed.last]))
    period, ones = period[starts.argsort(kind="stable").argsort()], np.ones(len(starts))
    baseline = norm(paths[CONSTANT_VELOCITY][:, 0] - windows.future).mean(axis=1)
    scores = [
        (name, measure, *ratio_with_interval(values, base, period))
        for name in made
        for measure, values, base in _measures(paths[name], named[name], windows, world, baseline)
    ]
    by_time = [
        (name, measure, time, *ratio_with_interval(values, ones, period))
        for name in made
        for measure, table in _over_time(paths[name], windows).items()
        for time, values in zip(horizon.times, table.T, strict=True)
    ]
    return ForecastEvaluation(
        _table(scores, "predictor", "measure").dropna(subset="mean"),
        _table(by_time, "predictor", "measure", "seconds"),
        paths,
        windows,
        horizon,
        training,
        world,
        f"{period.max() + 1} {unit}",
        repeated,
    )


def _table(rows: Sequence[tuple[Any, ...]], *keys: str) -> pd.DataFrame:
    return within_limits(pd.DataFrame(rows, columns=[*keys, "mean", "low", "high"]), "measure")


def _repeated(training: Tracks, test: Tracks) -> int:
    first = [
        {*map(tuple, np.c_[part.t[part.first], part.xy[part.first], part.xy[part.last]])} for part in (training, test)
    ]
    return len(first[0] & first[1])


def _destinations(predictor: Predictor, tracks: Tracks, world: World) -> Any:
    """The name of each track's likeliest landmark, or None if the predictor or the world has none."""
    if world.landmarks.empty or not isinstance(predictor, DestinationPredictor):
        return None
    chances, shape = np.asarray(predictor.destinations(tracks)), (len(tracks), len(world.landmarks))
    if chances.shape != shape:
        raise InputError(f"`destinations` returned the shape {chances.shape}, but [track, landmark] is {shape}")
    return world.landmarks["name"].to_numpy()[chances.argmax(axis=1)]


def _over_time(paths: Floats, windows: Windows) -> dict[str, Floats]:
    error = norm(paths[:, 0] - windows.future)
    if paths.shape[1] == 1:
        return {"error": error}
    return {"error": error, "coverage": (error <= region_radii(paths)).astype(np.float64)}


def _measures(
    paths: Floats, named: Any, windows: Windows, world: World, baseline: Floats
) -> Iterator[tuple[str, Floats, Floats]]:
    """Each measure's key, its value for each window, and what the sum of those is divided by."""
    errors, ones = norm(paths - windows.future[:, None]), np.ones(len(paths))
    yield "ade", errors[:, 0].mean(axis=1), ones
    yield "fde", errors[:, 0, -1], ones
    yield "ade_share", errors[:, 0].mean(axis=1), baseline
    if paths.shape[1] > 1:
        yield "min_ade", errors[:, 1:].mean(axis=2).min(axis=1), ones
        yield "min_fde", errors[:, 1:, -1].min(axis=1), ones
        yield "min_ade_share", errors[:, 1:].mean(axis=2).min(axis=1), baseline
        yield "coverage", _over_time(paths, windows)["coverage"][:, -1], ones
        yield "region_radius", region_radii(paths)[:, -1], ones
    if world.walls:
        yield (
            "through_walls",
            through_walls(windows.observed.xy[windows.observed.last], paths, world).mean(axis=1),
            ones,
        )
    if named is not None:
        exits = nearest_exits(windows.ends, world.landmarks)
        yield "destination_accuracy", (exits == named).to_numpy(float), exits.notna().to_numpy(float)
