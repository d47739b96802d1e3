"""The report of `traffic evaluate`."""

import numpy as np
import pandas as pd

from passerby.experiments.traffic.baselines import MODEL, SHUFFLED
from passerby.experiments.traffic.evaluation import TrafficResults
from passerby.experiments.traffic.trips import EDGE
from passerby.report.page import Page
from passerby.report.score_figures import plot_curves
from passerby.report.style import GREY, SEEN, TRUTH
from passerby.report.traffic_figures import plot_traffic, plot_watched

_QUARTER = 0.25


def describe_traffic(page: Page, results: TrafficResults) -> None:
    """Fill a page with the findings, the maps, the rhythm and the scores."""
    page.findings += _findings(results)
    _places(page, results)
    _rhythm(page, results)
    page.section(
        "Against the baselines",
        f"Every method was fitted on the first {_periods(results.train, results.unit)} and is tested on the next "
        f"{results.test}, over which the 95% intervals are taken. The shuffled control is the traffic model with its "
        "places and times mixed up.",
    )
    caption = "Held-out log-likelihood for each hour, in nats. Higher is better, and a lead above 0 favours the model."
    page.scores("likelihoods", caption, results.likelihoods, ["method"], "measure")
    caption = (
        "A robot uses only the moments that a method expects to be quietest (after Vintr et al. 2020). Lower is better."
    )
    with page.figure("encounters", caption, 3.6, 7.5) as drawing:
        plot_curves(ax := drawing.subplots(), results.curves, "share")
        ax.set(xlabel="share of the moments used", ylabel="encounters, as a multiple of the mean")
        ax.set_ylim(0, min(ax.get_ylim()[1], 2))
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    if results.routes is not None:
        page.section("Routes", "A robot drives between random points at 0.7 m/s, and the recorded people ignore it.")
        caption = "Seconds of people within 1.2 m, and length, as multiples of those of the shortest routes."
        page.scores("routes", caption, results.routes, ["method"], "measure")


def _periods(count: int, unit: str) -> str:
    return f"{count} periods of {unit}" if " " in unit else f"{count} {unit}s"


def _interval(row: pd.Series) -> str:
    return f"{row['mean']:.2f}" + ("" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})")


def _findings(results: TrafficResults) -> list[str]:
    leads = results.likelihoods.query("measure != 'log-likelihood'").set_index("method").drop([MODEL, SHUFFLED])
    verdicts = np.select([leads["low"] > 0, leads["high"] < 0], ["beats", "loses to"], "cannot be told apart from")
    found = [
        f"In held-out likelihood, the traffic model {verdict}: {', '.join(leads.index[verdicts == verdict])}."
        for verdict in dict.fromkeys(verdicts)
    ]
    quiet = results.curves[results.curves["share"] == _QUARTER].set_index("method")
    found.append(
        f"The quarter of the moments that it expects to be quietest has {_interval(quiet.loc[MODEL])} times the mean "
        f"traffic. That of the shuffled control has {_interval(quiet.loc[SHUFFLED])}."
    )
    if results.routes is not None:
        routes = results.routes.set_index(["method", "measure"]).sort_index()
        found.append(
            f"Its routes have {_interval(routes.loc[MODEL, 'intrusions'])} times the intrusions of the shortest, for "
            f"{routes.loc[MODEL, 'length']['mean'] - 1:.0%} more length. Keeping to the edge, with no learning, has "
            f"{_interval(routes.loc[EDGE, 'intrusions'])}."
        )
    return found


def _places(page: Page, results: TrafficResults) -> None:
    model = results.model
    page.section("Where people are", "Each rate is what was seen, divided by how long the place could be seen.")
    if model.site.grid is None:
        regions, scale = list(model.site.regions), 1 if model.site.kind == "present" else 60
        table = {
            "region": regions,
            "probability of presence" if scale == 1 else "count in a minute": scale * model.density(regions),
            "uncertainty": scale * model.uncertainty(regions),
            "hours watched": model.watched(regions) / 3600,
        }
        page.table("regions", "The mean of each region, and its standard deviation.", pd.DataFrame(table))
        return
    height = float(np.clip(8.5 * model.grid.shape[0] / model.grid.shape[1] + 0.4, 2.5, 8))
    caption = (
        "The mean traffic, with arrows for its main directions. Grey places were never watched, or are off the floor."
    )
    with page.figure("traffic", caption, height) as drawing:
        plot_traffic(drawing.subplots(), model)
    if model.observations_.watched.nnz:
        caption = "What the robot has and has not watched. The model is uncertain about the grey places."
        with page.figure("watched", caption, height) as drawing:
            plot_watched(drawing.subplots(), model)


def _rhythm(page: Page, results: TrafficResults) -> None:
    rhythm = results.rhythm
    used = rhythm["hour"][(rhythm["watched"] > 0) | rhythm["seen"].notna()]
    page.section("When people are there", "The rhythm is learned on the earlier data, and compared with the later.")
    caption = "The daily rhythm in steps of five minutes, and below it how long the best-watched place was in view."
    with page.figure("rhythm", caption, 4.2) as drawing:
        top, bottom = drawing.subplots(2, sharex=True, height_ratios=[3, 1])
        top.plot(rhythm["hour"], rhythm["seen"], ".", color=GREY, ms=4, label="seen later")
        top.plot(rhythm["hour"], rhythm["predicted"], color=SEEN, label="predicted")
        top.set(ylabel="traffic, as a multiple of the mean", ylim=(0, None))
        top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        bottom.fill_between(rhythm["hour"], rhythm["watched"], step="mid", color=TRUTH, lw=0)
        bottom.set(xlabel="hour of the day", ylabel="hours watched", ylim=(0, None))
        bottom.set_xlim(np.floor(used.min()), np.ceil(used.max()))
