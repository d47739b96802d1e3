"""The reports on encounters."""

import pandas as pd

from passerby.experiments import published
from passerby.experiments.comparison import MEASURES, STATES, Habits
from passerby.experiments.encounters.baselines import ANGLE, FOREST
from passerby.experiments.encounters.evaluation import EncounterEvaluation
from passerby.experiments.encounters.scores import BALANCED, DEFAULT, PAPER, SIDE_LEAD
from passerby.qsr import EncounterClassifier, neighbourhood_graph
from passerby.qsr.hmm import hmm_graph, most_probable_path
from passerby.qsr.qtc import QTC_C
from passerby.report.encounter_figures import plot_grid, plot_habits, plot_states
from passerby.report.graphs import plot_hmm, plot_neighbourhood
from passerby.report.page import Page
from passerby.report.score_figures import plot_curves
from passerby.report.style import literal

_STATE = "A state is the human towards (-) or away (+), the robot likewise, then each to the left (-) or right (+)."
_GAPS = {
    MEASURES["speed"]: "{:.2f} m/s in walking speed",
    MEASURES["passing"]: "{:.2f} m in passing distance",
    MEASURES["avoidance"]: "{:.2f} m in where avoidance starts",
    STATES: "{:.2f} bits in QTC states",
}


def add_hmm_graphs(page: Page, model: EncounterClassifier) -> None:
    """Each class's pruned HMM, like the paper's Figure 8, for up to six classes."""
    for number, (name, hmm) in enumerate(list(model.hmms_.items())[:6]):
        caption = (
            f"The HMM of {name}, pruned at a probability of 0.15. Wider arrows are likelier, and grey ones lead back. "
            f"{_STATE if number == 0 else ''} Likeliest path: {', '.join(most_probable_path(hmm))}."
        )
        graph = hmm_graph(hmm)
        with page.figure(f"hmm_{number}", caption, min(2.2 + len(graph) / 12, 6)) as figure:
            plot_hmm(ax := figure.subplots(), graph)
            ax.set_title(literal(name), loc="left", weight="bold")


def add_recalls(page: Page, name: str, caption: str, scores: pd.DataFrame) -> None:
    """A table of `recalls`, with the published rates if the classes are the paper's."""
    if set(scores["class"]) == {*published.ENCOUNTER_RECALL, BALANCED}:
        theirs = pd.Series(published.ENCOUNTER_RECALL, name="mean").rename_axis("class").reset_index()
        scores = pd.concat([scores, theirs.assign(method="published, on other data", seen=1.0)])
    page.scores(
        name, caption, scores.assign(seen=scores["seen"].map("{:.0%}".format)), ["class", "seen"], "method", shares=True
    )


def add_encounter_evaluation(page: Page, result: EncounterEvaluation) -> None:
    """Everything that `evaluate_encounters` found."""
    scores = result.scores[result.scores["task"] == "class"]
    for seen, words in ((1.0, "whole encounters"), (0.3, "the first 30%")):
        default, paper, angle, forest = (result.score(method, seen=seen) for method in (DEFAULT, PAPER, ANGLE, FOREST))
        page.findings.append(
            f"Balanced accuracy over {scores['class'].nunique() - 1} classes, from {words}: {default:.3f} (the paper's "
            f"method {paper:.3f}, the angle between headings {angle:.3f}, a forest on metric features {forest:.3f})."
        )
    how = (
        "Trained on one dataset and tested on the other"
        if result.transfer
        else "Cross-validated, by group if there are groups"
    )
    page.section("Scores", f"{how}. Intervals are 95%, for the number of encounters. A missing answer counts as wrong.")
    shown = scores[(scores["seen"] == 1) | ((scores["seen"] == 0.3) & (scores["class"] == BALANCED))]
    add_recalls(
        page,
        "recalls",
        "Each class's recall, and their mean.",
        shown.sort_values("seen", ascending=False, kind="stable"),
    )
    if len(result.with_failures):
        balanced = result.with_failures[result.with_failures["class"] == BALANCED]
        add_recalls(
            page, "with_failures", "The same with the tracker failures, which the table above leaves out.", balanced
        )
    with page.figure(
        "early", "Classifying an encounter that is still going on. Bands are 95% intervals.", 3.4, 8
    ) as figure:
        plot_curves(ax := figure.subplots(), scores[scores["class"] == BALANCED], shares=True)
        ax.set(ylabel=BALANCED)
        figure.legend(loc="outside upper center", ncols=4)
    _add_paper(page, result)
    page.section("Confidence and forecasts", "A calibrated model is right about as often as it is confident.")
    page.table("calibration", "Answers by confidence, over all fractions seen.", result.calibration)
    if len(result.rejection):
        page.table("rejection", 'Answering "none" to a class that was never learned, on one split.', result.rejection)
    forecasts = result.scores[(result.scores["task"] != "class") & (result.scores["class"] != BALANCED)]
    if len(forecasts):
        caption = f"Accuracy of the passing side {SIDE_LEAD:g} s ahead, and of the state after the first half."
        page.scores("forecasts", caption, forecasts, ["task"], "method", shares=True)
    page.section("The models", "HMMs over QTC_C, at 0.3 s and 5 cm as in the paper's Figure 8.")
    add_hmm_graphs(page, result.model)
    with page.figure(
        "neighbourhood", "The 81 states and their 1,088 legal transitions, like Figure 3.", 6, 7
    ) as figure:
        plot_neighbourhood(figure.subplots(), neighbourhood_graph(QTC_C))


def add_comparison(page: Page, habits: dict[str, Habits], gaps: pd.DataFrame) -> None:
    """What `compare` found."""
    for pair, rows in gaps.groupby("pair", sort=False):
        worded = [_GAPS[measure].format(gap) for measure, gap in rows[["measure", "mean"]].values]
        page.findings.append(f"{pair} differ by {', '.join(worded)}.")
    if len(habits) == 2:
        page.findings.append("For a yardstick, add a second real dataset with --yardstick.")
    page.section("Gaps", "Zero means alike. Resampling adds a little to any gap, so no interval reaches zero.")
    caption = "Wasserstein distances, and the states' Jensen-Shannon divergence, with 95% bootstrap intervals."
    page.scores("gaps", caption, gaps, ["measure"], "pair")
    page.section("Habits", "How the people of each dataset walk and pass.")
    with page.figure("habits", "The share of encounters up to each value.", 3.2) as figure:
        for ax, measure in zip(figure.subplots(1, 3, sharey=True), MEASURES, strict=True):
            plot_habits(ax, habits, measure)
            ax.label_outer()
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    with page.figure("states", f"The commonest states. {_STATE}", 3.2) as figure:
        plot_states(figure.subplots(), habits)
    medians = [
        {"dataset": name, "encounters": len(one.measures), **one.measures.median()} for name, one in habits.items()
    ]
    page.table("medians", "Medians over the encounters.", pd.DataFrame(medians).rename(columns=MEASURES))


def _add_paper(page: Page, result: EncounterEvaluation) -> None:
    if len(result.grid):
        page.section("The paper's hypotheses", "Five folds ten times, with the paper's 95% interval over the 50 rates.")
        with page.figure("grid", "Hypothesis 1: the classes can be told apart. Like Figure 9.", 3.4, 8) as figure:
            plot_grid(figure.subplots(), result.grid)
        caption = (
            "Published at 0.1 s and 1 cm: head-on {head_on:.3f} and overtaking {overtaking:.3f}".format(
                **published.ENCOUNTER_RECALL
            )
            + f", with up to {published.ILLEGAL_TRANSITIONS} illegal transitions in 207 encounters."
        )
        page.scores(
            "grid", caption, result.grid, ["smoothing", "threshold", "illegal transitions"], "class", shares=True
        )
    if len(result.policies):
        theirs = pd.Series(published.POLICY_RECALL, name="mean").rename_axis(["within", "class"]).reset_index()
        theirs = theirs.merge(result.policies[["within", "class"]].drop_duplicates()).assign(method="published")
        caption = "Hypothesis 2: QTC_C alone cannot tell the robot's policy. The recall of each, within each class."
        page.scores(
            "policies", caption, pd.concat([result.policies, theirs]), ["within", "class"], "method", shares=True
        )
