"""The report of the policy benchmark."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.experiments.policies.benchmark import OVERALL, REAL, WALKING_MODELS, BenchmarkResults
from passerby.experiments.policies.evaluation import worst_of
from passerby.experiments.policies.ranking import SCORE
from passerby.report.page import Page
from passerby.report.policies import DRAWN, add_replays, named
from passerby.report.policy_figures import plot_means, policy_colours
from passerby.report.policy_words import INTERVALS, RECORDED, add_glossary, interval_text, outcome_text
from passerby.report.style import literal
from passerby.sim.envs.tasks.registry import TASKS
from passerby.tracks import write_csv

_CROWDS = {
    "anticipatory": "Simulated people who look ahead, keep to one side and give way. This is Passerby's own model.",
    "orca": "Simulated people who take the nearest velocity that avoids a collision (ORCA).",
    "social_force": "Simulated people who are pushed away by others and by walls (the social force model).",
    REAL: f"Recordings of real people. {RECORDED}",
}


def add_benchmark(page: Page, results: BenchmarkResults) -> None:
    """The ranking, where each policy wins, the agreement with real people, and each policy's worst episode."""
    order = results.rankings[OVERALL]
    colours = policy_colours(results.episodes["policy"])
    summary = pd.concat(results.summary[results.summary["policy"] == name] for name in order)
    page.findings += _findings(results)

    page.section("The ranking", _what_was_run(results))
    caption = f"The policies from first to last, with their means per episode. {INTERVALS['places']}"
    with page.figure("ranking", caption, 1.0 + 0.28 * len(order)) as figure:
        metrics = ["score", *DRAWN]
        axes = figure.subplots(1, len(metrics), sharey=True)
        plot_means(axes, summary[summary["crowd"] == OVERALL], metrics, colours)
    page.lead = len(page.blocks)

    page.section("How policies are ranked", f"Policies are ranked by their mean score. {SCORE['score'].meaning}")
    caption = f"Each score minus that of {order[0]}, episode by episode. An interval around 0 may be chance."
    page.scores("gaps", caption, results.gaps.assign(metric="difference in score"), ["policy"], "metric")
    _add_places(page, results, order)
    _add_crowds(page, results, summary, colours)

    page.section("Episodes", "A replay shows what the robot saw and did, and what the people did.")
    worst = pd.concat(worst_of(results.episodes, name) for name in order)
    replays = [results.crowds[crowd].replays(worst[n : n + 1])[0] for n, crowd in enumerate(worst["crowd"])]
    add_replays(page, worst.assign(place=worst["place"] + " (" + worst["crowd"] + ")"), replays)
    write_csv(results.episodes, page.folder / "episodes.csv")
    page.links("Every episode's metrics and score.", {"episodes.csv": "episodes.csv"})
    overall = named(summary[summary["crowd"] == OVERALL].drop(columns="crowd"))
    page.scores("policies", "All measures, as means over all episodes.", overall, ["metric"], "policy")

    add_glossary(page, order)
    crowds = pd.DataFrame([(crowd, _CROWDS.get(crowd, "")) for crowd in results.crowds], columns=["crowd", "who"])
    page.table("crowd_key", "The crowds.", crowds)
    places = {name: place for own in results.crowds.values() for name, place in own.places.items()}
    described = [(name, one.scenario.description or "A recording of real people.") for name, one in places.items()]
    page.table("place_key", "The places.", pd.DataFrame(described, columns=["place", "what happens"]))


def _what_was_run(results: BenchmarkResults) -> str:
    count, scenarios = results.episodes["policy"].value_counts().iloc[0], results.crowds[WALKING_MODELS[0]].places
    days = next(iter(scenarios.values())).days
    text = (
        f"A policy decides how a robot moves. {TASKS['navigate'].description} "
        f"Each policy had the same {count:,} attempts, or "
        f"episodes: in {len(scenarios)} simulated scenarios, under {len(WALKING_MODELS)} models of how people walk"
    )
    text += (
        f", and among the real people of {', '.join(results.crowds[REAL].places)}. " if REAL in results.crowds else ". "
    )
    text += (
        f"Policies could learn from {days} days in each simulated place."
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


def _add_crowds(page: Page, results: BenchmarkResults, summary: pd.DataFrame, colours: dict[str, str]) -> None:
    text = (
        "Kendall's tau compares the ranking under a walking model with that among real people. It is 1 if the order is "
        "the same, 0 if the orders are unrelated, and -1 if one is the reverse of the other. The places differ too, so "
        "a low tau need not be the fault of the walking model."
    )
    if REAL not in results.crowds:
        text = "No recording was at hand, so the rankings cannot be compared with that among real people."
    page.section("Simulated and real people", text)
    caption = "The score in each crowd, with 95% intervals over its places, or over blocks of a single recording."
    with page.figure("crowds", caption, 1.0 + 0.28 * len(colours)) as figure:
        axes = figure.subplots(1, len(results.crowds), sharex=True, sharey=True)
        for ax, crowd in zip(axes, results.crowds, strict=True):
            plot_means([ax], summary[summary["crowd"] == crowd], ["score"], colours)
            ax.set_title(f"{crowd} people", color="black")
    if len(taus := results.agreement):
        caption = (
            "Agreement with real people. The 95% intervals draw the places anew, so few recordings make them rough."
        )
        page.scores("agreement", caption, taus.assign(measure="Kendall's tau"), ["crowd"], "measure")
    shown = summary[(summary["crowd"] != OVERALL) & summary["metric"].isin(["score", *DRAWN])]
    shown = pd.concat(shown[shown["crowd"] == crowd] for crowd in results.crowds)
    page.scores("crowds", "Means per episode in each crowd.", named(shown), ["crowd", "policy"], "metric")
