"""The field's scores of forecasts, with intervals over periods of time."""

import numpy as np
import shapely

from passerby.core.arrays import Bools, Floats, Ints, norm
from passerby.experiments.glossary.measures import measure
from passerby.experiments.statistics import student_quantile
from passerby.tracks import World

SAMPLES = 20  # as is usual for minADE
_REGION_RANK = 18  # of 20 samples, counted from 0; one more draw falls inside the 19th with a chance of 19/21, or 90%
_PERIODS = 10  # into which the test tracks are cut, unless they are from several days
_NIGHT, _LEAST_DAYS = 4 * 3600.0, 4  # s without a track that separate two days; and days that give an interval

ERRORS = ("ade", "fde", "min_ade", "min_fde", "ade_share", "min_ade_share")
MEASURES = {  # by their keys in the JSON
    key: measure(key).label for key in (*ERRORS, "coverage", "region_radius", "through_walls", "destination_accuracy")
}


def periods(starts: Floats) -> tuple[Ints, str]:
    """Number the period of each rising time, and name the unit. People who walk at one time are not independent."""
    days = np.append(0, np.cumsum(np.diff(starts) > _NIGHT))
    if days[-1] + 1 >= _LEAST_DAYS:
        return days, "days"
    return np.arange(len(starts)) * min(_PERIODS, len(starts)) // len(starts), "periods of time"


def ratio_with_interval(values: Floats, base: Floats, period: Ints) -> tuple[float, float, float]:
    """The ratio of two sums, which is a mean if `base` is all ones; and Student's 95% interval over the periods."""
    above, below = np.bincount(period, values), np.bincount(period, base)
    if below.sum() <= 1e-6 * len(base):  # a micrometre each, as when constant velocity is exact
        return np.nan, np.nan, np.nan
    ratio, count = float(above.sum() / below.sum()), len(above)
    if count < 2:
        return ratio, np.nan, np.nan
    error = np.sqrt(((above - ratio * below) ** 2).sum() * count / (count - 1)) / below.sum()
    half = float(student_quantile(count) * error)
    return ratio, max(ratio - half, 0.0), ratio + half


def region_radii(paths: Floats) -> Floats:
    """For each track and time, the radius of the disc around the best path that should hold 90% of outcomes."""
    return np.sort(norm(paths[:, 1:] - paths[:, :1]), axis=1)[:, _REGION_RANK]


def through_walls(starts: Floats, paths: Floats, world: World) -> Bools:
    """For each track and path, whether the line from the last pose through its positions meets a wall."""
    first = np.broadcast_to(starts[:, None, None], (*paths.shape[:2], 1, 2))
    walls = shapely.MultiLineString(world.walls)
    shapely.prepare(walls)
    return np.asarray(shapely.intersects(walls, shapely.linestrings(np.concatenate([first, paths], axis=2))))
