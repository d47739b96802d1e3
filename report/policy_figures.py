"""Figures of policies, from rows of `policy,metric,mean,low,high`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.experiments.glossary.measures import measure
from passerby.report.colours import method_colours
from passerby.report.score_figures import axis_label
from passerby.report.style import GREY, literal


def plot_means(axes: Sequence[Axes], table: pd.DataFrame, metrics: Sequence[str]) -> None:
    """Draw a panel for each metric, with a row for each policy's mean and interval."""
    for ax, metric in zip(axes, metrics, strict=True):
        plot_differences(ax, table, metric)
        ax.grid(axis="y", color="#eeeeee")
        ax.set_title(measure(metric).direction, color=GREY)


def plot_differences(ax: Axes, differences: pd.DataFrame, metric: str) -> None:
    """Draw each policy's paired difference from the baseline, with its interval.

    Args:
        ax: The axes to draw on.
        differences: The result of `PolicyResults.differences`.
        metric: The metric's name.
    """
    rows = differences[differences["metric"] == metric]
    colours = method_colours(rows["policy"])
    places, own = -np.arange(len(rows)), [colours[name] for name in rows["policy"]]
    ax.axvline(0, color=GREY, lw=0.8)
    ax.hlines(places, rows["low"], rows["high"], colors=own, lw=1.6)
    ax.scatter(rows["mean"], places, c=own, s=22, zorder=3)
    ax.set_yticks(places, map(literal, rows["policy"]))
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=3)
    ax.set(xlabel=measure(metric).label, ylim=(0.4 - len(rows), 0.6))
    if not rows[["mean", "low", "high"]].any(axis=None):  # all are 0, which would get an axis of hundredths around it
        ax.set(xticks=[0])


def plot_trade_off(ax: Axes, summary: pd.DataFrame, across: str = "time", up: str = "intrusions") -> None:
    """Draw one metric against another, with a cross of intervals for each policy.

    Args:
        ax: The axes to draw on.
        summary: `PolicyResults.summary`.
        across: The metric on the x axis. Default `time`.
        up: The metric on the y axis. Default `intrusions`.
    """
    colours = method_colours(summary["policy"])
    for name, rows in summary.groupby("policy", sort=False):
        (x, left, right), (y, bottom, top) = (
            rows.set_index("metric").loc[[across, up], ["mean", "low", "high"]].to_numpy()
        )
        colour = colours[name]
        ax.plot([left, right, np.nan, x, x], [y, y, np.nan, bottom, top], color=colour, lw=1)
        ax.plot(x, y, "o", color=colour, ms=5, label=literal(name))
    ax.set(xlabel=axis_label(across, " "), ylabel=axis_label(up))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def plot_experience(ax: Axes, table: pd.DataFrame, metric: str) -> None:
    """Draw a metric against days of experience. A policy that does not learn is a level line.

    Args:
        ax: The axes to draw on.
        table: The result of `long_loop`.
        metric: The metric's name.
    """
    colours = method_colours(table["policy"])
    for name, rows in table[table["metric"] == metric].groupby("policy", sort=False):
        level, colour = rows["days"].isna().all(), colours[name]
        rows = pd.concat([rows.assign(days=day) for day in (0, table["days"].max())]) if level else rows
        days = rows["days"].to_numpy(float)
        ax.plot(days, rows["mean"], "--" if level else ".-", color=colour, label=literal(name))
        ax.fill_between(days, rows["low"], rows["high"], color=colour, alpha=0.1, lw=0)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="days of experience", ylabel=axis_label(metric))
