"""The score that the benchmark ranks policies by, and how well two rankings agree."""

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats
from passerby.experiments.policies.intervals import clusters_of
from passerby.sim.envs.metrics import Metric

LOWEST_SCORE = -0.25  # against 1 for a perfect episode and 0 for a timeout, as in CrowdNav's reward (Chen et al. 2019)
_DRAWS = 2000  # of the bootstrap; the ends of an interval are then steady to about 0.02
SCORE = {
    "score": Metric(
        "",
        "higher",
        f"An episode with a collision scores {LOWEST_SCORE}. Any other failure scores 0, as does driving into a wall. "
        "A success scores up to 1: the time that the shortest way takes at top speed, divided by all the seconds that "
        "the episode cost. Those are the robot's time, the delay to people, and the time that people spent within "
        "1.2 m of the robot.",
    )
}


def scores(episodes: pd.DataFrame) -> pd.Series:
    """The `SCORE` of each episode, from its metrics and its `least_time`."""
    cost = episodes["time"] + episodes["delay"].clip(lower=0) + episodes["intrusions"]
    earned = (
        (episodes["least_time"] / cost).clip(upper=1).where((episodes["success"] > 0) & (episodes["bumps"] == 0), 0)
    )
    return earned.where(episodes["collisions"] == 0, LOWEST_SCORE)


def agreement(one: pd.DataFrame, other: pd.DataFrame) -> tuple[float, float, float]:
    """Kendall's tau-b between the rankings by mean `score` in two tables of episodes, with its 95% interval.

    The interval is a percentile bootstrap, which draws the clusters of each table anew. Tau is NaN if all policies tie.
    """
    rng = np.random.default_rng(0)
    first, second = (_pair_orders(table, rng) for table in (one, other))
    with np.errstate(invalid="ignore"):
        taus = (first * second).sum(axis=1) / np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    low, high = (np.nan, np.nan) if np.isnan(taus[0]) else np.nanquantile(taus, [0.025, 0.975])
    return float(taus[0]), float(low), float(high)


def _pair_orders(episodes: pd.DataFrame, rng: np.random.Generator) -> Floats:
    """[draw, pair of policies]: the sign of their difference. The first draw is the table itself."""
    totals = episodes.groupby([clusters_of(episodes), "policy"])["score"].sum().unstack().to_numpy()
    count, (left, right) = len(totals), np.triu_indices(totals.shape[1], 1)
    weights = np.vstack([np.ones(count), rng.multinomial(count, np.full(count, 1 / count), _DRAWS)])
    return np.asarray(np.sign(weights @ (totals[:, left] - totals[:, right])))
