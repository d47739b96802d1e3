"""What the reports on policies say: what was run, what each term means, and the verdicts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from passerby.experiments.policies.evaluation import PolicyResults
from passerby.experiments.policies.intervals import MEASURES
from passerby.experiments.policies.predicted import WithPredictor
from passerby.report.page import Page
from passerby.report.policy_figures import METRIC_NAMES

INTERVALS = {
    "places": "Intervals are 95%, over the places, so they allow for the differences between places of this kind.",
    "blocks": "Intervals are 95%, over blocks of the recording's time, so they hold only for this one place.",
    "episodes": "Intervals are 95%, over the episodes, so they hold only for this one place.",
}
RECORDED = (
    "Recorded people cannot react, so they are never delayed, and the robot is blamed only for what it drives into."
)
_OWN = "A policy that the user gave."
_DRIVEN = "The planner of reactive, with the forecasts of this trajectory predictor."
_POLICIES = {
    "blind": "Follows the map's best way, and never looks at people. Any useful policy should beat it.",
    "orca": "Optimal reciprocal collision avoidance (van den Berg et al. 2011), a classic baseline.",
    "social-force": "The social force model (Helbing and Molnár 1995), a classic baseline.",
    "dwa": "The dynamic window approach (Fox et al. 1997), a classic baseline.",
    "reactive": "Passerby's planner. It expects people to keep roughly their velocity, and learns nothing.",
    "non-stopping": "The same planner, but it ignores personal space and only avoids touching people.",
    "stopping": "Drives like non-stopping, but halts when a walker comes near.",
    "learned": "The planner with forecasts from what the robot has learned about the place.",
    "qtc": "Near a walker, it repeats the relative motion that it has learned from earlier encounters.",
    "oracle": "The planner, told what everyone would do without the robot. No real robot knows this.",
}
_SAFETY = ("collisions", "success")


def setting_of(results: PolicyResults) -> str:
    """What the policies were run on, and what they could learn from."""
    count, place = len(results.episodes) // len(results.policies), next(iter(results.places.values()))
    where = f"{len(results.places)} places" if len(results.places) > 1 else place.name
    text = f"Each policy had the same {count:,} attempts, or episodes, in {where}. "
    text += f"The people are replayed from a recording. {RECORDED} " if place.scenario.recording else ""
    text += "" if place.scenario.recording else "The people are simulated. "
    if place.experience:
        return text + f"Policies could learn from the tracks in {place.experience}. {leakage_text(results)}".strip()
    days = f"{place.days} simulated day{'s' * (place.days > 1)} of patrolling"
    return text + (f"Policies could learn from {days}." if place.days else "Policies had nothing to learn from.")


def leakage_text(results: PolicyResults) -> str:
    """A warning if the experience holds tracks that are replayed, or else nothing."""
    warning = (
        f"Warning: {max(results.leakage, 0.01):.0%} of the replayed tracks are also in the experience, so a policy "
        "that learns has seen the very people whom it is tested on."
    )
    return warning if results.leakage else ""


def outcome_text(summary: pd.DataFrame, policy: str) -> str:
    """The policy's main means, as the predicate of a sentence."""
    means = summary[summary["policy"] == policy].set_index("metric")["mean"]
    took = f", in {means['time_to_goal']:.1f} s" if means["success"] else ""
    return (
        f"succeeds {means['success']:.0%} of the time{took}. An episode has {means['collisions']:.3f} collisions, "
        f"{means['intrusions']:.2f} person-s of intrusions and {means['delay']:z.2f} s of delay to people"
    )


def verdict(gaps: pd.DataFrame, baseline: str, main: str) -> str:
    """Compare a policy with the baseline, from its `mean,low,high` differences by metric.

    The first clear difference decides, of collisions, success and the `main` metric. Neither policy is called the
    better one while it has more collisions or less success, even if that could be chance.
    """
    gains = {name: np.sign(gaps.loc[name, "mean"]) * _direction(name) for name in (*_SAFETY, main)}
    clear = [name for name in gains if gaps.loc[name, "low"] > 0 or gaps.loc[name, "high"] < 0]
    if not clear:
        return f"In {', '.join(list(gains)[:-1])} and {list(gains)[-1]}, there is no clear difference from {baseline}."
    metric, gain = clear[0], gains[clear[0]]
    difference = interval_text(*gaps.loc[metric, ["mean", "low", "high"]], sign="+")
    if against := [name for name in _SAFETY if gains[name] == -gain]:
        other = interval_text(*gaps.loc[against[0], ["mean", "low", "high"]], sign="+")
        return f"Against {baseline}, the result is mixed: {metric} {difference}, but {against[0]} {other}."
    return f"In {metric}, it is {'better' if gain > 0 else 'worse'} than {baseline}: {difference}."


def add_glossary(page: Page, policies: Iterable[str], metrics: Iterable[str] = tuple(MEASURES)) -> None:
    """A section that says what each policy does, and what each metric means."""
    page.section("What the terms mean", "Each measure is taken in one episode, and then averaged over the episodes.")
    described = [
        (name, _POLICIES.get(name, _DRIVEN if name.startswith(WithPredictor("").name) else _OWN)) for name in policies
    ]
    page.table("policy_key", "The policies.", pd.DataFrame(described, columns=["policy", "what it does"]))
    rows = [(METRIC_NAMES[name], MEASURES[name].better or "neither", MEASURES[name].meaning) for name in metrics]
    page.table("metric_key", "The measures.", pd.DataFrame(rows, columns=["measure", "best if", "meaning"]))


def interval_text(mean: float, low: float, high: float, *, sign: str = "") -> str:
    """A mean, with its interval in brackets if it has one."""
    return f"{mean:{sign}z.2f}" + ("" if np.isnan(low) else f" ({low:{sign}z.2f} to {high:{sign}z.2f})")


def _direction(metric: str) -> int:
    return 1 if MEASURES[metric].better == "higher" else -1
