"""The reports of `behaviours study`."""

import math

import numpy as np
import pandas as pd

from passerby.experiments.glossary.measures import measure
from passerby.experiments.provenance import provenance
from passerby.report.behaviours import INTRODUCTION
from passerby.report.numbers import listed, over_seeds
from passerby.report.page import Page
from passerby.report.score_figures import axis_label, plot_curves, plot_scores
from passerby.report.terms import self_scored_warnings
from passerby.tracks import Dataset

_SETTINGS = {"sensor.field_of_view": "field of view (rad)", "sensor.range": "range (m)", "tracker.noise": "noise (m)"}
_QUESTIONS = {
    "routes": "Are the behaviours the routes that people really took? Each method groups all the tracks.",
    "ablation": "What do the qualitative relations add? Parts of the default method are taken away, one at a time. "
    "Each variant learns from the earlier tracks, and is tested on the later ones.",
    "exits": "Can a method name the exit from a piece of a walk? The pieces are cut from whole tracks. Each method "
    "learns from the earlier people, and is tested on the later ones.",
    "sensors": "How much does the sensor matter? One of its settings is changed at a time. Each method learns from "
    "the earlier tracks, and is tested on the later ones.",
    "transfer": "Do behaviours carry over to another building? Two floor plans have only the types of their "
    "landmarks in common.",
}
_WORDS = ("track", "landmark", "k-means", "seed", "95% interval")


def introduce_study(page: Page, name: str, data: Dataset | None) -> None:
    """Say what the study of this name does, and on what: on these data, or else on simulations."""
    page.about += [
        f"{INTRODUCTION} {_QUESTIONS[name]}",
        "The data are simulated. Each seed gives other days in an office." if data is None else provenance(data),
    ]


def add_sensor_study(page: Page, table: pd.DataFrame) -> None:
    """What `sensor_study` found."""
    settings, measures, page.topic = table["setting"].unique(), table["measure"].unique(), "behaviours"
    page.warnings += self_scored_warnings(measures)
    for name, rows in table.groupby("measure", sort=False):
        best = rows.loc[rows.groupby(["setting", "at"])["mean"].idxmax(), "method"].value_counts()
        others = "".join(f"; {method} in {count}" for method, count in best.iloc[1:].items())
        page.findings.append(f"For {name}, {best.index[0]} is best in {best.iloc[0]} of {best.sum()} settings{others}.")
    with page.figure("sensors", f"Each measure against each setting. {over_seeds(table)}", 6.5) as figure:
        axes = figure.subplots(len(measures), len(settings), sharex="col", sharey="row", squeeze=False)
        for (row, column), ax in np.ndenumerate(axes):
            rows = table[(table["measure"] == measures[row]) & (table["setting"] == settings[column])]
            plot_curves(ax, rows, "at")
            ax.set(xlabel=_SETTINGS.get(settings[column], settings[column]), ylabel=axis_label(measures[row]))
            ax.set_xticks(rows["at"].unique())
            ax.label_outer()
        lines = {line.get_label(): line for ax in axes.flat for line in ax.lines}
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=4)
    page.lead = len(page.blocks)
    page.define(table["method"], measures, _WORDS)
    by_measure = pd.concat(rows for _, rows in table.groupby("measure", sort=False))
    by_measure = by_measure.assign(at=by_measure["at"].map("{:g}".format))
    page.scores("sensors", over_seeds(table), by_measure, ["measure", "setting", "at"], "method")


def add_method_study(page: Page, table: pd.DataFrame) -> None:
    """What a study of several methods found, from `method,measure,mean,low,high`."""
    page.topic = "behaviours"
    ranked = {
        str(name): rows.sort_values("mean", ascending=measure(str(name)).better == "lower", kind="stable")
        for name, rows in table.groupby("measure", sort=False)
    }
    page.warnings += self_scored_warnings(ranked)
    page.findings += [
        f"{name}: {_ranking(rows)}." for name, rows in ranked.items() if len(rows) > 1 and measure(name).better
    ]
    across, sizes = min(len(ranked), 2), [len(rows) + 3 for rows in ranked.values()]  # in bars, with room for the axis
    heights = [max(sizes[row * across :][:across]) for row in range(math.ceil(len(ranked) / across))]
    with page.figure("scores", f"Each method's scores. {over_seeds(table)}", 0.2 * sum(heights), 5 * across) as figure:
        grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
        for place, (name, rows) in enumerate(ranked.items()):
            plot_scores(ax := figure.add_subplot(grid[place]), rows)
            ax.set(xlabel=axis_label(name))
    page.lead = len(page.blocks)
    page.define(table["method"], ranked, _WORDS)
    page.scores("scores", over_seeds(table), table, ["method"], "measure")


def _ranking(rows: pd.DataFrame) -> str:
    """The first of these ranked methods, all that are level with it, and the next two."""
    shown = [(method, f"{mean:.2f}") for method, mean in rows[["method", "mean"]].to_numpy()]
    top = shown[0][1]
    best, *level = (method for method, mean in shown if mean == top)
    first = f"{best} has {top}, level with {listed(level)}" if level else f"{best} is best with {top}"
    if len(level) + 1 == len(shown):
        first = f"every method has {top}"
    return "; ".join([first, *(f"{method} has {mean}" for method, mean in shown[len(level) + 1 :][:2])])
