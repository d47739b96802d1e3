"""What a predictor must do, and the forms that its forecasts take."""

from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset
from passerby.tracks.paths import Tracks

MAX_SECONDS = 120.0  # s; a person crosses any building in this time
MAX_POINTS = 50_000_000  # positions from one call, which are 800 MB
_MAX_TIMES = 10_000  # in one path; 120 s at 80 Hz


@runtime_checkable
class Predictor(Protocol):
    """Forecasts people's paths. Any class with these two methods is one, if it can be made without arguments."""

    def fit(self, data: Dataset) -> object:
        """Learn from earlier tracks. It is called once, before any forecast.

        Args:
            data: the tracks, of which there may be none, and the place as `data.world`.

        Returns:
            Anything. It is ignored.
        """

    def paths(self, tracks: Tracks, times: Floats, samples: int) -> Floats:
        """Forecast where each person will be.

        Args:
            tracks: what was seen of each person. A track may have only one pose.
            times: rising seconds after each track's last pose.
            samples: the number of paths to draw from the forecast distribution, which may be 0.

        Returns:
            Positions in metres, as `[track, path, time, xy]`. Path 0 is the single best one, and the samples follow.
            A predictor that has no distribution may give only path 0.
        """


@runtime_checkable
class DestinationPredictor(Predictor, Protocol):
    """A predictor that also says which landmark each person is going to."""

    def destinations(self, tracks: Tracks) -> Floats:
        """Predict where each person's walk will end.

        Args:
            tracks: what was seen of each person.

        Returns:
            Probabilities, with a row for each track and a column for each landmark of the world that `fit` was given.
        """


def checked_paths(predictor: Predictor, tracks: Tracks, times: Floats, samples: int) -> Floats:
    """A predictor's `paths`, which are refused unless they are finite and have one of the two allowed shapes."""
    result, shape = predictor.paths(tracks, times.copy(), samples), (len(tracks), 1 + samples, len(times), 2)
    try:
        paths = np.asarray(result, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"`paths` must return an array of numbers with the shape {shape}") from error
    if paths.shape not in (shape, (len(tracks), 1, len(times), 2)):
        raise InputError(f"`paths` returned the shape {paths.shape}, but [track, path, time, xy] is {shape}")
    if not np.isfinite(paths).all():
        raise InputError("`paths` returned positions that are not finite")
    return paths


def forecast_times(seconds: float, step: float) -> Floats:
    """List the times of a forecast.

    Args:
        seconds: how far to look ahead, at most 120.
        step: the seconds between positions.

    Returns:
        Every multiple of `step`, from `step` up to `seconds`.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"a forecast looks over 0 and at most {MAX_SECONDS:g} seconds ahead, not {seconds:g}")
    if not seconds / _MAX_TIMES <= step <= seconds:
        raise InputError(f"for {seconds:g} s, the step must be {seconds / _MAX_TIMES:g} to {seconds:g} s, not {step:g}")
    return np.asarray(step * np.arange(1, int(seconds / step + 1e-9) + 1), np.float64).round(9)


def forecast_table(tracks: Tracks, times: Floats, paths: Floats) -> pd.DataFrame:
    """Convert forecasts to a table.

    Args:
        tracks: the tracks that were forecast.
        times: the seconds after each track's last pose.
        paths: what `Predictor.paths` returned for them.

    Returns:
        The table `track,sample,t,x,y`, with `t` on the tracks' own clock. Sample 0 is the single best path.
    """
    track, sample, time = np.indices(paths.shape[:3], dtype=np.int32).reshape(3, -1)
    t, (x, y) = tracks.t[tracks.last][track] + times[time], paths.reshape(-1, 2).T
    return pd.DataFrame({"track": tracks.ids[track], "sample": sample, "t": t, "x": x, "y": y})
