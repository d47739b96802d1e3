"""Figures of a sweep's table."""

import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from passerby.experiments.statistics import mean_with_interval
from passerby.report.score_figures import axis_label, error_bars
from passerby.report.style import literal
from passerby.report.templates import setting_text

_TITLE_WIDTH = 42  # characters; matplotlib's own wrapping goes by the figure's width, and is slow


def plot_sweep(ax: Axes, table: pd.DataFrame, measure: str, along: str, lines: Sequence[str] = ()) -> None:
    """Draw one measure of a sweep against one setting.

    Any other setting is averaged over. The bars are 95% intervals over the seeds.

    Args:
        ax: The Matplotlib axes to draw on.
        table: The results of a sweep, with `measure`, `seed`, `value` and a column for each setting.
        measure: The measure on the y axis.
        along: The setting on the x axis.
        lines: Settings of which each combination gets its own line. By default none.
    """
    by_seed = table[table["measure"] == measure].groupby([along, *lines, "seed"], sort=False)["value"].mean()
    means = mean_with_interval(by_seed.reset_index().assign(measure=measure), [along, *lines, "measure"])
    values, is_number = pd.Index(table[along].unique()), table[along].dtype.kind in "if"
    series = table[list(lines)].drop_duplicates().to_dict("records") or [{}]  # all of them, so that colours agree
    for number, chosen in enumerate(series):
        own = means[(means[list(chosen)] == pd.Series(chosen)).all(axis=1)].sort_values(along)
        x = own[along] if is_number else values.get_indexer(own[along]) + 0.08 * (number - (len(series) - 1) / 2)
        label = literal(", ".join(f"{key} = {setting_text(value)}" for key, value in chosen.items()))
        ax.errorbar(x, own["mean"], error_bars(own), fmt="o-" if is_number else "o", ms=4, lw=1, capsize=3, label=label)
    if not is_number:
        ax.set_xticks(range(len(values)), list(map(literal, values)), rotation=25, ha="right")
        ax.set_xlim(-0.5, len(values) - 0.5)
    ax.set_title("\n".join(textwrap.fill(line, _TITLE_WIDTH) for line in axis_label(measure).splitlines()))
    ax.set_xlabel(literal(along))
