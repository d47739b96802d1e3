"""Intervals and tests."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from passerby.core.arrays import Floats
from passerby.experiments.glossary.measures import Limits, difference_limits, measure


def student_quantile(count: ArrayLike) -> Floats:
    """The standard errors that half of Student's 95% interval spans, for a mean of this many values."""
    return np.asarray(special.stdtrit(np.asarray(count, float) - 1, 0.975))  # scipy.stats is slow to import


def within_limits(table: pd.DataFrame, limits: Limits | str, *, differences: bool = False) -> pd.DataFrame:
    """Cut each interval to the values that its measure can have. It then holds the true value just as often.

    Args:
        table: rows with `mean,low,high`.
        limits: the least and the greatest possible value, or the column that names each row's measure.
        differences: whether the rows are differences between two values of the measure. By default not.

    Returns:
        The table with the new `low` and `high`. A mean outside the limits is of some other measure, and is left alone.
    """
    each = [measure(name).limits for name in table[limits]] if isinstance(limits, str) else [limits] * len(table)
    least, most = np.reshape([difference_limits(one) for one in each] if differences else each, (-1, 2)).T
    inside = table["mean"].between(least, most)
    return table.assign(**{end: table[end].mask(inside, np.clip(table[end], least, most)) for end in ("low", "high")})


def mean_with_interval(
    table: pd.DataFrame, by: Sequence[str], column: str = "value", *, limits: Limits | None = None
) -> pd.DataFrame:
    """Average each group of rows, with Student's 95% interval.

    Args:
        table: a row for each fold or seed.
        by: the columns that name a group.
        column: the column to average. The default is "value".
        limits: the least and the greatest possible value, within which the intervals stay. By default they are those
            of each group's `measure`, if that is among the columns of `by`.

    Returns:
        The columns of `by`, and then `mean,low,high`.
    """
    groups = table.groupby(list(by), sort=False, dropna=False)[column].agg(["mean", "sem", "count"])
    half = student_quantile(groups["count"]) * groups["sem"]
    means = groups[["mean"]].assign(low=groups["mean"] - half, high=groups["mean"] + half).reset_index()
    return within_limits(means, limits or "measure") if limits or "measure" in by else means


def clustered_interval(values: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Average each group of rows, with a 95% interval that allows for the rows of one cluster being alike.

    The variance has the small-sample correction of Bell and McCaffrey (CR2).

    Args:
        values: a row for each `value`, with its `cluster`.
        keys: the columns that name a group.

    Returns:
        The columns of `keys`, and then `mean,variance,count,clusters,low,high`.
    """
    parts = values.groupby([*keys, "cluster"], sort=False)["value"].agg(["sum", "size"]).reset_index()
    total, count = (parts.groupby(keys, sort=False)[name].transform("sum") for name in ("sum", "size"))
    residual = (parts["sum"] - parts["size"] * total / count) / count
    parts = parts.assign(mean=total / count, variance=residual**2 / (1 - parts["size"] / count))
    groups = parts.groupby(keys, sort=False)
    table = groups.agg(
        mean=("mean", "first"), variance=("variance", "sum"), count=("size", "sum"), clusters=("size", "size")
    ).reset_index()
    half = student_quantile(table["clusters"]) * np.sqrt(table["variance"])
    return table.assign(low=table["mean"] - half, high=table["mean"] + half)


def jeffreys_posterior(successes: np.ndarray, trials: np.ndarray) -> tuple[Floats, Floats]:
    """The two parameters of the beta distribution of a success rate, under Jeffreys' prior."""
    return successes + 0.5, trials - successes + 0.5


def jeffreys_interval(successes: np.ndarray, trials: np.ndarray) -> Floats:
    """Jeffreys' 95% interval of success rates.

    Args:
        successes: the number of successes in each group.
        trials: the number of trials in each group.

    Returns:
        A row of low, high for each group. Low is 0 if no trial succeeded, and high is 1 if all did.
    """
    successes, trials = successes[:, None], trials[:, None]
    bounds = special.betaincinv(*jeffreys_posterior(successes, trials), [0.025, 0.975])
    return np.where(successes == trials * [0, 1], [0, 1], bounds)


def mcnemar_z(only_first: int, only_second: int) -> float:
    """McNemar's statistic, from the cases that only one of two classifiers got right."""
    return (only_first - only_second) / math.sqrt(only_first + only_second) if only_first + only_second else 0.0


def auroc(is_positive: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    """The area under the ROC curve, and a 95% bootstrap interval over the positives' `groups`.

    Tracks of one person are alike, and positives are few, so it is they that the uncertainty comes from.
    """
    negatives = np.sort(scores[~is_positive])
    beaten = sum(negatives.searchsorted(scores[is_positive], side) for side in ("left", "right")) / (2 * len(negatives))
    group = pd.factorize(groups[is_positive])[0]
    sums, sizes = np.bincount(group, beaten), np.bincount(group)
    draws = np.random.default_rng(0).integers(len(sizes), size=(1000, len(sizes)))
    low, high = np.quantile(sums[draws].sum(axis=1) / sizes[draws].sum(axis=1), [0.025, 0.975])
    return float(sums.sum() / sizes.sum()), float(low), float(high)
