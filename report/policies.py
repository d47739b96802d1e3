"""The reports on policies."""

from collections.abc import Sequence

import pandas as pd

from passerby.experiments.glossary.measures import measure
from passerby.experiments.policies.evaluation import PolicyResults, Replay
from passerby.report.page import Page
from passerby.report.policy_figures import plot_means, plot_trade_off
from passerby.report.policy_words import (
    INTERVALS,
    WORDS,
    leakage_warnings,
    outcome_text,
    same_model_warnings,
    setting_of,
    task_text,
    verdict,
)
from passerby.report.replay import write_replay
from passerby.tracks import write_csv

DRAWN = ("success", "collisions", "time_to_goal", "intrusions", "delay")


def add_policy_evaluation(page: Page, results: PolicyResults, baseline: str) -> None:
    """The scores under an opening picture, and a replay of each policy's worst episode."""
    worst = pd.concat(map(results.worst, results.policies))
    simulated = [place.scenario for place in results.places.values() if not place.scenario.recording]
    page.about.append(f"{task_text(results.task)} {setting_of(results)}")
    page.warnings += leakage_warnings(results)
    page.warnings += same_model_warnings(results.policies, {scenario.walking.model for scenario in simulated})
    page.findings += _findings(results, baseline)
    add_policy_means(page, results)
    add_replays(page, worst, results.replays(worst, baseline))
    page.lead = len(page.blocks)
    if len(results.policies) > 1:
        _add_differences(page, results, baseline)
    _add_all_measures(page, results)


def add_policy_means(page: Page, results: PolicyResults) -> None:
    """A figure of each policy's main measures, with their definitions."""
    page.topic = "policies"
    caption = f"Each dot is a policy's mean per episode, and each line its interval. {INTERVALS[results.sampling_unit]}"
    with page.figure("means", caption, 0.8 + 0.26 * len(results.policies)) as figure:
        plot_means(figure.subplots(1, len(DRAWN), sharey=True), results.summary, DRAWN)
    page.define(measures=DRAWN, words=WORDS)


def _add_differences(page: Page, results: PolicyResults, baseline: str) -> None:
    differences = results.differences(baseline)
    page.section(
        f"Compared with {baseline}",
        f"Each policy's result minus that of {baseline}, episode by episode. If an interval does not contain 0, "
        "the difference is unlikely to be chance. A finding calls a policy better only if it also has at least "
        "as much success, and no more collisions.",
    )
    with page.figure("differences", f"Each policy minus {baseline}.", 0.55 + 0.26 * len(results.policies)) as figure:
        plot_means(figure.subplots(1, len(DRAWN), sharey=True), differences, DRAWN)
    page.scores(
        "differences", f"The differences from {baseline} in all measures.", named(differences), ["metric"], "policy"
    )


def _add_all_measures(page: Page, results: PolicyResults) -> None:
    page.section("All measures", "Each measure is taken in one episode, and then averaged over the episodes.")
    if len(results.policies) > 1:
        main = main_metric(results.task)
        caption = f"Each policy's mean {main} against its mean time, with the intervals of both."
        with page.figure("trade_off", caption, 3.4, 6.5) as figure:
            plot_trade_off(figure.subplots(), results.summary, "time", main)
    caption = "Means per episode." + " An empty cell has no successful episode." * int(results.summary["mean"].hasnans)
    page.scores("policies", caption, named(results.summary), ["metric"], "policy")
    write_csv(results.episodes, page.folder / "episodes.csv")
    page.links("Every episode's measures.", {"episodes.csv": "episodes.csv"})


def add_replays(page: Page, worst: pd.DataFrame, replays: Sequence[Replay]) -> None:
    """A link to a replay of each of these episodes. The first one also plays on the page."""
    files = {}
    for number, (row, replay) in enumerate(zip(worst.itertuples(), replays, strict=True), 1):
        ending = "succeeds" if row.success else "times out" if row.timeout else "fails"
        ending += f" in {row.time:.0f} s, with {row.intrusions:.1f} person-s of intrusions"
        ending += f" and {row.collisions:.0f} collision{'s' * int(row.collisions > 1)}" if row.collisions else ""
        file = files[f"{row.policy} in {row.place}, seed {row.seed}: {ending}"] = page.folder / f"worst_{number}.html"
        title = f"The worst episode of {row.policy}"
        write_replay(out=file, title=title, **replay._asdict())
    page.links(
        "Replays of the worst episodes: a failure if there is one, with the most collisions and intrusions.",
        files,
        preview=True,
    )


def _findings(results: PolicyResults, baseline: str) -> list[str]:
    gaps, lines = results.differences(baseline).set_index(["policy", "metric"]), []
    for name in sorted(results.policies, key=lambda name: name != baseline):
        line = f"{name} {outcome_text(results.summary, name)}."
        if name != baseline:
            line += " " + verdict(gaps.loc[name], baseline, main_metric(results.task))
        lines.append(line)
    return lines


def main_metric(task: str) -> str:
    """The metric by which policies differ most in this task."""
    return "success" if task == "approach" else "intrusions"


def named(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its metrics as a reader sees them."""
    return table.assign(metric=[measure(name).label for name in table["metric"]])
