"""The report of `encounters evaluate`."""

import math

import numpy as np
import pandas as pd

from passerby.experiments import published
from passerby.experiments.encounters.evaluation import GRAPH_SMOOTHING, EncounterEvaluation
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.scores import BALANCED, METHODS, SIDE_LEAD
from passerby.experiments.glossary.methods import PUBLISHED
from passerby.qsr import EncounterClassifier, neighbourhood_graph
from passerby.qsr.hmm import hmm_graph, most_probable_path
from passerby.qsr.qtc import QTC_C
from passerby.report.encounter_figures import plot_encounter, plot_grid
from passerby.report.graphs import plot_hmm, plot_neighbourhood
from passerby.report.numbers import listed
from passerby.report.opening_replay import add_replay
from passerby.report.page import Page
from passerby.report.score_figures import axis_label, plot_curves
from passerby.report.style import literal
from passerby.tracks import Dataset, Encounters

INTRODUCTION = (
    "An encounter is a short meeting of one person and a robot. Each method learns from labelled encounters to tell "
    "their classes apart."
)
_MOST_DRAWN = 6  # classes, as examples and as HMMs
_RECALL = "recall of a class"


def add_encounter_evaluation(
    page: Page, result: EncounterEvaluation, dataset: Dataset, trained: Labelled, tested: Labelled
) -> None:
    """Everything that `evaluate_encounters` found, with the test's data and the encounters of `trained_and_tested`."""
    scores, tested = result.scores[result.scores["task"] == "class"], tested.without_failures()
    how = (
        f"The methods learned from {len(trained):,} encounters, and were tested on {len(tested):,} of other data."
        if result.transfer
        else f"The {len(trained):,} encounters were split into parts, and each part was tested with models that "
        "learned from the others."
    )
    paper = f"The tests follow {published.ENCOUNTER_PAPER}, which this page calls the paper."
    page.about.insert(0, f"{INTRODUCTION} {how} {paper}")
    if result.transfer and (repeated := len(_ends(trained.encounters) & _ends(tested.encounters))):
        page.warnings.append(
            f"{repeated:,} of the test encounters are also training encounters, so each model is compared with what it "
            "was shown, and its scores are too good."
        )
    for seen, words in ((1.0, "a whole encounter"), (0.3, "its first 30%")):
        page.findings.append(f"From {words}, {_accuracy_text(scores[scores['seen'] == seen])}.")
    add_examples(page, tested)
    add_replay(page, "Replay some of the encounters, with their QTC states", dataset, title="Encounters")
    page.lead = len(page.blocks)
    page.define(METHODS, [BALANCED, _RECALL], ["QTC", "QTC state", "HMM", "95% interval"])

    page.section("Scores", "Intervals are 95%, for the number of encounters. A missing answer counts as wrong.")
    shown = scores[(scores["seen"] == 1) | ((scores["seen"] == 0.3) & (scores["class"] == BALANCED))]
    caption = "Each class's recall, and their mean, by the share of the encounter that was seen. Higher is better."
    add_recalls(page, "recalls", caption, shown.sort_values("seen", ascending=False, kind="stable"))
    if len(result.with_failures):
        balanced = result.with_failures[result.with_failures["class"] == BALANCED]
        caption = "The same with the encounters in which the tracker failed, which the table above leaves out."
        add_recalls(page, "with_failures", caption, balanced)
    caption = "Classifying an encounter that is still going on. Bands are 95% intervals."
    with page.figure("early", caption, 3.4, 8) as figure:
        plot_curves(ax := figure.subplots(), scores[scores["class"] == BALANCED])
        ax.set(ylabel=axis_label(BALANCED))
        figure.legend(loc="outside upper center", ncols=4)
    _add_paper(page, result)
    _add_confidence(page, result)
    page.section(
        "The models",
        f"The HMMs of the paper's method. As in its Figure 8, positions are averaged over "
        f"{GRAPH_SMOOTHING.window:g} s, and steps of up to {100 * GRAPH_SMOOTHING.threshold:g} cm are ignored.",
    )
    add_hmm_graphs(page, result.model)
    graph = neighbourhood_graph(QTC_C)
    caption = (
        f"The {len(graph)} QTC states, and the {graph.number_of_edges():,} transitions that continuous motion allows, "
        "like the paper's Figure 3. Each line stands for both directions."
    )
    with page.figure("neighbourhood", caption, 6, 7) as figure:
        plot_neighbourhood(figure.subplots(), graph)


def _accuracy_text(scores: pd.DataFrame) -> str:
    """The balanced accuracy of each method in these rows of `recalls`, as a clause."""
    means = scores[scores["class"] == BALANCED].set_index("method")["mean"]
    each = listed(f"{mean:.1%} for {method}" for method, mean in means.items())
    classes = scores["class"].nunique() - 1
    return f"the share that is put in the right one of {classes} classes (balanced accuracy) is {each}"


def add_examples(page: Page, data: Labelled) -> None:
    """The paths of one encounter of each of the commonest classes."""
    sizes, page.topic = pd.Series(data.labels).value_counts(), "encounters"
    names = sorted(sizes.index[:_MOST_DRAWN])
    which = "each class" if len(names) == len(sizes) else f"each of the {len(names)} commonest classes"
    caption = f"One encounter of {which}, seen from above, in metres. A dot marks where each path starts."
    across = len(names) if len(names) <= 4 else 3
    rows = math.ceil(len(names) / across)
    with page.figure("classes", caption, 0.4 + 2 * rows, min(10, 3.4 * across)) as figure:
        for place, name in enumerate(names, 1):
            own = data.encounters[data.labels == name]
            plot_encounter(ax := figure.add_subplot(rows, across, place), own[np.argsort(own.durations)[len(own) // 2]])
            ax.set_title(literal(f"{name} ({sizes[name]:,} in all)"))
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)


def add_hmm_graphs(page: Page, model: EncounterClassifier, most: int = _MOST_DRAWN) -> None:
    """The likely paths of the first classes' HMMs, like the paper's Figure 8."""
    for number, (name, hmm) in enumerate(list(model.hmms_.items())[:most]):
        graph, path = hmm_graph(hmm), most_probable_path(hmm)
        caption = (
            f"The likely sequences of QTC states in the HMM of {name}. Wider arrows are likelier, and grey ones lead "
            f"back. The likeliest path is orange.\nLikeliest path: {', '.join(path)}."
        )
        with page.figure(f"hmm_{number}", caption, min(2.2 + len(graph) / 12, 6)) as figure:
            plot_hmm(ax := figure.subplots(), graph, path)
            ax.set_title(literal(name), loc="left", family="monospace")  # each further font makes a PDF slower
    page.define(words=["QTC", "QTC state", "HMM"])


def add_recalls(page: Page, name: str, caption: str, scores: pd.DataFrame) -> None:
    """A table of `recalls`, with the published rates if the classes are the paper's."""
    if set(scores["class"]) == {*published.ENCOUNTER_RECALL, BALANCED}:
        theirs = pd.Series(published.ENCOUNTER_RECALL, name="mean").rename_axis("class").reset_index()
        scores = pd.concat([scores, theirs.assign(method=PUBLISHED, seen=1.0)])
    page.scores(
        name, caption, scores.assign(seen=scores["seen"].map("{:.0%}".format)), ["class", "seen"], "method", decimals=3
    )
    page.define(measures=[BALANCED, _RECALL])


def _ends(encounters: Encounters) -> set[tuple[float, ...]]:
    return set(map(tuple, np.c_[encounters.xy[encounters.first], encounters.xy[encounters.last]]))


def _add_paper(page: Page, result: EncounterEvaluation) -> None:
    if len(result.grid):
        pooled = set(result.grid["class"]) - set(result.scores["class"])
        page.section(
            "The paper's hypotheses",
            "The paper's method is tested as it was there: five folds ten times, with a 95% interval over those "
            "rates. Positions are averaged over the smoothing time, and steps below the threshold are ignored."
            + "".join(
                f" Its class {name} pools {listed(PAPER_CLASSES[name])}."
                for name in sorted(pooled & set(PAPER_CLASSES))
            ),
        )
        caption = "Hypothesis 1: QTC states are enough to tell the classes apart. Like the paper's Figure 9."
        with page.figure("grid", caption, 3.4, 8) as figure:
            plot_grid(figure.subplots(), result.grid)
        theirs = listed(f"{name} {rate:.3f}" for name, rate in published.ENCOUNTER_RECALL.items())
        caption = (
            f"Each class's recall. Published at 0.1 s and 1 cm: {theirs}, with up to "
            f"{published.ILLEGAL_TRANSITIONS} illegal transitions in {published.ENCOUNTERS} encounters."
        )
        page.scores(
            "grid", caption, result.grid, ["smoothing", "threshold", "illegal transitions"], "class", decimals=3
        )
        page.define(measures=["illegal transitions"], words=["cross-validation"])
    if len(result.policies):
        rates = pd.Series(published.POLICY_RECALL, name="mean").rename_axis(["within", "class"]).reset_index()
        rates = rates.merge(result.policies[["within", "class"]].drop_duplicates()).assign(method=PUBLISHED)
        caption = (
            "Hypothesis 2: QTC states alone cannot tell how the robot was driven, such as whether it stopped for the "
            "person. This is the recall of each way of driving, within each class of encounter."
        )
        page.scores("policies", caption, pd.concat([result.policies, rates]), ["within", "class"], "method")


def _add_confidence(page: Page, result: EncounterEvaluation) -> None:
    page.section("Confidence and forecasts", "A calibrated model is right about as often as it is confident.")
    page.table("calibration", "The answers in each band of confidence, over all fractions seen.", result.calibration)
    page.define(measures=["confidence", "right"])
    if len(result.rejection):
        page.table("rejection", 'Answering "none" to a class that was never learned, on one split.', result.rejection)
        page.define(measures=result.rejection.columns[1:])
    forecasts = result.scores[(result.scores["task"] != "class") & (result.scores["class"] != BALANCED)]
    if len(forecasts):
        caption = f"Foretelling the passing side {SIDE_LEAD:g} s ahead, and the next QTC state. Higher is better."
        page.scores("forecasts", caption, forecasts, ["task"], "method")
        page.define(measures=forecasts["task"])
