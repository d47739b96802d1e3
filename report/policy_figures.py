"""Figures of policies, from rows of `policy,metric,mean,low,high`."""

from collections.abc import Iterable, Mapping, Sequence
from colorsys import hsv_to_rgb
from itertools import chain, count

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from passerby.experiments.policies.intervals import MEASURES
from passerby.experiments.policies.ranking import SCORE
from passerby.report.style import GREEN, GREY, INK, PINK, ROBOT, SEEN, literal

METRIC_NAMES = {
    name: ("SPL" if name == "spl" else name.replace("_", " ")) + (f" ({metric.unit})" if metric.unit else "")
    for name, metric in MEASURES.items()
}
_COLOURS = {
    "non-stopping": GREY,
    "stopping": "#d4b800",
    "reactive": ROBOT,
    "learned": SEEN,
    "qtc": PINK,
    "oracle": INK,
    "blind": "#8c510a",
    "orca": "#56b4e9",
    "social-force": "#882255",
    "dwa": "#999933",
}
_USERS = (GREEN, "#7b3fe4", "#e6198c", "#00c2c7", "#332288", "#66d43d")  # far from all of those
_GOLDEN = 0.618  # of the colour wheel between further colours, so that no two are the same


def policy_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each policy. A built-in policy has the same one in every report."""
    spare = chain(_USERS, (to_hex(hsv_to_rgb(n * _GOLDEN % 1, 0.6, 0.7)) for n in count()))
    return {name: _COLOURS.get(name) or next(spare) for name in dict.fromkeys(names)}


def plot_means(
    axes: Sequence[Axes], table: pd.DataFrame, metrics: Sequence[str], colours: Mapping[str, str] | None = None
) -> None:
    """Draw a panel for each metric, with a row for each policy's mean and interval."""
    for ax, metric in zip(axes, metrics, strict=True):
        plot_differences(ax, table, metric, colours)
        ax.grid(axis="y", color="#eeeeee")
        ax.set_title(f"{(MEASURES | SCORE)[metric].better} is better", color=GREY)


def plot_differences(
    ax: Axes, differences: pd.DataFrame, metric: str, colours: Mapping[str, str] | None = None
) -> None:
    """Draw each policy's paired difference from the baseline, with its interval.

    Args:
        ax: The axes to draw on.
        differences: The result of `PolicyResults.differences`.
        metric: The metric's name.
        colours: Each policy's colour. By default, they are chosen for the policies of this table.
    """
    rows = differences[differences["metric"] == metric]
    colours = colours or policy_colours(rows["policy"])
    places, own = -np.arange(len(rows)), [colours[name] for name in rows["policy"]]
    ax.axvline(0, color=GREY, lw=0.8)
    ax.hlines(places, rows["low"], rows["high"], colors=own, lw=1.6)
    ax.scatter(rows["mean"], places, c=own, s=22, zorder=3)
    ax.set_yticks(places, map(literal, rows["policy"]))
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    ax.set(xlabel=METRIC_NAMES.get(metric, metric), ylim=(0.4 - len(rows), 0.6))


def plot_trade_off(ax: Axes, summary: pd.DataFrame, across: str = "time", up: str = "intrusions") -> None:
    """Draw one metric against another, with a cross of intervals for each policy.

    Args:
        ax: The axes to draw on.
        summary: `PolicyResults.summary`.
        across: The metric on the x axis. Default `time`.
        up: The metric on the y axis. Default `intrusions`.
    """
    colours = policy_colours(summary["policy"])
    for name, rows in summary.groupby("policy", sort=False):
        (x, left, right), (y, bottom, top) = (
            rows.set_index("metric").loc[[across, up], ["mean", "low", "high"]].to_numpy()
        )
        colour = colours[name]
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
    colours = policy_colours(table["policy"])
    for name, rows in table[table["metric"] == metric].groupby("policy", sort=False):
        level, colour = rows["days"].isna().all(), colours[name]
        rows = pd.concat([rows.assign(days=day) for day in (0, table["days"].max())]) if level else rows
        days = rows["days"].to_numpy(float)
        ax.plot(days, rows["mean"], "--" if level else ".-", color=colour, label=literal(name))
        ax.fill_between(days, rows["low"], rows["high"], color=colour, alpha=0.1, lw=0)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="days of experience", ylabel=METRIC_NAMES[metric])
