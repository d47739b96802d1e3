"""The report on re-enacted encounters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.files.csv_output import write_csv
from passerby.experiments.encounters.reenactment import ERRORS, OURS, STRAIGHT, Reenactment
from passerby.experiments.glossary.measures import measure
from passerby.experiments.provenance import is_simulated, provenance
from passerby.report.colours import method_colours
from passerby.report.numbers import interval_text
from passerby.report.page import Page
from passerby.report.policy_figures import plot_differences
from passerby.report.style import INK, ROBOT, literal
from passerby.scenarios.schema import Walking
from passerby.tracks import Dataset

_PASSING = "passing_distance_error"
_EXAMPLES = 4
_MOST_KINDS = 20
_CALIBRATED_ON = "navwareset"  # the format of the recordings from which the walking models have their reactions


def add_reenactment(page: Page, result: Reenactment, dataset: Dataset) -> None:
    """Everything that `reenact` found in these data."""
    page.topic = "walking"
    page.about += [
        "Each encounter between a person and a robot was played again, once for each model of walking. The robot drove "
        "its recorded path. One simulated person got the recorded one's start, mean speed and end point, and nothing "
        f"else. A person is a disc of radius {Walking().radius:g} m, and the robot one of {result.robot_radius:g} m. "
        "There are no walls.",
        provenance(dataset),
    ]
    if is_simulated(dataset):
        page.warnings.append(
            "The people of these data walked by one of the models, so that model is compared with itself. The ranking "
            "says nothing about real people."
        )
    if dataset.manifest.get("source") == _CALIBRATED_ON:
        page.warnings.append(
            "The walking models were calibrated on NavWareSet, so here they are compared with the data that they were "
            "fitted to. Only other data are a fair test."
        )
    page.findings += _findings(result)
    _add_examples(page, result)
    page.lead = len(page.blocks)
    page.define(measures=ERRORS, words=["95% interval"])
    _add_errors(page, result)
    _add_left_out(page, result)


def _findings(result: Reenactment) -> list[str]:
    passing = result.scores[result.scores["measure"] == _PASSING].set_index("model")["mean"].sort_values()
    ranking = ", ".join(f"{model} {error:.3f} m" for model, error in passing.items())
    findings = [f"The mean error in how closely people pass the robot, best first: {ranking}."]
    for row in result.differences[result.differences["measure"] == _PASSING].to_dict("records"):
        verdict = "better than" if row["high"] < 0 else "worse than" if row["low"] > 0 else "not clearly different from"
        difference = interval_text(row["mean"], row["low"], row["high"], sign="+", decimals=3)
        findings.append(f"In passing distance, {OURS} is {verdict} {row['model']}: {difference} m.")
    used, left_out = len(result.walks.paths), len(result.walks.left_out)
    return [*findings, f"Encounters re-enacted: {used:,}. Left out: {left_out:,}."]


def _add_examples(page: Page, result: Reenactment) -> None:
    ours = result.errors[result.errors["model"] == OURS].reset_index(drop=True)
    unavoided = result.errors[result.errors["model"] == STRAIGHT].reset_index(drop=True)["passing_distance"]
    pool = ours[_PASSING][unavoided.nsmallest(max(len(ours) // 3, _EXAMPLES)).index].sort_values(kind="stable").index
    count = min(_EXAMPLES, len(pool))
    chosen = pool[((np.arange(count) + 0.5) / count * len(pool)).astype(int)]
    caption = (
        "Examples from the third of encounters in which the robot was most in the way, evenly spaced from small to "
        f"large errors of {OURS}. Titles give the passing distances. Squares mark the starts. Dots mark where each "
        "person was when closest to the robot, and the ring is the robot when the recorded person was closest."
    )
    with page.figure("examples", caption, 3.4) as figure:
        for place, walk in enumerate(chosen, 1):
            _plot_walk(ax := figure.add_subplot(1, count, place), result, walk)
            row = ours.iloc[walk]
            kind = "" if pd.isna(row["label"]) else f"{literal(row['label']):.20}\n"
            ax.set_ylabel("y (m)" * (place == 1))
            ax.set_title(f"{kind}recorded {row['real_passing_distance']:.2f} m\n{OURS} {row['passing_distance']:.2f} m")
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=6)


def _plot_walk(ax: Axes, result: Reenactment, walk: int) -> None:
    real, robot = result.walks.paths[walk], result.walks.scripts[walk].robot
    real, robot, origin = real - real[0], robot - real[0], real[0]
    colours = method_colours(result.paths)
    lines = [("recorded person", real, INK, 2.4)]
    lines += [(model, paths[walk] - origin, colours[model], 1.2) for model, paths in result.paths.items()]
    for name, path, colour, width in lines:
        closest = [int(abs(path - robot).argmin())]
        ax.plot(path.real, path.imag, "o-", markevery=closest, ms=4, color=colour, lw=width, label=name)
    ax.plot(robot.real, robot.imag, "s--", markevery=[0], ms=5, color=ROBOT, label="robot")
    met = robot[abs(real - robot).argmin()]
    ax.plot(met.real, met.imag, "o", ms=10, mfc="none", color=ROBOT)
    ax.plot(0, 0, "s", ms=5, color=INK)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel="x (m)")


def _add_errors(page: Page, result: Reenactment) -> None:
    groups = result.walks.details["group"].nunique(dropna=False)
    over = (
        f"over the {groups} groups of the data, such as scenes or participants, since encounters in one group are alike"
        if result.unit == "groups"
        else "over single encounters, since the data name no scenes or participants. If the same people took part "
        "many times, the intervals are too narrow"
    )
    page.section("Errors", f"Intervals are 95%, {over}.")
    page.scores("errors", "The mean errors of each model.", result.scores, ["model"], "measure")
    caption = f"The error of {OURS} minus that of each other model, on the same encounters. Below 0, {OURS} is better."
    differences = result.differences.rename(columns={"model": "policy", "measure": "metric"})
    with page.figure("paired", caption, 1.6) as figure:
        for ax, name in zip(figure.subplots(1, len(ERRORS), sharey=True), ERRORS, strict=True):
            plot_differences(ax, differences, name)
            ax.set(xlabel=f"difference in {measure(name).label}")
    page.scores("differences", "The same differences as numbers.", result.differences, ["model"], "measure")
    _add_distances(page, result)
    if 1 < result.errors["label"].nunique() <= _MOST_KINDS:
        kinds = result.errors.pivot_table(_PASSING, "label", "model", sort=False, observed=True)
        kinds.insert(0, "encounters", result.walks.details["label"].value_counts())
        caption = "The error in passing distance (m), by kind. Where walls shaped the real path, all models are misled."
        page.table("kinds", caption, kinds.rename_axis("kind").reset_index())


def _add_distances(page: Page, result: Reenactment) -> None:
    caption = "The passing distance in each encounter. A perfect model would lie on the line."
    with page.figure("passing_distances", caption, 2.7) as figure:
        axes = figure.subplots(1, len(result.paths), sharex=True, sharey=True)
        for ax, (model, rows) in zip(axes, result.errors.groupby("model", sort=False), strict=True):
            ax.plot(
                rows["real_passing_distance"],
                rows["passing_distance"],
                ".",
                ms=3,
                color=method_colours(result.paths)[str(model)],
            )
            ax.axline((0, 0), slope=1, color=INK, lw=0.8)
            ax.set(title=model, xlabel="recorded (m)")
        axes[0].set_ylabel("simulated (m)")


def _add_left_out(page: Page, result: Reenactment) -> None:
    left_out, in_company = result.walks.left_out, int(result.walks.details["in_company"].sum())
    text = (
        "Paths were smoothed over half a second. The time that a person stood before and after their walk was cut off."
    )
    if in_company:
        text += (
            f" In {in_company:,} of the encounters, other people met the robot at the same time. Each person was "
            "re-enacted alone, so no model could react to the others."
        )
    page.section("What was left out", text + " No encounter was left out." * left_out.empty)
    files = {"Every encounter's errors": ("encounters.csv", result.errors)}
    if len(left_out):
        counts = left_out["reason"].value_counts().reset_index(name="encounters")
        page.table("reasons", "The encounters that were not re-enacted.", counts)
        files["The encounters left out"] = ("left_out.csv", left_out)
    for name, table in files.values():
        write_csv(table, page.folder / name)
    page.links("The details, as CSV.", {words: name for words, (name, _) in files.items()})
