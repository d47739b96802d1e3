"""The mean rate at each place: what was seen over how long it was watched, with a weak gamma prior."""

from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints

_PASSAGE = 0.4  # s that one walker spends in a cell; what is seen comes in lumps of this size
_VAGUE = 0.25  # passages or detections that the mean of all places is worth, as a prior for one place


class Rates(NamedTuple):
    """The posterior of each place."""

    mean: Floats  # [place, direction]: what is seen in each watched second
    spread: Floats  # [place]: the standard deviation of its sum, as a share of that sum


def cell_rates(seen: Floats, exposure: Floats, neighbours: Ints, smoothing: int) -> Rates:
    """Rates on a grid. People who were seen in one cell also walked through those ahead of it and behind it.

    Args:
        seen: Seconds by cell and direction.
        exposure: The seconds for which each cell was watched.
        neighbours: See `TrafficGrid.neighbours`. Nothing is shared through a wall.
        smoothing: Rounds of smoothing along the direction of travel. Smoothing across it would blur the lanes.

    Returns:
        The rates.
    """
    directions = len(neighbours)
    pooled = np.stack([seen.T, np.tile(exposure, (directions, 1))]) / _PASSAGE
    way, ahead, behind = np.arange(directions)[:, None], neighbours, np.roll(neighbours, directions // 2, axis=0)
    for _ in range(smoothing):
        pooled = (2 * pooled + pooled[:, way, ahead] + pooled[:, way, behind]) / 4
    overall = _overall(seen / _PASSAGE, exposure / _PASSAGE)
    mean = (pooled[0] + _VAGUE / directions) / (pooled[1] + _VAGUE / overall)
    return Rates(np.ascontiguousarray(mean.T), (_VAGUE + pooled[0].sum(axis=0)) ** -0.5)


def region_rates(seen: Floats, exposure: Floats, lump: float) -> Rates:
    """Rates by region, where what is `seen` comes in independent lumps of this size."""
    seen, exposure = seen / lump, exposure / lump
    return Rates(
        (seen + _VAGUE) / (exposure[:, None] + _VAGUE / _overall(seen, exposure)), (_VAGUE + seen[:, 0]) ** -0.5
    )


def _overall(seen: Floats, exposure: Floats) -> float:
    """The mean rate of all that was watched, which is above 0 even if nobody was seen."""
    return float((seen.sum() + _VAGUE) / exposure.sum())
