"""How an episode ended, and why, in words."""

import numpy as np
import pandas as pd

from passerby.core.arrays import norm
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.report.replay.episode import EpisodeOutcome
from passerby.sim.envs.tasks.approach import FURTHEST, HOLD, NEAREST
from passerby.tracks import Dataset

_BUMP = "The robot drove into a wall or furniture."
_LONG_STAND = 0.2  # of an episode; standing for less is not given as a cause of a timeout


def outcome_of(dataset: Dataset) -> EpisodeOutcome:
    """Of a dataset that `Trials.record` made."""
    record, events = dataset.manifest["outcome"], dataset.table("episode_events")
    metrics, target = record["metrics"], dataset.manifest["episode"].get("person")
    fatal = events[events["kind"].isin(["collision", *["contact"] * bool(record["contact_fails"])])]
    causes = [*fatal["kind"][:1], *["timeout"] * bool(metrics["timeout"])]
    story = [_impact(fatal, record["start"], target)] if len(fatal) else []
    if metrics["timeout"]:
        story += [_no_goal(dataset)] if target is None else [_deadline(dataset, target), _no_meeting(dataset, target)]
        story += _hindrances(metrics)
    else:
        deed = "reached its goal" if target is None else "met its target"
        story.append(f"{'It then' if story else 'The robot'} {deed} after {metrics['time']:.1f} s.")
    return EpisodeOutcome(
        success=bool(metrics["success"]),
        verdict="succeeded" if metrics["success"] else f"failed: {' and '.join(causes)}",
        scores=f"{metrics['time']:.1f} s, {metrics['intrusions']:.1f} person-s of intrusions",
        story=" ".join([*story, _intrusions(events[events["kind"] == "intrusion"], metrics["intrusions"])]),
        faults=list(record["faults"]),
    )


def event_words(event: pd.Series, target: int | None) -> str:
    """A row of `episode_events` as a sentence. `target` is the person whom the robot must meet, if any."""
    seconds = f"{event['seconds']:.{1 if event['seconds'] >= 0.1 else 2}f} s"
    if pd.isna(person := event["person"]):
        return _BUMP if event["kind"] == "bump" else f"The robot stood for {seconds}."
    who = f"{_named(person, target)}{'' if event['tracked'] else ' (not tracked)'}"
    return {
        "intrusion": f"{who.capitalize()} was in the zone for {seconds}, and came within {event['distance']:.2f} m.",
        "contact": f"{who.capitalize()} touched the robot, which was not driving at them.",
        "collision": f"The robot drove into {who}.",
    }[event["kind"]]


def _named(person: int, target: int | None) -> str:
    return "the target" if person == target else f"person {person}"


def _impact(fatal: pd.DataFrame, start: float, target: int | None) -> str:
    first = fatal.iloc[0]
    deed, tracking = "drove into" if first["kind"] == "collision" else "was touched by", first["tracked"]
    words = f"The robot {deed} {_named(first['person'], target)} at {first['t'] - start:.1f} s, "
    words += f"{'while' if tracking else 'without'} tracking them."
    words += " In this scenario, any contact is a failure." if first["kind"] == "contact" else ""
    return words + f" There were {len(fatal)} such impacts in all." * (len(fatal) > 1)


def _no_goal(dataset: Dataset) -> str:
    robot, goal = (dataset.table(name)[["x", "y"]].to_numpy()[-1] for name in ("robot", "episode_goals"))
    return f"The time ran out while the robot was {norm(goal - robot):.1f} m from its goal."


def _deadline(dataset: Dataset, target: int) -> str:
    """The target's arrival cuts the time short, so two runs of one episode may have different limits."""
    walks, record = dataset.table("walks"), dataset.manifest["outcome"]
    arrivals = walks["end"][(walks["person"] == target) & walks["finished"]] - record["start"]
    if (arrivals := arrivals[arrivals.between(0, record["metrics"]["time"])]).empty:
        return "The time ran out."
    left = record["metrics"]["time"] - arrivals.min()
    return f"The target's walk ended at {arrivals.min():.1f} s, and the time ran out {left:.1f} s later."


def _no_meeting(dataset: Dataset, target: int) -> str:
    robot, person = dataset.robot, dataset.truth[dataset.truth["person"] == target]
    if (left := person["t"][person["leaves"] & (person["t"] >= dataset.manifest["outcome"]["start"])]).size:
        person = person[person["t"] <= left.min()]  # in a recording, somebody else may later have the same number
    t = np.union1d(person["t"], robot["t"][robot["t"].between(person["t"].min(), person["t"].max())])
    offsets = [np.interp(t, person["t"], person[axis]) - np.interp(t, robot["t"], robot[axis]) for axis in "xy"]
    if (closest := np.hypot(*offsets).min()) > FURTHEST:
        return f"The robot never came nearer to its target than {closest:.1f} m."
    return (
        f"The robot came within {closest:.1f} m of its target, but the two never stood "
        f"{NEAREST:g} to {FURTHEST:g} m apart for {HOLD:g} s with the robot facing them."
    )


def _hindrances(metrics: dict[str, float]) -> list[str]:
    stood, bumps = metrics["stalled_time"] > _LONG_STAND * metrics["time"], round(metrics["bumps"])
    return [
        *[f"It stood for {metrics['stalled_time']:.0f} of the {metrics['time']:.0f} s."] * stood,
        *[f"It drove into a wall or furniture {'once' if bumps == 1 else f'{bumps} times'}."] * (bumps > 0),
    ]


def _intrusions(intrusions: pd.DataFrame, seconds: float) -> str:
    if intrusions.empty:
        return "There were no intrusions."
    closest = intrusions["distance"].min()
    return f"Walkers spent {seconds:.1f} s in its {PERSONAL_SPACE:g} m personal zone, and came within {closest:.2f} m."
