"""Figures of encounters: the paper's grid of settings, and the habits of datasets side by side."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.errors import lookup
from passerby.experiments import published
from passerby.experiments.comparison import MEASURES, Habits
from passerby.qsr.qtc import QTC_C
from passerby.report.score_figures import axis_label, error_bars
from passerby.report.style import INK, ROBOT, SEEN, literal
from passerby.tracks import Encounters


def plot_encounter(ax: Axes, encounter: Encounters) -> None:
    """Draw the paths of the person and the robot in one encounter, with a dot where each starts."""
    for name, path, colour in (("person", encounter.xy[:, :2], SEEN), ("robot", encounter.xy[:, 2:], ROBOT)):
        ax.plot(*path.T, "o-", markevery=[0], color=colour, label=name)
    ax.set_aspect("equal", adjustable="datalim")
    ax.locator_params(nbins=4)


def plot_grid(ax: Axes, grid: pd.DataFrame) -> None:
    """Draw each class's recognition rate for each smoothing and threshold, with the published range.

    Args:
        ax: The Matplotlib axes to draw on.
        grid: The table that `paper_grid` returns.
    """
    classes = list(grid.groupby("class", sort=False))
    for number, (name, rows) in enumerate(classes):
        x = np.arange(len(rows)) + 0.5 * (number + 0.5) / len(classes) - 0.25
        ax.errorbar(
            x,
            rows["mean"],
            error_bars(rows),
            fmt="os^Dv"[number % 5],
            ms=5,
            color=INK,
            mfc="white" if number % 2 else INK,
            lw=1,
            label=literal(name),
        )
    lowest, highest = min(published.LOWEST_RECALL.values()), max(published.ENCOUNTER_RECALL.values())
    ax.axhspan(lowest, highest, color="0.92", zorder=0, label="published range")
    ax.set_xticks(np.arange(len(rows)), rows["smoothing"] + "\n" + rows["threshold"])
    ax.set(
        xlabel="smoothing and threshold",
        ylabel=axis_label("recall of a class"),
        ylim=(min(0.5, ax.get_ylim()[0]), 1.02),
    )
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)


def plot_habits(ax: Axes, habits: Mapping[str, Habits], measure: str) -> None:
    """Draw the cumulative distribution of one measure of encounters, for each dataset.

    Args:
        ax: The Matplotlib axes to draw on.
        habits: The measurements of each dataset's encounters, by the name to show.
        measure: "speed", "passing" or "avoidance".
    """
    ax.set(xlabel=lookup("measure", measure, MEASURES), ylabel="share of encounters")
    for name, one in habits.items():
        values = np.sort(one.measures[measure].dropna())
        rising = np.append(values[:1], values)
        ax.step(rising, np.linspace(0, 1, len(rising)), where="post", label=literal(name))


def plot_states(ax: Axes, habits: Mapping[str, Habits], *, most: int = 16) -> None:
    """Draw the share of time that each dataset spends in the commonest QTC_C states.

    Args:
        ax: The Matplotlib axes to draw on.
        habits: The measurements of each dataset's encounters, by the name to show.
        most: How many of the commonest states to show. By default 16.
    """
    shares = np.array([one.states.mean(axis=0) for one in habits.values()])
    commonest, width = np.argsort(-shares.max(axis=0), kind="stable")[:most], 0.8 / len(habits)
    for number, name in enumerate(habits):
        x = np.arange(len(commonest)) + (number + 0.5) * width - 0.4
        ax.bar(x, shares[number, commonest], width, label=literal(name))
    ax.set_xticks(range(len(commonest)), [QTC_C.labels[state] for state in commonest], family="monospace")
    ax.set(xlabel="QTC_C state", ylabel="share of time")
    ax.margins(x=0.01)
    ax.legend()
