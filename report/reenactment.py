"""The report on re-enacted encounters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.files.csv_output import write_csv
from passerby.experiments.encounters.reenactment import OURS, STRAIGHT, Reenactment
from passerby.report.page import Page
from passerby.report.style import GREEN, GREY, INK, PINK, ROBOT, SEEN, START, literal
from passerby.scenarios.schema import Walking

_PASSING = "passing_distance_error"
_NAMES = {
    _PASSING: "error in passing distance (cm)",
    "side_error": "wrong side (%)",
    "path_error": "error in path (cm)",
}
_COLOURS = {OURS: SEEN, "orca": GREEN, "social_force": PINK, STRAIGHT: GREY}
_EXAMPLES, _COLUMNS = 6, 3
_MOST_KINDS = 20


def add_reenactment(page: Page, result: Reenactment) -> None:
    """Everything that `reenact` found."""
    page.findings += _findings(result)
    page.section(
        "What was done",
        "Each recorded encounter was played again. The robot drove its recorded path. One simulated person got the "
        "real one's start, mean speed and end point, and nothing else. They walked by three models: anticipatory "
        "(Passerby's own), orca and social_force. All three were calibrated in the same way on NavWareSet, so only "
        "other data are a fair test. The baseline, straight, walks to the end point and ignores the robot. A person is "
        f"a disc of radius {Walking().radius:g} m, and the robot one of {result.robot_radius:g} m. There are no walls.",
    )
    _add_examples(page, result)
    _add_errors(page, result)
    _add_left_out(page, result)


def _findings(result: Reenactment) -> list[str]:
    passing = result.scores[result.scores["measure"] == _PASSING].set_index("model")["mean"].sort_values()
    ranking = ", ".join(f"{model} {error:.3f} m" for model, error in passing.items())
    findings = [f"The mean error in how closely people pass the robot, best first: {ranking}."]
    for row in result.differences[result.differences["measure"] == _PASSING].to_dict("records"):
        verdict = "better than" if row["high"] < 0 else "worse than" if row["low"] > 0 else "not clearly different from"
        interval = "" if np.isnan(row["low"]) else f" (95% interval {row['low']:+z.3f} to {row['high']:+z.3f})"
        findings.append(f"In passing distance, {OURS} is {verdict} {row['model']}: {row['mean']:+z.3f} m{interval}.")
    used, left_out = len(result.walks.paths), len(result.walks.left_out)
    return [*findings, f"Encounters re-enacted: {used:,}. Left out: {left_out:,}."]


def _add_examples(page: Page, result: Reenactment) -> None:
    ours = result.errors[result.errors["model"] == OURS].reset_index(drop=True)
    unavoided = result.errors[result.errors["model"] == STRAIGHT].reset_index(drop=True)["passing_distance"]
    pool = ours[_PASSING][unavoided.nsmallest(max(len(ours) // 3, _EXAMPLES)).index].sort_values(kind="stable").index
    count = min(_EXAMPLES, len(pool))
    chosen, rows = pool[((np.arange(count) + 0.5) / count * len(pool)).astype(int)], -(-count // _COLUMNS)
    caption = (
        "Examples from the third of encounters in which the robot was most in the way, evenly spaced from small to "
        f"large errors of {OURS}. Titles give the passing distances. Squares mark the starts. Dots mark where each "
        "person was when closest to the robot, and the ring is the robot when the real person was closest."
    )
    with page.figure("examples", caption, 0.4 + 2.8 * rows) as figure:
        for place, walk in enumerate(chosen, 1):
            _plot_walk(ax := figure.add_subplot(rows, _COLUMNS, place), result, walk)
            row = ours.iloc[walk]
            kind = "" if pd.isna(row["label"]) else f"{literal(row['label']):.20}: "
            ax.set_title(f"{kind}real {row['real_passing_distance']:.2f} m, {OURS} {row['passing_distance']:.2f} m")
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=6)


def _plot_walk(ax: Axes, result: Reenactment, walk: int) -> None:
    real, robot = result.walks.paths[walk], result.walks.scripts[walk].robot
    real, robot, origin = real - real[0], robot - real[0], real[0]
    lines = [("real person", real, INK, 2.4)]
    lines += [(model, paths[walk] - origin, _COLOURS.get(model, START), 1.2) for model, paths in result.paths.items()]
    for name, path, colour, width in lines:
        closest = [int(abs(path - robot).argmin())]
        ax.plot(path.real, path.imag, "o-", markevery=closest, ms=4, color=colour, lw=width, label=name)
    ax.plot(robot.real, robot.imag, "s--", markevery=[0], ms=5, color=ROBOT, label="robot")
    met = robot[abs(real - robot).argmin()]
    ax.plot(met.real, met.imag, "o", ms=10, mfc="none", color=ROBOT)
    ax.plot(0, 0, "s", ms=5, color=INK)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel="x (m)", ylabel="y (m)")


def _add_errors(page: Page, result: Reenactment) -> None:
    groups = result.walks.details["group"].nunique(dropna=False)
    over = (
        f"over the {groups} groups of the data, such as scenes or participants, since encounters in one group are alike"
        if result.unit == "groups"
        else "over single encounters, since the data name no scenes or participants. If the same people took part "
        "many times, the intervals are too narrow"
    )
    page.section(
        "Errors",
        "Lower is better. The passing distance is the smallest distance between the centres of the person and the "
        "robot. The side is the way round the robot that the person took. The error in path is the mean distance "
        f"between the simulated and the real person at the same moment. Intervals are 95%, {over}.",
    )
    scores, differences = _in_hundredths(result.scores), _in_hundredths(result.differences)
    page.scores("errors", "The mean errors of each model.", scores, ["model"], "measure")
    caption = f"The error of {OURS} minus that of each other model, on the same encounters. Below 0, {OURS} is better."
    with page.figure("paired", caption, 1.8) as figure:
        panels = zip(
            figure.subplots(1, len(_NAMES), sharey=True), differences.groupby("measure", sort=False), strict=True
        )
        for ax, (name, rows) in panels:
            ax.errorbar(rows["mean"], rows["model"], xerr=rows["high"] - rows["mean"], fmt="o")
            ax.axvline(0, color=GREY, lw=0.8)
            ax.set(xlabel=f"difference in {name}", ylim=(len(rows) - 0.5, -0.5))
    page.scores("differences", "The same differences as numbers.", differences, ["model"], "measure")
    _add_distances(page, result)
    if 1 < result.errors["label"].nunique() <= _MOST_KINDS:
        kinds = 100 * result.errors.pivot_table(_PASSING, "label", "model", sort=False, observed=True)
        kinds.insert(0, "encounters", result.walks.details["label"].value_counts())
        caption = (
            "The error in passing distance (cm), by kind. Where walls shaped the real path, all models are misled."
        )
        page.table("kinds", caption, kinds.rename_axis("kind").reset_index())


def _in_hundredths(table: pd.DataFrame) -> pd.DataFrame:
    """In centimetres and per cent, since the models differ by less than the tables would show in metres."""
    return table.replace({"measure": _NAMES}).assign(**{name: 100 * table[name] for name in ("mean", "low", "high")})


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
                color=_COLOURS.get(str(model), START),
            )
            ax.axline((0, 0), slope=1, color=INK, lw=0.8)
            ax.set(title=model, xlabel="real (m)")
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
