"""95% intervals for the means of episodes.

Episodes in one place are alike, so they are not independent evidence about other places. With several places, each
interval therefore uses a cluster-robust standard error, with the places as the clusters. With one place, each episode
is its own cluster, which gives Student's interval.
"""

import numpy as np
import pandas as pd
from scipy import stats

from passerby.experiments.statistics import clustered_interval, jeffreys_interval
from passerby.sim.envs.metrics import METRICS

MEASURES = (*METRICS, "delay")


def sampling_unit(episodes: pd.DataFrame) -> str:
    """What the intervals of this table are over: `places` if it has several, and otherwise `episodes`."""
    return "places" if episodes["place"].nunique() > 1 else "episodes"


def summarised(episodes: pd.DataFrame, by: list[str], *, differences: bool = False) -> pd.DataFrame:
    """The mean of each metric in each group, with its interval.

    Args:
        episodes: A row for each episode, with `place`, the columns `by`, and `MEASURES`.
        by: The columns that define the groups.
        differences: Whether the rows are paired differences, which may be negative. Default False.

    Returns:
        A table of the columns `by` and `metric,mean,low,high`.
    """
    clusters = episodes["place"] if sampling_unit(episodes) == "places" else np.arange(len(episodes))
    values = episodes.assign(cluster=clusters).melt([*by, "cluster"], list(MEASURES), "metric").dropna(subset="value")
    keys = [*by, "metric"]
    table = clustered_interval(values, keys)
    if not differences:
        quantile = stats.t.ppf(0.975, table["clusters"] - 1)
        # Korn and Graubard (1998): a rate has the interval of the number of independent trials that it is worth.
        rate, count, is_rate = table["mean"], table["count"], table["metric"] == "success"
        worth = (rate * (1 - rate) / table["variance"]).where(table["variance"] > 0, count)
        trials = (np.minimum(worth, count) * (stats.t.ppf(0.975, count - 1) / quantile) ** 2)[is_rate].to_numpy()
        table.loc[is_rate, ["low", "high"]] = jeffreys_interval(rate[is_rate].to_numpy() * trials, trials)
        table["low"] = table["low"].where(table["metric"] == "delay", table["low"].clip(0))
    return table[[*keys, "mean", "low", "high"]]
