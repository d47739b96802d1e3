"""The report of `behaviours evaluate`."""

import math
import textwrap

import numpy as np
import pandas as pd

from passerby.experiments import published
from passerby.experiments.behaviours.destination_scores import ACCURACY
from passerby.experiments.behaviours.evaluation import BehaviourEvaluation
from passerby.experiments.behaviours.methods import AHEAD, DEFAULT, MIDPOINT, PAPER, PRIOR, QDC_ONLY
from passerby.experiments.behaviours.scores import AGREEMENT
from passerby.experiments.behaviours.truth import CHUNK, HORIZON
from passerby.experiments.glossary.measures import measure
from passerby.experiments.glossary.methods import PUBLISHED
from passerby.experiments.statistics import mcnemar_z
from passerby.qsr import BehaviourModel, qstag
from passerby.report.behaviour_figures import TITLE_WIDTH, plot_members, plot_target_area
from passerby.report.graphs import plot_qstag
from passerby.report.numbers import listed, number_text
from passerby.report.opening_replay import add_replay, busiest_start
from passerby.report.page import Page
from passerby.report.score_figures import axis_label, plot_curves, plot_hit_rates
from passerby.tracks import Dataset, Tracks

EARLY_F1 = "F1 at 20% seen"
INTRODUCTION = (
    "A robot sees pieces of walks, called tracks. Without labels, each method groups them into behaviours, which are "
    "routes that many people take, or names the place that a person is going to."
)
_EARLY = ("precision", "recall", "F1")
_ACROSS, _OPENING = 4, 8  # behaviours in a row, and in the opening picture
_REPLAYED = 60.0  # s
_MOST_DRAWN = 4000  # tracks, of which each panel takes its own
_TITLE_LINE = 0.14  # inches for each line above a behaviour's picture
_TITLE_EXTRA = 1.5  # lines besides the description: the heading, and a gap


def add_behaviour_evaluation(page: Page, result: BehaviourEvaluation, dataset: Dataset) -> None:
    """Everything that `evaluate_behaviours` found in these data."""
    model, tracks, page.topic = result.models[DEFAULT], result.known.tracks, "behaviours"
    parts = "calendar weeks" if result.fold_kind == "week" else "blocks of time"
    page.about.insert(
        0,
        f"{INTRODUCTION} The {len(result.known):,} tracks that move 1 m or more were split into {result.folds} "
        f"{parts}, called folds. Each fold was tested with models that learned from the others. The tests follow "
        f"{published.BEHAVIOUR_PAPER}, which this page calls the paper.",
    )
    page.warnings.append(
        "F1, precision, recall and the occupancy scores compare a model with itself. They do not show that its "
        "behaviours are true, and a model with fewer of them (k) scores higher."
    )
    page.findings += _findings(result)
    add_largest_behaviours(page, model, tracks)
    start = busiest_start(tracks[result.known.folds()[1] == result.folds - 1], _REPLAYED)
    words = f"Replay a busy minute of the last fold, with the predictions of {DEFAULT}"
    add_replay(page, words, dataset, start=start, end=start + _REPLAYED, behaviours=model, title="Motion behaviours")
    page.lead = len(page.blocks)
    terms = ["track", "landmark", "target area", "k-means", "QDC", "QTC", "95% interval"]
    page.define(result.scores["method"], ["k", AGREEMENT, ACCURACY, EARLY_F1], terms)
    _add_truth(page, result)
    page.section("All scores", "An empty cell is a score that the method cannot have.")
    add_behaviour_scores(page, result.scores, "Means over the folds, with 95% intervals.")
    _add_early(page, result)
    page.section("More data", "Trained on the first folds and tested on the last, as in the paper's Table 3.")
    table = result.accumulating.rename(columns=lambda name: name.replace("F1", "occupancy F1"))
    page.table("accumulating", "Each method's k and occupancy F1, as the training data grow.", table)
    page.section("What was learned", "These pictures are of the models of the last fold.")
    if model.n_behaviours_ > _OPENING:
        _add_behaviours(page, "more_behaviours", "The other behaviours", model, tracks, slice(_OPENING, None))
    _add_example(page, result, tracks[np.argsort(tracks.displacement())[len(tracks) * 3 // 4]])


def add_largest_behaviours(page: Page, model: BehaviourModel, tracks: Tracks) -> None:
    """A panel for each of the largest behaviours, like the paper's Figure 7."""
    which = f"The {_OPENING} largest of the {model.n_behaviours_}" if model.n_behaviours_ > _OPENING else "The"
    _add_behaviours(page, "behaviours", f"{which} behaviours that {DEFAULT} found", model, tracks, slice(_OPENING))


def _add_behaviours(page: Page, name: str, which: str, model: BehaviourModel, tracks: Tracks, ranks: slice) -> None:
    chosen = np.argsort(-model.sizes_, kind="stable")[ranks]
    width, height = np.ptp(np.vstack([tracks.xy, model.landmarks_[["x", "y"]]]), axis=0) + 1
    lines = max(len(textwrap.wrap(model.descriptions_[behaviour], TITLE_WIDTH)) for behaviour in chosen)
    title, picture = _TITLE_LINE * (_TITLE_EXTRA + lines), 2.5 * float(np.clip(height / width, 0.3, 1.5))
    caption = (
        f"{which}, with their share of the tracks. Tracks run from orange to blue, and arrows show the mean direction."
    )
    tracks, rows = tracks[:: len(tracks) // _MOST_DRAWN + 1], math.ceil(len(chosen) / _ACROSS)
    labels = model.predict(tracks)
    with page.figure(name, caption, (picture + title) * rows - title) as figure:
        figure.set_layout_engine(None)  # the panels are alike, and solving for their places takes seconds
        grid = figure.add_gridspec(rows, _ACROSS, left=0, right=1, bottom=0, top=1, wspace=0.02, hspace=title / picture)
        for place, behaviour in enumerate(chosen):
            plot_members(figure.add_subplot(grid[place]), model, tracks[labels == behaviour], behaviour)


def add_behaviour_scores(page: Page, scores: pd.DataFrame, caption: str) -> None:
    """The main measures of each method, from `method,measure,seen,mean,low,high`, beside the published ones."""
    early = scores[(scores["measure"] == "F1") & (scores["seen"] == 0.2)].assign(measure=EARLY_F1)
    whole = scores[(scores["seen"] == 1) & ~scores["measure"].isin(_EARLY)]
    theirs = pd.DataFrame({"measure": list(published.BEHAVIOURS), "mean": published.BEHAVIOURS.values()})
    ours = pd.concat([whole, early]).drop(columns="seen")
    table = pd.concat([ours, theirs[theirs["measure"].isin(ours["measure"])].assign(method=PUBLISHED)])
    table = table.sort_values("measure", key=lambda names: names.map(_table_order), kind="stable")
    page.scores("behaviour_scores", caption, table, ["measure"], "method")


def _table_order(name: str) -> int:
    """Scores against the truth stand first, and then k and those that must be read beside it."""
    one = measure(name)
    return 2 if one.self_scored or name.startswith("occupancy") else 0 if one.better else 1


def _findings(result: BehaviourEvaluation) -> list[str]:
    def scores(name: str, *others: str, seen: float = 1.0, form: str = ".2f") -> str:
        return listed(f"{result.score(one, name, seen):{form}} for {one}" for one in (DEFAULT, PAPER, *others))

    counts = listed(f"{number_text(result.score(one, 'k'), 0)} for {one}" for one in (DEFAULT, PAPER))
    found = [f"The mean number of behaviours (k) is {counts}."]
    if not math.isnan(result.score(AHEAD, ACCURACY)):
        found += [
            f"The agreement with true routes (0 is chance, and 1 is perfect) is {scores(AGREEMENT, MIDPOINT)}.",
            f"The share of true destinations that are named is {scores(ACCURACY, PRIOR, AHEAD, form='.0%')}.",
        ]
    else:
        found.append("These data have no true destinations. If they are whole tracks, --fragments provides them.")
    if result.areas:
        sizes = listed(f"{result.area(method, 0.5):.1f} m² for {method}" for method in (DEFAULT, PAPER))
        found.append(f"The area that holds half the people {HORIZON:g} s after their track ends is {sizes}.")
    early = scores("F1", seen=0.2)
    return [*found, f"The first fifth of a track foretells the behaviour of the whole with an F1 of {early}."]


def _add_early(page: Page, result: BehaviourEvaluation) -> None:
    page.section(
        "Early classification",
        "How well the beginning of a track foretells the cluster that the same model gives to the whole track.",
    )
    caption = (
        f"Against the fraction of a track's {CHUNK:g} s chunks seen, like the paper's Figure 8, "
        "with 95% intervals as bands."
    )
    with page.figure("early", caption, 3.3) as figure:
        for ax, name in zip(figure.subplots(1, 3, sharey=True), _EARLY, strict=True):
            plot_curves(ax, result.scores[result.scores["measure"] == name])
            ax.set(title=axis_label(name, " "))
        ax.scatter(0.2, published.BEHAVIOURS[EARLY_F1], marker="*", s=70, color="black", label=PUBLISHED)
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        f"How many beginnings of tracks got the cluster of the whole, by {PAPER} (QDC and QTC) and by {QDC_ONLY}, like "
        f"the paper's Table 1. McNemar's Z is {result.mcnemar_z:.1f}, where above zero favours QTC (published: "
        f"{mcnemar_z(*published.DISCORDANT):.1f}). Parts of one track are not independent, so both overstate the "
        "evidence."
    )
    page.table("contingency", caption, result.contingency.reset_index(names=""))
    page.define(measures=[*_EARLY, "McNemar's Z"])


def _add_truth(page: Page, result: BehaviourEvaluation) -> None:
    destinations = result.scores[result.scores["measure"] == ACCURACY]
    if destinations.empty:
        return
    page.section("Against the truth", "Only supervised ceiling and commonest destination saw any true destination.")
    caption = "Naming the true destination from a fraction of the track. Bands are 95% intervals."
    caption += f" On the right, holding the person {HORIZON:g} s after the track ends." * bool(result.areas)
    with page.figure("truth", caption, 3.6) as figure:
        left, *right = figure.subplots(1, 1 + bool(result.areas), squeeze=False).flat
        plot_curves(left, destinations)
        left.set(ylabel=axis_label(ACCURACY), ylim=(0, min(1.01, 1.25 * left.get_ylim()[1])))
        for ax in right:
            plot_hit_rates(ax, result.areas)
        figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    page.define(measures=["hit rate"] * bool(result.areas))
    if len(result.novelty):
        caption = f"Finding the {result.known.anomalous.sum()} anomalous tracks."
        caption += " Intervals resample the people." * bool((result.novelty["low"] < result.novelty["high"]).any())
        page.scores("novelty", caption, result.novelty.assign(measure="novelty AUROC"), ["measure"], "method")


def _add_example(page: Page, result: BehaviourEvaluation, track: Tracks) -> None:
    grids = {method: result.models[method].target_areas(track, seconds=HORIZON)[0] for method in (PAPER, DEFAULT)}
    if drawn := {method: grid for method, grid in grids.items() if grid}:
        caption = "One track, ending at the dot, and its target area. Darker is likelier. Like the paper's Figure 6."
        with page.figure("target_area", caption, 3.2, 5 * len(drawn)) as figure:
            for place, (method, grid) in enumerate(drawn.items(), 1):
                plot_target_area(ax := figure.add_subplot(1, len(drawn), place), result.models[method], track, grid)
                ax.set_title(method)
    episodes = result.models[DEFAULT].predictor_.encoder.episodes(track)
    if len(episodes):
        caption = (
            "The QSTAG of a track's first episodes with one landmark, like the paper's Figure 3. From the top: the "
            "objects, their relations, and the order of those in time. The person heads for the landmark (-), away "
            "from it (+), or neither (0)."
        )
        with page.figure("qstag", caption, 2.6, 7) as figure:
            plot_qstag(figure.subplots(), qstag(episodes[episodes["object"] == episodes["object"].mode()[0]].head(4)))
        page.define(words=["QSTAG", "episode (of a relation)"])
