"""The reports on policies."""

from collections.abc import Sequence

import pandas as pd

from passerby.experiments.policies.evaluation import PolicyResults, Replay
from passerby.experiments.policies.learning_loop import CURIOUS, SHUFFLED
from passerby.report.page import Page
from passerby.report.policy_figures import METRIC_NAMES, plot_experience, plot_means, plot_trade_off, policy_colours
from passerby.report.policy_words import (
    INTERVALS,
    add_glossary,
    interval_text,
    leakage_text,
    outcome_text,
    setting_of,
    verdict,
)
from passerby.report.replay import write_replay
from passerby.sim.envs.tasks.registry import TASKS
from passerby.tracks import write_csv

DRAWN = ("success", "collisions", "time_to_goal", "intrusions", "delay")


def add_policy_evaluation(page: Page, results: PolicyResults, baseline: str) -> None:
    """The scores under an opening picture, and a replay of each policy's worst episode."""
    worst = pd.concat(map(results.worst, results.policies))
    _add_picture(page, results, baseline)
    page.lead = len(page.blocks)
    add_replays(page, worst, results.replays(worst, baseline))
    _add_details(page, results, baseline)


def add_policy_scores(page: Page, results: PolicyResults, baseline: str) -> None:
    """The findings, the means and their paired differences, and every episode as a file."""
    _add_picture(page, results, baseline)
    _add_details(page, results, baseline)


def _add_picture(page: Page, results: PolicyResults, baseline: str) -> None:
    page.findings += _findings(results, baseline)
    page.section(
        f"The task {results.task}",
        f"A policy decides how a robot moves. {TASKS[results.task].description} {setting_of(results)}",
    )
    caption = f"Each policy's mean per episode. {INTERVALS[results.sampling_unit]}"
    with page.figure("means", caption, 1.0 + 0.26 * len(results.policies)) as figure:
        plot_means(figure.subplots(1, len(DRAWN), sharey=True), results.summary, DRAWN)


def _add_details(page: Page, results: PolicyResults, baseline: str) -> None:
    summary, differences = results.summary, results.differences(baseline)
    if len(differences):
        page.section(
            f"Compared with {baseline}",
            f"Each policy's result minus that of {baseline}, episode by episode. If an interval does not contain 0, "
            "the difference is unlikely to be chance. A finding calls a policy better only if it also has at least "
            "as much success, and no more collisions.",
        )
        caption = f"Each policy minus {baseline}."
        with page.figure("differences", caption, 1.0 + 0.26 * differences["policy"].nunique()) as figure:
            axes = figure.subplots(1, len(DRAWN), sharey=True)
            plot_means(axes, differences, DRAWN, policy_colours(results.policies))
        page.scores("differences", f"Paired differences from {baseline}.", named(differences), ["metric"], "policy")
    page.section("All measures", "The small numbers are the 95% intervals. An empty cell has no successful episode.")
    with page.figure("trade_off", "Each policy's mean per episode, with its intervals.", 3.4, 6.5) as figure:
        plot_trade_off(figure.subplots(), summary, "time", _main_metric(results.task))
    page.scores("policies", "Means per episode.", named(summary), ["metric"], "policy")
    write_csv(results.episodes, page.folder / "episodes.csv")
    page.links("Every episode's metrics.", {"episodes.csv": "episodes.csv"})
    add_glossary(page, results.policies)


def add_replays(page: Page, worst: pd.DataFrame, replays: Sequence[Replay]) -> None:
    """A link to a replay of each of these episodes."""
    files = {}
    for number, (row, replay) in enumerate(zip(worst.itertuples(), replays, strict=True), 1):
        ending = "succeeds" if row.success else "times out" if row.timeout else "fails"
        ending += f" in {row.time:.0f} s, with {row.intrusions:.1f} person-s of intrusions"
        ending += f" and {row.collisions:.0f} collision{'s' * int(row.collisions > 1)}" if row.collisions else ""
        file = files[f"{row.policy} in {row.place}, seed {row.seed}: {ending}"] = page.folder / f"worst_{number}.html"
        title = f"The worst episode of {row.policy}"
        write_replay(out=file, title=title, **replay._asdict())
    page.links(
        "Replays of the worst episodes: a failure if there is one, with the most collisions and intrusions.", files
    )


def add_long_loop(page: Page, task: str, table: pd.DataFrame) -> None:
    """What `long_loop` found."""
    main, last = _main_metric(task), table["days"].max()
    curious = table["policy"].isin(CURIOUS.values())

    def value(policy: str, day: int = 0, metric: str = main) -> str:
        rows = table[(table["policy"] == policy) & (table["metric"] == metric) & (table["days"].fillna(0) == day)]
        return interval_text(*rows[["mean", "low", "high"]].iloc[0])

    page.findings.append(
        f"For learned, {METRIC_NAMES[main]} goes from {value('learned')} with no experience, to {value('learned', 1)} "
        f"after one day and {value('learned', last)} after {last}. "
        f"Reactive has {value('reactive')}, and the oracle {value('oracle')}. "
        f"On the last day, learned has {value('learned', last, 'collisions')} collisions an episode, and delays people "
        f"by {value('learned', last, 'delay')} s."
    )
    final = table[(table["metric"] == main) & (table["days"] == last) & ~curious]
    for row in final.itertuples():
        change = interval_text(row.change, row.change_low, row.change_high)
        page.findings.append(f"From day 0 to day {last}, on the same episodes, {row.policy} changes by {change}.")
    control = "The control, shuffled, has a traffic model whose places and times are mixed up. "
    page.section(
        "Learning on the job",
        f"{TASKS[task].description} Each morning the robot meets the same episodes, with that night's model. "
        + (control if SHUFFLED in set(final["policy"]) else "")
        + INTERVALS[table.attrs["sampling_unit"]],
    )
    with page.figure("experience", "Means per episode, with 95% intervals.", 3.2) as figure:
        for ax, metric in zip(axes := figure.subplots(1, 2), (main, "time"), strict=True):
            plot_experience(ax, table[~curious], metric)
        axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    page.lead = len(page.blocks)
    if curious.any():
        page.findings.append(
            f"Approaching only novel tracks, after {last} days it reaches {value(CURIOUS['anomalous'], last)} of the "
            f"anomalous walkers, and {value(CURIOUS['ordinary'], last)} of the ordinary ones. "
            f"Towards the anomalous ones, it has {value(CURIOUS['anomalous'], last, 'collisions')} collisions an "
            f"episode, and delays people by {value(CURIOUS['anomalous'], last, 'delay')} s."
        )
        with page.figure(
            "curiosity", "The share of walkers reached by a robot that approaches only novel tracks.", 3.2, 7.5
        ) as figure:
            plot_experience(ax := figure.subplots(), table[curious], "success")
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    shown = named(table[table["metric"].isin([*DRAWN, "time"])])
    page.scores(
        "experience",
        "Means per episode.",
        shown.assign(days=shown["days"].astype("str").fillna("any")),
        ["policy", "days"],
        "metric",
    )
    add_glossary(page, table["policy"][~curious].unique(), [*DRAWN, "time"])


def _findings(results: PolicyResults, baseline: str) -> list[str]:
    gaps, lines = results.differences(baseline).set_index(["policy", "metric"]), []
    for name in sorted(results.policies, key=lambda name: name != baseline):
        line = f"{name} {outcome_text(results.summary, name)}."
        if name != baseline:
            line += " " + verdict(gaps.loc[name], baseline, _main_metric(results.task))
        lines.append(line)
    if results.leakage:
        lines[0] = f"{leakage_text(results)} {lines[0]}"
    return lines


def _main_metric(task: str) -> str:
    return "success" if task == "approach" else "intrusions"


def named(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its metrics as a reader sees them."""
    return table.assign(metric=table["metric"].replace(METRIC_NAMES))
