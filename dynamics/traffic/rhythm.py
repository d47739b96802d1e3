"""How traffic rises and falls over the week: a product of periodic factors, each kept if it predicts new days."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from passerby.core.arrays import Floats, Ints
from passerby.dynamics.traffic.clock import DAY_SLOTS, HOUR_SLOTS, WEEK_SLOTS


class _Factor(NamedTuple):
    period: int  # slots
    bandwidth: float  # slots; the standard deviation of a Gaussian kernel
    by_zone: bool


# From coarse to fine, so that each explains only what those before it have left.
_FACTORS = (
    _Factor(DAY_SLOTS, 12, by_zone=False),
    _Factor(WEEK_SLOTS, 48, by_zone=False),
    _Factor(DAY_SLOTS, 18, by_zone=True),
    _Factor(HOUR_SLOTS, 0.4, by_zone=False),
    _Factor(DAY_SLOTS, 3, by_zone=False),
    _Factor(DAY_SLOTS, 0.5, by_zone=False),
    _Factor(DAY_SLOTS, 4, by_zone=True),
    _Factor(WEEK_SLOTS, 48, by_zone=True),
    _Factor(WEEK_SLOTS, 6, by_zone=False),
)
_STRENGTHS = (1, 4, 16, 64, 256)  # independent events that the prior "no effect" is worth; cross-validation picks one
_FOLDS = 6  # of days; neither 5 nor 7, so that no fold is one day of the week
_LEAST_GAIN = 1.0  # of held-out log-likelihood, without which a factor is left out
_REACH = 2  # slots beyond the recorded times of day for which the rhythm holds; a trend says nothing further out
_EVIDENCE = _Factor(DAY_SLOTS, 6, by_zone=False)  # how near in time a sighting must be to reduce the uncertainty


class Rhythm(NamedTuple):
    """Traffic as a multiple of its mean."""

    level: Floats  # [slot of the week, zone]
    spread: Floats  # [slot of the week]: its standard deviation, as a share of the level


def fit_rhythm(slots: Ints, seen: Floats, expected: Floats) -> Rhythm:
    """Fit the factors by quasi-Poisson likelihood. At times of day that were never watched, the level is 1.

    Args:
        slots: The slot of each row.
        seen: What was seen, by slot and zone.
        expected: What would have been seen without any rhythm.

    Returns:
        The rhythm, whose mean over `slots` is 1 in each zone.
    """
    days = np.unique(slots // DAY_SLOTS, return_inverse=True)[1]
    fold, week = (days if days.any() else slots) % _FOLDS, slots % WEEK_SLOTS
    lump = dispersion(seen, expected)
    held_out = np.zeros((2, _FOLDS + 1, WEEK_SLOTS, seen.shape[1]))  # the last fold is empty: its model has all data
    for sums, values in zip(held_out, (seen, expected), strict=True):
        np.add.at(sums, (fold, week), values / lump)
    train_seen, train_expected = held_out.sum(axis=1, keepdims=True) - held_out
    tested = np.nonzero(held_out[1])
    test_seen, test_expected, level = held_out[0][tested], held_out[1][tested], np.ones(held_out.shape[1:])
    for factor in _FACTORS:
        sums = np.stack([_kernel_sums(train_seen, factor), _kernel_sums(train_expected * level, factor)])
        near = sums[:, tested[0], tested[1] % factor.period, tested[2] * factor.by_zone]
        ratios, so_far = [(near[0] + k) / (near[1] + k) for k in _STRENGTHS], test_expected * level[tested]
        gains = [test_seen @ np.log(ratio) - so_far @ (ratio - 1) for ratio in ratios]
        if max(gains) > _LEAST_GAIN:
            numerator, denominator = sums + _STRENGTHS[int(np.argmax(gains))]
            level *= np.tile(numerator / denominator, (1, WEEK_SLOTS // factor.period, 1))
    evidence = np.tile(_kernel_sums(train_seen[-1:], _EVIDENCE).ravel(), WEEK_SLOTS // _EVIDENCE.period)
    recorded = np.isin(np.arange(WEEK_SLOTS) % DAY_SLOTS, slots % DAY_SLOTS)
    known = ndimage.maximum_filter1d(recorded, 2 * _REACH + 1, mode="wrap")[:, None]
    return Rhythm(np.where(known, level[-1] / level[-1, week].mean(axis=0), 1.0), (1 + evidence) ** -0.5)


def dispersion(seen: Floats, expected: Floats) -> float:
    """The size of the lumps in which traffic comes: its variance over its mean."""
    return float(((seen - expected) ** 2).sum() / expected.sum()) or 1.0


def _kernel_sums(values: Floats, factor: _Factor) -> Floats:
    """[fold, phase, zone]: the sum of the values near each phase of the factor's period."""
    values = values if factor.by_zone else values.sum(axis=2, keepdims=True)
    folded = values.reshape(len(values), -1, factor.period, values.shape[2]).sum(axis=1)
    reach = int(np.ceil(3 * factor.bandwidth))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / factor.bandwidth) ** 2)
    return np.asarray(ndimage.correlate1d(folded, weights, axis=1, mode="wrap")).clip(0)
