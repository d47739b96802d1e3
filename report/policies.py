"""The reports on policies."""

from collections.abc import Sequence

import pandas as pd

from passerby.experiments.policies.evaluation import PolicyResults, Replay
from passerby.experiments.policies.learning_loop import CURIOUS
from passerby.report.page import Page
from passerby.report.policy_figures import METRIC_NAMES, plot_differences, plot_experience, plot_trade_off
from passerby.report.replay import write_replay
from passerby.tracks import write_csv

_TASKS = {
    "approach": "The robot must stop 0.8 to 1.5 m from a walking person, facing them, by 5 s after their walk ends.",
    "avoid": "The robot must drive a stretch of its patrol, and keep out of people's way.",
    "corridor": "The robot must reach its next waypoint, while someone comes the other way or from behind.",
}
_INTERVALS = {
    "places": "Intervals are 95%, over the places, so they allow for the differences between places of this kind.",
    "episodes": "Intervals are 95%, over the episodes, so they hold only for this one place.",
}
_DRAWN = ("success", "time", "intrusions", "delay")


def add_policy_evaluation(page: Page, results: PolicyResults, baseline: str) -> None:
    """The scores, and a replay of each policy's worst episode."""
    add_policy_scores(page, results, baseline)
    worst = pd.concat(map(results.worst, results.policies))
    add_replays(page, worst, results.replays(worst))


def add_policy_scores(page: Page, results: PolicyResults, baseline: str) -> None:
    """The findings, the means and their paired differences, and every episode as a file."""
    summary, differences, main = results.summary, results.differences(baseline), _main_metric(results.task)
    page.findings += _findings(summary, differences, baseline, main)
    count, places = len(results.episodes) // len(results.policies), len(results.places)
    where = f"{places} places" if places > 1 else next(iter(results.places))
    page.section(
        f"Policies on {results.task}",
        f"{_TASKS[results.task]} Each policy had the same {count:,} episodes, in {where}. "
        + _INTERVALS[results.sampling_unit],
    )
    with page.figure("trade_off", "Each policy's mean per episode, with its intervals.", 3.4, 6.5) as figure:
        plot_trade_off(figure.subplots(), summary, "time", main)
    page.scores("policies", "Means per episode. A timeout counts its full time.", _named(summary), ["metric"], "policy")
    if len(differences):
        caption = (
            f"Each policy minus {baseline}, episode by episode. An interval that is clear of 0 is a real difference."
        )
        with page.figure("differences", caption, 0.9 + 0.28 * differences["policy"].nunique()) as figure:
            for ax, metric in zip(figure.subplots(1, len(_DRAWN), sharey=True), _DRAWN, strict=True):
                plot_differences(ax, differences, metric)
        page.scores("differences", f"Paired differences from {baseline}.", _named(differences), ["metric"], "policy")
    write_csv(results.episodes, page.folder / "episodes.csv")
    page.links("Every episode's metrics.", {"episodes.csv": "episodes.csv"})


def add_replays(page: Page, worst: pd.DataFrame, replays: Sequence[Replay]) -> None:
    """A link to a replay of each of these episodes."""
    files = {}
    for number, (row, replay) in enumerate(zip(worst.itertuples(), replays, strict=True), 1):
        ending = f"{'succeeds' if row.success else 'fails'} in {row.time:.0f} s, with {row.intrusions:.1f} intrusions"
        ending += f" and {row.collisions:.0f} collisions" if row.collisions else ""
        file = files[f"{row.policy} in {row.place}, seed {row.seed}: {ending}"] = page.folder / f"worst_{number}.html"
        title = f"The worst episode of {row.policy}"
        write_replay(replay.dataset, file, behaviours=replay.behaviours, encounters=replay.encounters, title=title)
    page.links(
        "Replays of the worst episodes: a failure if there is one, with the most collisions and intrusions.", files
    )


def add_long_loop(page: Page, task: str, table: pd.DataFrame) -> None:
    """What `long_loop` found."""
    main, last = _main_metric(task), table["days"].max()
    curious = table["policy"].isin(CURIOUS.values())

    def value(policy: str, day: int = 0, metric: str = main) -> str:
        rows = table[(table["policy"] == policy) & (table["metric"] == metric) & (table["days"].fillna(0) == day)]
        return _interval(*rows[["mean", "low", "high"]].iloc[0])

    page.findings.append(
        f"For learned, {METRIC_NAMES[main]} goes from {value('learned')} with only the map, to {value('learned', 1)} "
        f"after one day and {value('learned', last)} after {last}. "
        f"Reactive has {value('reactive')}, and the oracle {value('oracle')}."
    )
    page.section(
        "Learning on the job",
        f"{_TASKS[task]} Each morning the robot meets the same episodes, with that night's model. "
        + _INTERVALS[table.attrs["sampling_unit"]],
    )
    with page.figure("experience", "Means per episode, with 95% intervals.", 3.2) as figure:
        for ax, metric in zip(axes := figure.subplots(1, 2), (main, "time"), strict=True):
            plot_experience(ax, table[~curious], metric)
        axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    if curious.any():
        page.findings.append(
            f"Approaching only novel tracks, after {last} days it reaches {value(CURIOUS['anomalous'], last)} of the "
            f"anomalous walkers, and {value(CURIOUS['ordinary'], last)} of the ordinary ones."
        )
        with page.figure(
            "curiosity", "The share of walkers reached by a robot that approaches only novel tracks.", 3.2, 7.5
        ) as figure:
            plot_experience(ax := figure.subplots(), table[curious], "success")
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    shown = _named(table[table["metric"].isin([*_DRAWN, "collisions"])])
    page.scores(
        "experience",
        "Means per episode.",
        shown.assign(days=shown["days"].astype("str").fillna("any")),
        ["policy", "days"],
        "metric",
    )


def _findings(summary: pd.DataFrame, differences: pd.DataFrame, baseline: str, main: str) -> list[str]:
    means, gaps = summary.set_index(["policy", "metric"])["mean"], differences.set_index(["policy", "metric"])
    lines = []
    for name in sorted(summary["policy"].unique(), key=lambda name: name != baseline):
        line = (
            f"{name} succeeds {means[name, 'success']:.0%} of the time, in {means[name, 'time']:.1f} s, with "
            f"{means[name, 'intrusions']:.2f} person-s of intrusions and "
            f"{means[name, 'collisions']:.3f} collisions an episode."
        )
        if name != baseline:
            mean, low, high = gaps.loc[name, main]
            verdict = "better than" if (mean > 0) == (main == "success") else "worse than"
            verdict = verdict if low > 0 or high < 0 else "no clear difference from"
            line += f" In {main}, {verdict} {baseline}: {_interval(mean, low, high, '+')}."
            if main != "success" and gaps.loc[(name, "success"), "high"] < 0:
                line += " But it fails more often."
        lines.append(line)
    return lines


def _main_metric(task: str) -> str:
    return "success" if task == "approach" else "intrusions"


def _interval(mean: float, low: float, high: float, sign: str = "") -> str:
    return f"{mean:{sign}.2f} ({low:{sign}.2f} to {high:{sign}.2f})"


def _named(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(metric=table["metric"].map(METRIC_NAMES))
