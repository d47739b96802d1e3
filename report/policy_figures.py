"""Figures of policies, from rows of `policy,metric,mean,low,high`."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.report.style import GREEN, GREY, INK, PINK, ROBOT, SEEN, START, literal

METRIC_NAMES = {
    "success": "success (share)",
    "time": "time (s)",
    "path_length": "path length (m)",
    "spl": "SPL",
    "collisions": "collisions",
    "seen_collisions": "collisions with someone in view",
    "bumps": "bumps into walls",
    "intrusions": "intrusions (person-s)",
    "min_distance": "least distance (m)",
    "time_to_collision": "least time to collision (s)",
    "jerk": "mean jerk (m/s³)",
    "stalls": "stalls",
    "delay": "delay to people (s)",
}
_COLOURS = {"non-stopping": GREY, "stopping": START, "reactive": ROBOT, "learned": SEEN, "qtc": PINK, "oracle": INK}


def plot_differences(ax: Axes, differences: pd.DataFrame, metric: str) -> None:
    """Draw each policy's paired difference from the baseline, with its interval.

    Args:
        ax: The axes to draw on.
        differences: The result of `PolicyResults.differences`.
        metric: The metric's name.
    """
    rows = differences[differences["metric"] == metric]
    places, colours = -np.arange(len(rows)), [_COLOURS.get(name, GREEN) for name in rows["policy"]]
    ax.axvline(0, color=GREY, lw=0.8)
    ax.hlines(places, rows["low"], rows["high"], colors=colours, lw=1.6)
    ax.scatter(rows["mean"], places, c=colours, s=22, zorder=3)
    ax.set_yticks(places, map(literal, rows["policy"]))
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    ax.set(xlabel=METRIC_NAMES[metric], ylim=(0.4 - len(rows), 0.6))


def plot_trade_off(ax: Axes, summary: pd.DataFrame, across: str = "time", up: str = "intrusions") -> None:
    """Draw one metric against another, with a cross of intervals for each policy.

    Args:
        ax: The axes to draw on.
        summary: `PolicyResults.summary`.
        across: The metric on the x axis. Default `time`.
        up: The metric on the y axis. Default `intrusions`.
    """
    for name, rows in summary.groupby("policy", sort=False):
        (x, left, right), (y, bottom, top) = (
            rows.set_index("metric").loc[[across, up], ["mean", "low", "high"]].to_numpy()
        )
        colour = _COLOURS.get(name, GREEN)
        ax.plot([left, right, np.nan, x, x], [y, y, np.nan, bottom, top], color=colour, lw=1)
        ax.plot(x, y, "o", color=colour, ms=5, label=literal(name))
    ax.set(xlabel=METRIC_NAMES[across], ylabel=METRIC_NAMES[up])
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def plot_experience(ax: Axes, table: pd.DataFrame, metric: str) -> None:
    """Draw a metric against days of experience. A policy that does not learn is a level line.

    Args:
        ax: The axes to draw on.
        table: The result of `long_loop`.
        metric: The metric's name.
    """
    spare = cycle([GREEN, GREY])
    for name, rows in table[table["metric"] == metric].groupby("policy", sort=False):
        level, colour = rows["days"].isna().all(), _COLOURS.get(name) or next(spare)
        rows = pd.concat([rows.assign(days=day) for day in (0, table["days"].max())]) if level else rows
        days = rows["days"].to_numpy(float)
        ax.plot(days, rows["mean"], "--" if level else ".-", color=colour, label=literal(name))
        ax.fill_between(days, rows["low"], rows["high"], color=colour, alpha=0.1, lw=0)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="days of experience", ylabel=METRIC_NAMES[metric])
