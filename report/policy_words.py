"""What the reports on policies say: what was run, and the verdicts."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from passerby.experiments.glossary.measures import measure
from passerby.experiments.policies.evaluation import PolicyResults
from passerby.report.numbers import counted, interval_text, listed
from passerby.sim.envs.tasks.registry import TASKS

INTERVALS = {
    "places": "Intervals are 95%, over the places, so they allow for the differences between places of this kind.",
    "blocks": "Intervals are 95%, over blocks of the recording's time, so they hold only for this one place.",
    "episodes": "Intervals are 95%, over the episodes, so they hold only for this one place.",
}
RECORDED = (
    "Recorded people cannot react, so they are never delayed, and the robot is blamed only for what it drives into."
)
WORDS = ("policy", "episode (of a task)", "person-s", "95% interval")
_SAFETY = ("collisions", "success")


def task_text(task: str) -> str:
    """What a policy is, and what it must do."""
    return f'A policy decides how a simulated robot moves. The task is called "{task}". {TASKS[task].description}'


def setting_of(results: PolicyResults) -> str:
    """What the policies were run on, and what they could learn from."""
    count, place = len(results.episodes) // len(results.policies), next(iter(results.places.values()))
    where = f"{len(results.places)} places" if len(results.places) > 1 else f'the place "{place.name}"'
    text = f"Each policy had the same {count:,} attempts, or episodes, in {where}. "
    text += f"The people are replayed from a recording. {RECORDED} " if place.scenario.recording else ""
    text += "" if place.scenario.recording else "The people are simulated. "
    if place.experience:
        return text + f"Policies could learn from the tracks in {place.experience}."
    days = f"{counted(place.days, 'simulated day')} of patrolling"
    return text + (f"Policies could learn from {days}." if place.days else "Policies had nothing to learn from.")


def leakage_warnings(results: PolicyResults) -> list[str]:
    """A warning if the experience holds tracks that are replayed."""
    warning = (
        f"{max(results.leakage, 0.01):.0%} of the replayed tracks are also in the experience, so a policy that learns "
        "has seen the very people whom it is tested on."
    )
    return [warning] if results.leakage else []


def same_model_warnings(policies: Iterable[str], walking_models: Collection[str]) -> list[str]:
    """A warning if any policy moves by the same model as some of the simulated people."""
    names = [name for name in policies if name.replace("-", "_") in walking_models]
    warning = "Some simulated people walk by the same model as a policy, so that model is partly tested against itself"
    return [f"{warning}: {listed(names)}."] if names else []


def outcome_text(summary: pd.DataFrame, policy: str) -> str:
    """The policy's main means, as the predicate of a sentence."""
    means = summary[summary["policy"] == policy].set_index("metric")["mean"]
    took = f", in {means['time_to_goal']:.1f} s" if means["success"] else ""
    collisions = f"{means['collisions']:.3f}" if means["collisions"] else "no"
    return (
        f"succeeds {means['success']:.0%} of the time{took}. An episode has {collisions} collisions, "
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
        return f"In {listed(gains)}, there is no clear difference from {baseline}."
    metric, gain = clear[0], gains[clear[0]]
    difference = _difference_text(gaps, metric)
    if against := [name for name in _SAFETY if gains[name] == -gain]:
        other = _difference_text(gaps, against[0])
        return f"Against {baseline}, the result is mixed: {metric} {difference}, but {against[0]} {other}."
    return f"In {metric}, it is {'better' if gain > 0 else 'worse'} than {baseline}: {difference}."


def _difference_text(gaps: pd.DataFrame, metric: str) -> str:
    return interval_text(*gaps.loc[metric, ["mean", "low", "high"]], sign="+", decimals=measure(metric).decimals)


def _direction(metric: str) -> int:
    return 1 if measure(metric).better == "higher" else -1
