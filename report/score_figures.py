"""Figures of scores, from rows of `method,mean,low,high`. Each method has one colour in all of them."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.arrays import Floats
from passerby.report.style import GREEN, GREY, INK, PINK, ROBOT, SEEN, START, literal

_COLOURS = {
    "default": SEEN,
    "paper": ROBOT,
    "paper, QDC only": START,
    "k-means on coordinates": GREEN,
    "EM on trajectories": PINK,
    "forest on angle, speeds and distance": GREEN,
    "constant velocity": GREY,
    "constant-velocity": GREY,
    "nearest-windows": GREEN,
    "landmarks ahead": "#8c6d31",
    "angle between headings": GREY,
    "k-means on midpoint and direction": "#56b4e9",
    "k-means on first position": "#7b3294",
    "commonest destination": "#bcbd22",
    "supervised ceiling": INK,
}


def plot_curves(ax: Axes, scores: pd.DataFrame, along: str = "seen", *, shares: bool = False) -> None:
    """Draw a line of scores for each method, with its confidence interval shaded.

    Args:
        ax: The Matplotlib axes to draw on.
        scores: A table with the columns `method`, `mean`, `low`, `high` and `along`.
        along: The column on the x axis. By default "seen", the fraction of a path that was seen.
        shares: Whether the values are shares, such as accuracies, whose intervals are then kept within 0 and 1. By
            default not.
    """
    colours = _colours(scores["method"].unique())
    for method, rows in scores.groupby("method", sort=False):
        if len(rows := rows.sort_values(along)) > 1:
            ax.plot(rows[along], rows["mean"], color=colours[method], label=literal(method))
            ax.fill_between(rows[along], *_interval(rows, shares), color=colours[method], alpha=0.12, lw=0)
    ax.set_xlabel("fraction seen" if along == "seen" else literal(along))


def plot_scores(ax: Axes, scores: pd.DataFrame, *, shares: bool = False) -> None:
    """Draw a bar for each method in the table's order, with its confidence interval.

    Args:
        ax: The Matplotlib axes to draw on.
        scores: A table with the columns `method`, `mean`, `low` and `high`.
        shares: Whether the values are shares, such as accuracies, whose intervals are then kept within 0 and 1. By
            default not.
    """
    places, (low, high) = -np.arange(len(scores)), _interval(scores, shares)
    ax.barh(places, scores["mean"], 0.6, color=[_COLOURS.get(method, SEEN) for method in scores["method"]], alpha=0.75)
    ax.hlines(places, low, high, color=INK, lw=1)
    for place, mean, edge in zip(places, scores["mean"], np.fmax(high, scores["mean"]), strict=True):
        ax.annotate(f"{mean:.2f}", (edge, place), (4, 0), textcoords="offset points", va="center", size=8)
    ax.set_yticks(places, map(literal, scores["method"]))
    ax.tick_params(axis="y", length=0)
    ax.margins(x=0.12)


def plot_hit_rates(ax: Axes, areas: Mapping[str, Floats]) -> None:
    """Draw the share of people that a target area holds, against its size.

    Args:
        ax: The Matplotlib axes to draw on.
        areas: For each method, the size of the target area that was needed to hold each person (m²).
    """
    sizes = np.geomspace(0.1, 500, 100)
    for method, colour in _colours(areas).items():
        ax.plot(sizes, (areas[method] <= sizes[:, None]).mean(axis=1), color=colour, label=literal(method))
    ax.set(xscale="log", xlabel="size of the target area (m²)", ylabel="hit rate", ylim=(0, 1.01))


def _interval(scores: pd.DataFrame, shares: bool) -> Floats:
    ends = scores[["low", "high"]].to_numpy(float).T
    return np.asarray(ends.clip(0, 1) if shares else ends)


def _colours(methods: Iterable[str]) -> dict[str, str]:
    taken = {_COLOURS.get(method) for method in methods}
    spare = cycle([colour for colour in dict.fromkeys(_COLOURS.values()) if colour not in taken] or [GREY])
    return {method: _COLOURS.get(method) or next(spare) for method in methods}
