"""The report of the policy benchmark."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.experiments.glossary.methods import METHODS
from passerby.experiments.policies.benchmark import OVERALL, REAL, WALKING_MODELS, BenchmarkResults
from passerby.experiments.policies.evaluation import worst_of
from passerby.report.numbers import counted, interval_text, listed
from passerby.report.page import Page
from passerby.report.policies import DRAWN, add_replays, named
from passerby.report.policy_figures import plot_means
from passerby.report.policy_words import INTERVALS, RECORDED, WORDS, outcome_text, same_model_warnings, task_text
from passerby.report.style import literal
from passerby.tracks import write_csv

_CROWDS = METHODS["walking"] | {REAL: f"Recordings of real people. {RECORDED}"}


def add_benchmark(page: Page, results: BenchmarkResults) -> None:
    """The ranking, each policy's worst episode, where each policy wins, and the agreement with real people."""
    order, metrics, page.topic = results.rankings[OVERALL], ["score", *DRAWN], "policies"
    summary = pd.concat(results.summary[results.summary["policy"] == name] for name in order)
    page.about.append(_what_was_run(results))
    page.warnings += same_model_warnings(order, results.crowds)
    page.findings += _findings(results)

    caption = f"The policies from first to last, with their means per episode. {INTERVALS['places']}"
    with page.figure("ranking", caption, 0.8 + 0.28 * len(order)) as figure:
        plot_means(figure.subplots(1, len(metrics), sharey=True), summary[summary["crowd"] == OVERALL], metrics)
    worst = pd.concat(worst_of(results.episodes, name) for name in order)
    replays = [results.crowds[crowd].replays(worst[n : n + 1])[0] for n, crowd in enumerate(worst["crowd"])]
    add_replays(page, worst.assign(place=worst["place"] + " (" + worst["crowd"] + ")"), replays)
    page.lead = len(page.blocks)
    page.define(measures=[*metrics, *["Kendall's tau"] * (REAL in results.crowds)], words=WORDS)
    crowds = pd.DataFrame([(crowd, _CROWDS[crowd]) for crowd in results.crowds], columns=["crowd", "who"])
    page.table("crowd_key", "The people whom the robot met.", crowds)

    page.section("Is the lead real?", f"Each score minus that of {order[0]}, episode by episode.")
    page.scores(
        "gaps",
        "A difference whose interval contains 0 may be chance.",
        results.gaps.assign(metric=f"score minus {order[0]}'s"),
        ["policy"],
        "metric",
    )
    _add_places(page, results, order)
    _add_crowds(page, results, summary)

    page.section("All measures", "Each measure is taken in one episode, and then averaged over the episodes.")
    overall = named(summary[summary["crowd"] == OVERALL].drop(columns="crowd"))
    page.scores("policies", "Means over all episodes.", overall, ["metric"], "policy")
    write_csv(results.episodes, page.folder / "episodes.csv")
    page.links("Every episode's measures and score.", {"episodes.csv": "episodes.csv"})


def _what_was_run(results: BenchmarkResults) -> str:
    count, scenarios = results.episodes["policy"].value_counts().iloc[0], results.crowds[WALKING_MODELS[0]].places
    days = next(iter(scenarios.values())).days
    text = (
        f"{task_text('navigate')} Each policy had the same {count:,} attempts, or "
        f"episodes: in {len(scenarios)} simulated scenarios, under {len(WALKING_MODELS)} models of how people walk"
    )
    text += (
        f", and among the real people of {listed(results.crowds[REAL].places)}. " if REAL in results.crowds else ". "
    )
    text += (
        f"Policies could learn from {counted(days, 'day')} in each simulated place."
        if days
        else "Nothing was given to learn from."
    )
    if results.missing:
        text += (
            f" These public recordings are missing: {', '.join(results.missing)}. Get them with passerby data fetch."
        )
    return text


def _findings(results: BenchmarkResults) -> list[str]:
    summary, taus, lines = results.summary, results.agreement.set_index("crowd"), []

    def described(crowd: str, policy: str) -> str:
        rows = summary[summary["crowd"] == crowd]
        score = rows[(rows["policy"] == policy) & (rows["metric"] == "score")][["mean", "low", "high"]].iloc[0]
        return f"{policy} scores {interval_text(*score)}, and {outcome_text(rows, policy)}."

    for rank, policy in enumerate(results.rankings[OVERALL], 1):
        lines.append(f"Rank {rank}: {described(OVERALL, policy)}")
    for crowd in results.crowds:
        line = f"First among {crowd} people: {described(crowd, results.rankings[crowd][0])}"
        if crowd in taus.index:
            line += f" Kendall's tau with the ranking on real people is {interval_text(*taus.loc[crowd])}."
        lines.append(line)
    return lines


def _add_places(page: Page, results: BenchmarkResults, order: list[str]) -> None:
    table = results.by_place
    means = table.pivot(index="policy", columns="place", values="mean").loc[order, table["place"].unique()]
    page.section(
        "Where each policy wins",
        "The mean score in each place. A scenario's score is over all walking models. The highest score in a place is "
        "framed; the table's intervals show whether that lead could be chance.",
    )
    with page.figure("places", "The score in each place. Darker is better.", 1.4 + 0.3 * len(order)) as figure:
        _plot_grid(figure.subplots(), means)
    caption = "The score in each place, with 95% intervals over its episodes, or over blocks of a recording's time."
    ranked = pd.concat(table[table["policy"] == name] for name in order)
    page.scores("places", caption, ranked.drop(columns="metric"), ["place"], "policy")
    places = {name: place for own in results.crowds.values() for name, place in own.places.items()}
    described = [(name, one.scenario.description or "A recording of real people.") for name, one in places.items()]
    page.table("place_key", "The places.", pd.DataFrame(described, columns=["place", "what happens"]))


def _plot_grid(ax: Axes, means: pd.DataFrame) -> None:
    values = means.to_numpy()
    ax.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        colour, wins = "white" if value > 0.55 else "black", value == values[:, column].max()
        frame = {"fill": False, "edgecolor": colour, "pad": 2.5} if wins else None
        ax.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour, size=8, bbox=frame)
    ax.set_xticks(range(values.shape[1]), map(literal, means.columns), rotation=35, ha="right")
    ax.set_yticks(range(len(values)), map(literal, means.index))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _add_crowds(page: Page, results: BenchmarkResults, summary: pd.DataFrame) -> None:
    text = (
        "Kendall's tau compares the ranking under a walking model with that among real people. The places differ too, "
        "so a low tau need not be the fault of the walking model."
    )
    if REAL not in results.crowds:
        text = "No recording was at hand, so the rankings cannot be compared with that among real people."
    page.section("Simulated and real people", text)
    caption = "The score in each crowd, with 95% intervals over its places, or over blocks of a single recording."
    with page.figure("crowds", caption, 0.8 + 0.28 * summary["policy"].nunique()) as figure:
        axes = figure.subplots(1, len(results.crowds), sharex=True, sharey=True)
        for ax, crowd in zip(axes, results.crowds, strict=True):
            plot_means([ax], summary[summary["crowd"] == crowd], ["score"])
            ax.set_title(f"{crowd} people", color="black")
    if len(taus := results.agreement):
        caption = (
            "Agreement with real people. The 95% intervals draw the places anew, so few recordings make them rough."
        )
        page.scores("agreement", caption, taus.assign(measure="Kendall's tau"), ["crowd"], "measure")
    shown = summary[(summary["crowd"] != OVERALL) & summary["metric"].isin(["score", *DRAWN])]
    shown = pd.concat(shown[shown["crowd"] == crowd] for crowd in results.crowds)
    page.scores("crowds", "Means per episode in each crowd.", named(shown), ["crowd", "policy"], "metric")
