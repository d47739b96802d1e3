"""The reports on encounters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.experiments import published
from passerby.experiments.comparison import MEASURES, Habits
from passerby.experiments.encounter_baselines import ANGLE, FOREST
from passerby.experiments.encounter_scores import BALANCED, DEFAULT, PAPER, SIDE_LEAD
from passerby.experiments.encounters import EncounterEvaluation
from passerby.qsr import EncounterClassifier, neighbourhood_graph
from passerby.qsr.hmm import hmm_graph, most_probable_path
from passerby.qsr.qtc import QTC_C
from passerby.report.behaviour_figures import plot_curves
from passerby.report.graphs import plot_hmm, plot_neighbourhood
from passerby.report.page import Page
from passerby.report.style import literal


def plot_grid(ax: Axes, grid: pd.DataFrame) -> None:
    """Each class's rate under each smoothing and threshold, from `paper_grid`, with the published range."""
    classes = list(grid.groupby("class", sort=False))
    for number, (name, rows) in enumerate(classes):
        x = np.arange(len(rows)) + 0.8 * (number + 0.5) / len(classes) - 0.4
        ax.bar(x, rows["mean"], 0.8 / len(classes), yerr=rows["high"] - rows["mean"], label=literal(name))
    ax.axhspan(
        min(published.LOWEST_RECALL.values()),
        max(published.ENCOUNTER_RECALL.values()),
        color="0.88",
        zorder=0,
        label="published range",
    )
    ax.set_xticks(np.arange(len(rows)), rows["smoothing"] + "\n" + rows["threshold"])
    ax.set(ylabel="classification rate", ylim=(0, 1.02))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)


def add_hmm_graphs(page: Page, model: EncounterClassifier) -> None:
    """Each class's pruned HMM, like the paper's Figure 8, for up to six classes."""
    for number, (name, hmm) in enumerate(list(model.hmms_.items())[:6]):
        caption = (
            f"The HMM of {name}, pruned at a probability of 0.15. A state is the human towards (-) or away (+), the "
            f"robot likewise, then each to the left (-) or right (+). "
            f"Likeliest path: {', '.join(most_probable_path(hmm))}."
        )
        graph = hmm_graph(hmm)
        with page.figure(f"hmm_{number}", caption, min(2.2 + len(graph) / 12, 6)) as figure:
            plot_hmm(figure.subplots(), graph)


def add_recalls(page: Page, name: str, caption: str, scores: pd.DataFrame) -> None:
    """A table of `recalls`, with the published rates if the classes are the paper's."""
    if set(scores["class"]) == {*published.ENCOUNTER_RECALL, BALANCED}:
        theirs = pd.Series(published.ENCOUNTER_RECALL, name="mean").rename_axis("class").reset_index()
        scores = pd.concat([scores, theirs.assign(method="published, on other data", seen=1.0)])
    page.scores(name, caption, scores.assign(seen=scores["seen"].map("{:.0%}".format)), ["class", "seen"], "method")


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
    page.section("Scores", f"{how}. Intervals are 95%, for the number of encounters. No answer counts as a wrong one.")
    shown = scores[(scores["seen"] == 1) | ((scores["seen"] == 0.3) & (scores["class"] == BALANCED))]
    add_recalls(
        page,
        "recalls",
        "Each class's recall, and their mean.",
        shown.sort_values("seen", ascending=False, kind="stable"),
    )
    if len(result.with_failures):
        balanced = result.with_failures[result.with_failures["class"] == BALANCED]
        add_recalls(page, "with_failures", "The table above leaves out tracker failures; here they are in.", balanced)
    with page.figure("early", "Classifying an encounter that is still going on.", 3.4, 7) as figure:
        plot_curves(ax := figure.subplots(), scores[scores["class"] == BALANCED])
        ax.set(xlabel="fraction seen", ylabel=BALANCED)
        ax.legend(loc="lower right")
    _add_paper(page, result)
    page.section("Confidence and forecasts", "A calibrated model is right about as often as it is confident.")
    page.table("calibration", "Answers by confidence, over all fractions seen.", result.calibration)
    if len(result.rejection):
        page.table("rejection", 'Answering "none" to a class that was never learned, on one split.', result.rejection)
    forecasts = result.scores[(result.scores["task"] != "class") & (result.scores["class"] != BALANCED)]
    if len(forecasts):
        caption = f"Accuracy of the passing side {SIDE_LEAD:g} s ahead, and of the state after the first half."
        page.scores("forecasts", caption, forecasts, ["task"], "method")
    page.section("The models", "HMMs over QTC_C, at 0.3 s and 5 cm as in the paper's Figure 8.")
    add_hmm_graphs(page, result.model)
    with page.figure(
        "neighbourhood", "The 81 states and their 1,088 legal transitions, like Figure 3.", 6, 7
    ) as figure:
        plot_neighbourhood(figure.subplots(), neighbourhood_graph(QTC_C))


def add_comparison(page: Page, habits: dict[str, Habits], gaps: pd.DataFrame) -> None:
    """What `compare` found."""
    for pair, rows in gaps.groupby("pair", sort=False):
        page.findings.append(
            f"Gaps between {pair}: {', '.join(f'{m} {v:.2f}' for m, v in rows[['measure', 'mean']].to_numpy())}."
        )
    if len(habits) == 2:
        page.findings.append("For a yardstick, add a second real dataset with --yardstick.")
    page.scores("gaps", "Wasserstein distances, and the states' Jensen-Shannon divergence.", gaps, ["measure"], "pair")
    with page.figure("habits", "The share of encounters up to each value.", 3.2) as figure:
        for ax, (column, title) in zip(figure.subplots(1, 3, sharey=True), MEASURES.items(), strict=True):
            for name, one in habits.items():
                values = one.measures[column].dropna().sort_values()
                ax.step(values, np.linspace(0, 1, len(values) + 1)[1:], where="post", label=literal(name))
            ax.set(xlabel=title)
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    shares = pd.DataFrame({literal(name): one.states.mean(axis=0) for name, one in habits.items()}, QTC_C.labels)
    with page.figure("states", "The share of time in the commonest QTC_C states.", 3.2) as figure:
        shares.loc[shares.max(axis=1).nlargest(20).index].plot.bar(ax=figure.subplots(), width=0.8)
    medians = pd.DataFrame({name: one.measures.median() for name, one in habits.items()}).rename(MEASURES)
    medians.loc["encounters"] = [len(one.measures) for one in habits.values()]
    page.table("medians", "Medians over the encounters.", medians.reset_index(names="measure"))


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
        page.scores("grid", caption, result.grid, ["smoothing", "threshold", "illegal transitions"], "class")
    if len(result.policies):
        theirs = pd.Series(published.POLICY_RECALL, name="mean").rename_axis(["within", "class"]).reset_index()
        theirs = theirs.merge(result.policies[["within", "class"]].drop_duplicates()).assign(method="published")
        caption = "Hypothesis 2: QTC_C alone cannot tell the robot's policy. The recall of each, within each class."
        page.scores("policies", caption, pd.concat([result.policies, theirs]), ["within", "class"], "method")
