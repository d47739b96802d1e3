"""The report of `traffic evaluate`."""

import numpy as np
import pandas as pd

from passerby.dynamics.traffic.model import TrafficModel
from passerby.experiments.traffic.baselines import MODEL, SHUFFLED
from passerby.experiments.traffic.evaluation import TrafficResults
from passerby.experiments.traffic.trips import EDGE
from passerby.report.colours import method_colours
from passerby.report.numbers import counted, interval_text, listed
from passerby.report.page import Page
from passerby.report.score_figures import axis_label, plot_curves
from passerby.report.style import GREY, TRUTH
from passerby.report.traffic_figures import plot_traffic, plot_watched

_QUARTER = 0.25


def describe_traffic(page: Page, results: TrafficResults) -> None:
    """Fill a page with the map, the findings, the rhythm and the scores."""
    model, page.topic = results.model, "traffic"
    page.about.insert(0, traffic_setting(results))
    page.findings += _findings(results)
    (add_rhythm if model.site.grid is None else add_traffic_map)(page, results)
    page.lead = len(page.blocks)
    measures = ["log-likelihood", *["route intrusions"] * (results.routes is not None)]
    page.define(results.likelihoods["method"], measures, ["95% interval"])
    if model.site.grid is None:
        _add_regions(page, model)
    else:
        page.section(
            "When and where it was seen", "The rhythm is learned on the earlier data, and compared with the later."
        )
        add_rhythm(page, results)
        if model.observations_.watched.nnz:
            caption = "What the robot has and has not watched. The model is uncertain about the grey places."
            with page.figure("watched", caption, _map_height(model)) as drawing:
                plot_watched(drawing.subplots(), model)

    page.section(
        "Against the baselines",
        f"The 95% intervals are taken over the {_periods(results.test, results.unit)} of the test.",
    )
    likelihoods = results.likelihoods.query(
        f"method != '{MODEL}' or measure == 'log-likelihood'"
    )  # no lead over itself
    page.scores("likelihoods", "How well each method foretells the later data.", likelihoods, ["method"], "measure")
    _add_quietest_moments(page, results)
    if results.routes is not None:
        page.section("Routes", "A simulated robot drives between random points, and the people of the data ignore it.")
        routes = results.routes.assign(measure="route " + results.routes["measure"])
        page.scores("routes", "Each method's routes, as multiples of the shortest.", routes, ["method"], "measure")


def traffic_setting(results: TrafficResults) -> str:
    """What was run."""
    return (
        "A traffic model says how many people to expect at each place and time, so that a robot can choose quiet "
        f"routes and moments. It learned from the first {_periods(results.train, results.unit)} of the data, and is "
        f"tested on the next {results.test}."
    )


def quiet_moments(results: TrafficResults) -> str:
    """What a robot gains by choosing its moments, as a clause."""
    quiet = results.curves[results.curves["share"] == _QUARTER].set_index("method")
    return (
        f"in the quarter of the moments that the {MODEL} expects to be quietest, a robot meets "
        f"{_interval(quiet.loc[MODEL])} times the mean traffic, against {_interval(quiet.loc[SHUFFLED])} for a control "
        f"({SHUFFLED})"
    )


def _periods(count: int, unit: str) -> str:
    return f"{counted(count, 'period')} of {unit}" if " " in unit else counted(count, unit)


def _interval(row: pd.Series) -> str:
    return interval_text(row["mean"], row["low"], row["high"])


def _findings(results: TrafficResults) -> list[str]:
    leads = results.likelihoods.query("measure != 'log-likelihood'").set_index("method").drop([MODEL, SHUFFLED])
    verdicts = np.select([leads["low"] > 0, leads["high"] < 0], ["beats", "loses to"], "cannot be told apart from")
    found = [
        f"In foretelling the later data (log-likelihood), the {MODEL} {verdict} "
        f"{listed(leads.index[verdicts == verdict])}."
        for verdict in dict.fromkeys(verdicts)
    ]
    found.append(f"On the later data, {quiet_moments(results)}.")
    if results.routes is not None:
        routes = results.routes.set_index(["method", "measure"]).sort_index()
        found.append(
            f"Its routes have {_interval(routes.loc[MODEL, 'intrusions'])} times the intrusions of the shortest, for "
            f"{routes.loc[MODEL, 'length']['mean'] - 1:.0%} more length. Routes {EDGE}, with no learning, have "
            f"{_interval(routes.loc[EDGE, 'intrusions'])}."
        )
    return found


def _add_regions(page: Page, model: TrafficModel) -> None:
    page.section("Where people are", "Each rate is what was seen, divided by how long the place could be seen.")
    regions, scale = list(model.site.regions), 1 if model.site.kind == "present" else 60
    table = {
        "probability of presence" if scale == 1 else "count in a minute": scale * model.density(regions),
        "uncertainty": scale * model.uncertainty(regions),
        "hours watched": model.watched(regions) / 3600,
    }
    page.table("regions", "The mean of each region.", pd.DataFrame({"region": regions, **table}))
    page.define(measures=table)


def _map_height(model: TrafficModel) -> float:
    return float(np.clip(8.5 * model.grid.shape[0] / model.grid.shape[1] + 0.4, 2.5, 6))


def add_traffic_map(page: Page, results: TrafficResults) -> None:
    """Where the model expects people, and which way they go."""
    caption = (
        "The traffic that the model expects on average. Darker is busier, and arrows show the main directions. Grey "
        "places were never watched, or are off the floor."
    )
    with page.figure("traffic", caption, _map_height(results.model)) as drawing:
        plot_traffic(drawing.subplots(), results.model)


def add_rhythm(page: Page, results: TrafficResults) -> None:
    """When the model expects people, and when they came."""
    rhythm = results.rhythm
    used = rhythm["hour"][(rhythm["watched"] > 0) | rhythm["seen"].notna()]
    caption = (
        "The traffic that the model expects in each five minutes of the day, and what was seen later. Below is how "
        "long the best-watched place was in view while the model learned."
    )
    with page.figure("rhythm", caption, 3.6) as drawing:
        top, bottom = drawing.subplots(2, sharex=True, height_ratios=[3, 1])
        top.plot(rhythm["hour"], rhythm["seen"], ".", color=GREY, ms=4, label="seen later")
        top.plot(rhythm["hour"], rhythm["predicted"], color=method_colours([MODEL])[MODEL], label=MODEL)
        top.set(ylabel="traffic, as a multiple\nof the mean", ylim=(0, None))
        top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        bottom.fill_between(rhythm["hour"], rhythm["watched"], step="mid", color=TRUTH, lw=0)
        bottom.set(xlabel="hour of the day", ylabel="hours\nin view", ylim=(0, None))
        bottom.set_xlim(np.floor(used.min()), np.ceil(used.max()))


def _add_quietest_moments(page: Page, results: TrafficResults) -> None:
    caption = "A robot uses only the moments that a method expects to be quietest. Bands are 95% intervals."
    with page.figure("encounters", caption, 3.2, 7.5) as drawing:
        plot_curves(ax := drawing.subplots(), results.curves, "share")
        ax.set(xlabel="share of the moments used", ylabel=axis_label("traffic met"), ylim=(0, min(ax.get_ylim()[1], 2)))
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    page.define(measures=["traffic met"])
