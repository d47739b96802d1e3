"""Figures of scores, from rows of `method,mean,low,high`. Each method has one colour in all of them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.arrays import Floats
from passerby.experiments.glossary.measures import SHARE, measure
from passerby.experiments.statistics import within_limits
from passerby.report.colours import method_colours
from passerby.report.numbers import number_text
from passerby.report.style import INK, literal


def plot_curves(ax: Axes, scores: pd.DataFrame, along: str = "seen", *, shares: bool = False) -> None:
    """Draw a line of scores for each method, with its confidence interval shaded.

    Args:
        ax: The Matplotlib axes to draw on.
        scores: A table with the columns `method`, `mean`, `low`, `high` and `along`.
        along: The column on the x axis. By default "seen", the fraction of a path that was seen.
        shares: Whether the values are shares, such as accuracies, whose intervals are then kept within 0 and 1. By
            default not.
    """
    curves = {method: rows.sort_values(along) for method, rows in scores.groupby("method", sort=False) if len(rows) > 1}
    for (method, rows), colour in zip(curves.items(), method_colours(curves).values(), strict=True):
        ax.plot(rows[along], rows["mean"], color=colour, label=literal(method))
        ax.fill_between(rows[along], *_interval(rows, shares), color=colour, alpha=0.12, lw=0)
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
    colours, decimals = (
        method_colours(scores["method"]),
        min((measure(name).decimals for name in scores.get("measure", ())), default=2),
    )
    ax.barh(places, scores["mean"], 0.6, color=[colours[method] for method in scores["method"]], alpha=0.75)
    ax.hlines(places, low, high, color=INK, lw=1)
    for place, mean, edge in zip(places, scores["mean"], np.fmax(high, scores["mean"]), strict=True):
        ax.annotate(number_text(mean, decimals), (edge, place), (4, 0), textcoords="offset points", va="center", size=8)
    ax.set_yticks(places, map(literal, scores["method"]))
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=5)
    ax.margins(x=0.12)


def plot_hit_rates(ax: Axes, areas: Mapping[str, Floats]) -> None:
    """Draw the share of people that a target area holds, against its size.

    Args:
        ax: The Matplotlib axes to draw on.
        areas: For each method, the size of the target area that was needed to hold each person (m²).
    """
    sizes = np.geomspace(0.1, 500, 100)
    for method, colour in method_colours(areas).items():
        ax.plot(sizes, (areas[method] <= sizes[:, None]).mean(axis=1), color=colour, label=literal(method))
    ax.set(xscale="log", xlabel="size of the target area (m²)", ylabel=axis_label("hit rate"), ylim=(0, 1.01))


def axis_label(name: str, between: str = "\n") -> str:
    """A measure's name and unit, with which way is better."""
    one = measure(name)
    return literal(one.label + (f"{between}({one.direction})" if one.better else ""))


def error_bars(scores: pd.DataFrame) -> Floats:
    """How far the intervals reach below the means and above them, as `Axes.errorbar` takes it."""
    return np.asarray(np.nan_to_num(np.abs(_interval(scores, False) - scores["mean"].to_numpy(float))))


def _interval(scores: pd.DataFrame, shares: bool) -> Floats:
    return np.asarray((within_limits(scores, SHARE) if shares else scores)[["low", "high"]].to_numpy(float).T)
