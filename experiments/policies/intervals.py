"""95% intervals for the means of episodes.

Episodes in one place are alike, so they are not independent evidence about other places. With several places, each
interval therefore uses a cluster-robust standard error, with the places as the clusters. On one recording, the
clusters are blocks of time, because episodes that are close in time share people. In one simulated place, each episode
is its own cluster, which gives Student's interval.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from passerby.experiments.statistics import clustered_interval, jeffreys_interval, student_quantile, within_limits
from passerby.sim.envs.metrics import EVALUATION_METRICS, METRICS

MEASURES = METRICS | EVALUATION_METRICS
_RATES = ("success", "timeout")


def sampling_unit(episodes: pd.DataFrame) -> str:
    """What the intervals of this table are over: `places` or `blocks` if it has several, and otherwise `episodes`."""
    if episodes["place"].nunique() > 1:
        return "places"
    return "blocks" if "block" in episodes and episodes["block"].nunique() > 1 else "episodes"


def clusters_of(episodes: pd.DataFrame) -> np.ndarray:
    """Each row's place, block or episode, as `sampling_unit` decides."""
    column = {"places": "place", "blocks": "block", "episodes": "seed"}[sampling_unit(episodes)]
    return np.asarray(episodes[column] if column in episodes else np.arange(len(episodes)))


def summarised(
    episodes: pd.DataFrame, by: list[str], *, differences: bool = False, metrics: Sequence[str] = tuple(MEASURES)
) -> pd.DataFrame:
    """The mean of each metric in each group, with its interval.

    Args:
        episodes: A row for each episode, with `place`, the columns `by`, and the metrics.
        by: The columns that define the groups.
        differences: Whether the rows are paired differences, which may be negative. Default False.
        metrics: The columns to average. By default, all of `MEASURES`.

    Returns:
        A table of the columns `by` and `metric,mean,low,high`. A mean that no episode defines is NaN.
    """
    values = episodes.assign(cluster=clusters_of(episodes)).melt([*by, "cluster"], list(metrics), "metric")
    keys = [*by, "metric"]
    table = values[keys].drop_duplicates().merge(clustered_interval(values.dropna(subset="value"), keys), "left", keys)
    if not differences:
        quantile = student_quantile(table["clusters"])
        # Korn and Graubard (1998): a rate has the interval of the number of independent trials that it is worth.
        rate, count, is_rate = table["mean"], table["count"], table["metric"].isin(_RATES)
        worth = (rate * (1 - rate) / table["variance"]).where(table["variance"] > 0, count)
        trials = (np.minimum(worth, count) * (student_quantile(count) / quantile) ** 2)[is_rate].to_numpy()
        table.loc[is_rate, ["low", "high"]] = jeffreys_interval(rate[is_rate].to_numpy() * trials, trials)
    return within_limits(table[[*keys, "mean", "low", "high"]], "metric", differences=differences)
