"""The long loop: patrol by day, learn by night, and act on the new model the next day."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from passerby.core.files.output import PathLike
from passerby.experiments.policies.evaluation import (
    MAX_DAYS,
    PERIOD,
    checked_workers,
    scenarios_for,
    share_out,
    summarised,
)
from passerby.experiments.policies.learned import Curious, Learned
from passerby.experiments.policies.loading import POLICIES
from passerby.experiments.policies.memory import Memory, patrol
from passerby.experiments.policies.trials import Trials, TrialSetup
from passerby.scenarios import Scenario
from passerby.scenarios.values import whole_number
from passerby.sim.envs.timetable import prepare

CURIOUS = {"anomalous": "curious, of an anomaly", "ordinary": "curious, of someone ordinary"}
_BASELINES = ("reactive", "oracle")


def long_loop(
    task: str,
    *,
    days: int = 10,
    episodes: int = 200,
    seed: int = 0,
    scenario: Scenario | PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """`policy,days,metric,mean,low,high`: the same episodes each morning, after 0 to `days` days of experience.

    `reactive` and `oracle` learn nothing, so they are run once and have no `days`. In `approach`, if the scenario
    has anomalies, there is also the first paper's deployed robot, which approaches only those whose track is novel.
    """
    days, processes = whole_number("days", days, 1, MAX_DAYS), checked_workers(workers) or cpu_count()
    scenarios = scenarios_for(task, scenario, overrides, episodes, seed)
    places = [TrialSetup(task, name, one.model_dump_json(), seed, days, PERIOD) for name, one in scenarios.items()]
    processes = min(processes, episodes)
    parts = max(processes // len(places), 1)
    jobs = [
        delayed(_live)(place, seeds[n::parts])
        for place, seeds in share_out(places, episodes, seed)
        for n in range(parts)
    ]
    rows = []
    for number, found in enumerate(Parallel(processes, return_as="generator")(jobs), 1):
        rows += found
        if progress:
            progress(number / len(jobs))
    table = summarised(pd.DataFrame(rows), ["policy", "days"])
    return table.assign(days=table["days"].astype("Int64").mask(table["policy"].isin(_BASELINES)))


def _live(place: TrialSetup, seeds: range) -> list[dict[str, Any]]:
    memory, scenario = Memory(), place.scenario
    learners: dict[str, tuple[TrialSetup, Any]] = {"learned": (place, Learned)}
    if place.task == "approach" and _has_both_kinds(scenario, place.seed):
        learners |= {name: (replace(place, target=target), Curious) for target, name in CURIOUS.items()}
    trials = Trials(place)
    rows = [trials.run(name, POLICIES[name], seed) | {"days": 0} for name in _BASELINES for seed in seeds]
    for day in range(place.days + 1):
        for name, (where, policy) in learners.items():
            trials = Trials(where, memory)
            rows += [trials.run(name, policy, seed) | {"days": day} for seed in seeds]
        memory = memory.learn([patrol(scenario, place.seed, day)]) if day < place.days else memory
    return rows


def _has_both_kinds(scenario: Scenario, seed: int) -> bool:
    setting = prepare(scenario, seed)
    return len(set(setting.bodies[0]["anomaly"].to_numpy()[setting.timetable.walks["body"]])) == 2
