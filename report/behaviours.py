"""The reports on motion behaviours."""

import math
import textwrap

import numpy as np
import pandas as pd

from passerby.experiments import published
from passerby.experiments.behaviours.evaluation import BehaviourEvaluation
from passerby.experiments.behaviours.methods import AHEAD, DEFAULT, MIDPOINT, PAPER, PRIOR
from passerby.experiments.behaviours.scores import AGREEMENT
from passerby.experiments.behaviours.truth import HORIZON
from passerby.experiments.statistics import mcnemar_z
from passerby.qsr import BehaviourModel, qstag
from passerby.report.behaviour_figures import TITLE_WIDTH, plot_behaviour, plot_target_area
from passerby.report.graphs import plot_qstag
from passerby.report.page import Page
from passerby.report.score_figures import plot_curves, plot_hit_rates, plot_scores
from passerby.tracks import Tracks

_EARLY = ("precision", "recall", "F1")
_OVER_SEEDS = "Means over seeds, with 95% intervals."
_TITLE_LINE = 0.14  # inches for each line above a behaviour's picture
_TITLE_EXTRA = 1.5  # lines besides the description: the heading, and a gap
_SETTINGS = {"sensor.field_of_view": "field of view (rad)", "sensor.range": "range (m)", "tracker.noise": "noise (m)"}


def add_behaviour_pictures(page: Page, model: BehaviourModel, tracks: Tracks) -> None:
    """A panel for each behaviour, like the paper's Figure 7."""
    width, height = np.ptp(np.vstack([tracks.xy, model.landmarks_[["x", "y"]]]), axis=0) + 1
    title = _TITLE_LINE * (_TITLE_EXTRA + max(len(textwrap.wrap(words, TITLE_WIDTH)) for words in model.descriptions_))
    panel = 2.5 * float(np.clip(height / width, 0.3, 1.5)) + title
    caption = "The learned behaviours, largest first, with their share of the tracks. "
    caption += "Tracks run from orange to blue, and arrows show the mean direction."
    tracks, rows = tracks[:: len(tracks) // 4000 + 1], math.ceil(model.n_behaviours_ / 4)
    labels = model.predict(tracks)
    with page.figure("behaviours", caption, panel * rows) as figure:
        figure.set_layout_engine(None)  # the panels are alike, and solving for their places takes seconds
        grid = figure.add_gridspec(
            rows, 4, left=0, right=1, bottom=0, top=1, wspace=0.02, hspace=title / (panel - title)
        )
        for behaviour in range(model.n_behaviours_):
            plot_behaviour(figure.add_subplot(grid[behaviour]), model, tracks[labels == behaviour], behaviour)


def add_behaviour_scores(page: Page, scores: pd.DataFrame, caption: str) -> None:
    """The main measures of each method, from `method,measure,seen,mean,low,high`, beside the published ones."""
    early = scores[(scores["measure"] == "F1") & (scores["seen"] == 0.2)].assign(measure="F1 at 20% seen")
    whole = scores[(scores["seen"] == 1) & ~scores["measure"].isin(_EARLY)]
    theirs = pd.DataFrame({"measure": list(published.BEHAVIOURS), "mean": published.BEHAVIOURS.values()})
    table = pd.concat([early, whole, theirs.assign(method="published")]).drop(columns="seen")
    page.scores(
        "behaviour_scores",
        f"{caption} The published figures are from other data.",
        table,
        ["measure"],
        "method",
        shares=True,
    )


def add_behaviour_evaluation(page: Page, result: BehaviourEvaluation) -> None:
    """Everything that `evaluate_behaviours` found."""
    page.findings += _findings(result)
    page.section(
        "Scores",
        f"{len(result.known):,} tracks that move 1 m or more, in {result.folds} folds by {result.fold_kind}. F1 and "
        "the occupancy scores compare a model with itself, so fewer clusters raise them: read them beside k. "
        "Agreement with true routes (adjusted mutual information) and the scores of destinations use the truth. "
        "A log loss is in nats, and lower is better.",
    )
    add_behaviour_scores(page, result.scores, "Means over the folds, with 95% intervals.")
    _add_early(page, result)
    _add_truth(page, result)
    page.section("More data", "Trained on the first folds and tested on the last, as in the paper's Table 3.")
    page.table("accumulating", "Occupancy F1 as training data accumulate.", result.accumulating)
    page.section("What was learned", "The default model of the last fold, and one track's QSTAG.")
    tracks = result.known.tracks
    add_behaviour_pictures(page, result.models[DEFAULT], tracks)
    example = tracks[np.argsort(tracks.displacement())[len(tracks) * 3 // 4]]
    with page.figure(
        "target_area",
        "One track, ending at the dot, and its target area. Darker is likelier. Like the paper's Figure 6.",
        3.6,
    ) as figure:
        for ax, method in zip(figure.subplots(1, 2), (PAPER, DEFAULT), strict=True):
            if grid := result.models[method].target_areas(example, seconds=HORIZON)[0]:
                plot_target_area(ax, result.models[method], example, grid)
            ax.set_title(method)
    episodes = result.models[DEFAULT].predictor_.encoder.episodes(example)
    if len(episodes):
        with page.figure("qstag", "That track's first episodes with one landmark, like Figure 3.", 2.6, 7) as figure:
            plot_qstag(figure.subplots(), qstag(episodes[episodes["object"] == episodes["object"].mode()[0]].head(4)))


def add_sensor_study(page: Page, table: pd.DataFrame) -> None:
    """What `sensor_study` found."""
    for measure, rows in table.groupby("measure", sort=False):
        best = rows.loc[rows.groupby(["setting", "at"])["mean"].idxmax(), "method"].value_counts()
        others = "".join(f"; {method} in {count}" for method, count in best.iloc[1:].items())
        page.findings.append(
            f"For {measure}, {best.index[0]} is best in {best.iloc[0]} of {best.sum()} settings{others}."
        )
    settings, measures = table["setting"].unique(), table["measure"].unique()
    caption = "One setting of the office's sensor is changed at a time. Bands are 95% intervals."
    with page.figure("sensors", caption, 7.5) as figure:
        axes = figure.subplots(len(measures), len(settings), sharex="col", sharey="row", squeeze=False)
        for (row, column), ax in np.ndenumerate(axes):
            rows = table[(table["measure"] == measures[row]) & (table["setting"] == settings[column])]
            plot_curves(ax, rows, "at", shares=_are_shares(rows))
            ax.set(xlabel=_SETTINGS.get(settings[column], settings[column]), ylabel=measures[row])
            ax.set_xticks(rows["at"].unique())
            ax.label_outer()
        lines = {line.get_label(): line for ax in axes.flat for line in ax.lines}
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=4)
    by_measure = pd.concat(rows for _, rows in table.groupby("measure", sort=False))
    by_measure["at"] = by_measure["at"].map("{:g}".format)
    page.scores("sensors", _OVER_SEEDS, by_measure, ["measure", "setting", "at"], "method", shares=_are_shares(table))


def add_method_study(page: Page, table: pd.DataFrame) -> None:
    """What a study of several methods found, from `method,measure,mean,low,high`."""
    ranked = {
        name: rows.sort_values("mean", ascending=_less_is_better(str(name)), kind="stable")
        for name, rows in table.groupby("measure", sort=False)
    }
    for measure, rows in ranked.items():
        if len(rows) > 1 and measure.partition(",")[0] != "k":
            page.findings.append(f"{measure}: {_ranking(rows)}.")
    heights = [len(rows) + 1 for rows in ranked.values()]
    with page.figure("scores", _OVER_SEEDS, 0.3 * sum(heights) + 0.4, 8) as figure:
        axes = figure.subplots(len(ranked), squeeze=False, height_ratios=heights)
        for ax, (measure, rows) in zip(axes.flat, ranked.items(), strict=True):
            plot_scores(ax, rows, shares=_are_shares(rows))
            ax.set(xlabel=measure)
    page.scores("scores", _OVER_SEEDS, table, ["method"], "measure", shares=_are_shares(table))


def _ranking(rows: pd.DataFrame) -> str:
    """The first of these ranked methods, all that are level with it, and the next two."""
    shown = [(method, f"{mean:.2f}") for method, mean in rows[["method", "mean"]].to_numpy()]
    top = shown[0][1]
    best, *level = (method for method, mean in shown if mean == top)
    first = f"{best} has {top}, level with {' and with '.join(level)}" if level else f"{best} is best with {top}"
    if len(level) + 1 == len(shown):
        first = f"every method has {top}"
    return "; ".join([first, *(f"{method} has {mean}" for method, mean in shown[len(level) + 1 :][:2])])


def _are_shares(scores: pd.DataFrame) -> bool:
    """Whether all lie from 0 to 1. An agreement is adjusted for chance, so it may be below zero."""
    return bool(scores["measure"].str.contains("accuracy|F1|AUROC").all())


def _less_is_better(measure: str) -> bool:
    return "log loss" in measure or measure.startswith("m²")


def _findings(result: BehaviourEvaluation) -> list[str]:
    def both(measure: str, seen: float = 1.0) -> str:
        return (
            f"{result.score(DEFAULT, measure, seen):.2f} (the paper's method: {result.score(PAPER, measure, seen):.2f})"
        )

    found = [
        f"The default finds about {result.score(DEFAULT, 'k'):.0f} behaviours. With a fifth of a track seen, "
        f"it names the final one at an F1 of {both('F1', 0.2)}."
    ]
    if not math.isnan(ahead := result.score(AHEAD, "destination accuracy")):
        found += [
            f"Its agreement with the true routes is {both(AGREEMENT)}; {MIDPOINT} gives "
            f"{result.score(MIDPOINT, AGREEMENT):.2f}.",
            f"Its destination accuracy is {both('destination accuracy')}. Without learning, {PRIOR} gives "
            f"{result.score(PRIOR, 'destination accuracy'):.2f} and {AHEAD} {ahead:.2f}.",
        ]
    else:
        found.append("These data have no true destinations. If they are whole tracks, --fragments provides them.")
    if result.areas:
        default, paper = (result.area(method, 0.5) for method in (DEFAULT, PAPER))
        found.append(f"A target area of {default:.1f} m² holds half the people (the paper's method: {paper:.1f} m²).")
    return found


def _add_early(page: Page, result: BehaviourEvaluation) -> None:
    page.section("Early classification", "How well part of a track foretells the cluster of the whole.")
    with page.figure(
        "early", "Against the share of a track's 0.4 s chunks seen, like Figure 8. Bands are 95% intervals.", 3.3
    ) as figure:
        axes = figure.subplots(1, 3, sharey=True)
        for ax, measure in zip(axes, _EARLY, strict=True):
            plot_curves(ax, result.scores[result.scores["measure"] == measure], shares=True)
            ax.scatter(0.2, published.BEHAVIOURS["F1 at 20% seen"], marker="*", s=70, color="black", label="published")
            ax.set(title=measure)
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        f"The paper's method with and without QTC, like Table 1. McNemar's Z is {result.mcnemar_z:.1f}, where above "
        f"zero favours QTC (published: {mcnemar_z(*published.DISCORDANT):.1f}). Parts of one track are not "
        "independent, so both overstate the evidence."
    )
    page.table("contingency", caption, result.contingency.reset_index(names=""))


def _add_truth(page: Page, result: BehaviourEvaluation) -> None:
    destinations = result.scores[result.scores["measure"] == "destination accuracy"]
    if destinations.empty:
        return
    page.section("Against the truth", "Only the supervised ceiling and the commonest destination saw labels.")
    caption = f"Naming the true destination, and holding the person's true position {HORIZON:g} s after the track ends."
    with page.figure("truth", caption, 3.6) as figure:
        left, right = figure.subplots(1, 2)
        plot_curves(left, destinations, shares=True)
        left.set(ylabel="destination accuracy", ylim=(0, min(1.01, 1.25 * left.get_ylim()[1])))
        plot_hit_rates(right, result.areas)
        figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    if len(result.novelty):
        anomalies = result.known.anomalous.sum()
        caption = f"Finding the {anomalies} anomalous tracks. Intervals resample the people."
        page.scores("novelty", caption, result.novelty.assign(measure="AUROC"), ["measure"], "method", shares=True)
