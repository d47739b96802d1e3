"""The long loop: patrol by day, learn by night, and act on the new model the next day."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from passerby.core.errors import InputError
from passerby.experiments.policies.curious import Curious
from passerby.experiments.policies.evaluation import checked_workers
from passerby.experiments.policies.intervals import MEASURES, sampling_unit, summarised
from passerby.experiments.policies.learned import Learned
from passerby.experiments.policies.loading import POLICIES
from passerby.experiments.policies.memory import Memory, patrol
from passerby.experiments.policies.places import MAX_DAYS, scenarios_for, set_up, share_out
from passerby.experiments.policies.trials import Trials, TrialSetup
from passerby.scenarios.loader import ScenarioSource
from passerby.scenarios.values import whole_number

CURIOUS = {"anomalous": "curious, of an anomaly", "ordinary": "curious, of someone ordinary"}
SHUFFLED = "shuffled"
_BASELINES = ("reactive", "oracle")


def long_loop(
    task: str,
    *,
    days: int = 10,
    episodes: int = 200,
    seed: int = 0,
    scenario: ScenarioSource | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """Measure how `learned` changes with experience, by giving it the same episodes each morning.

    On day 0 it has learned nothing. Where the goal is a place, the control `shuffled` is run too. It is `learned` with
    the places and times of its traffic model mixed up. In `approach`, if the scenario has anomalies, the first paper's
    deployed robot is also run. It approaches only people whose track is novel.

    Args:
        task: `navigate`, `approach`, `avoid` or `corridor`.
        days: The number of days of patrolling. Default 10.
        episodes: The number of episodes for each policy. Default 200.
        seed: Decides the floor plans, the days and the episodes. Default 0.
        scenario: A scenario, its name or its file. By default, the places are those of `evaluate_policies`.
        overrides: Changes to each scenario, by dotted key. Default none.
        workers: The number of processes, which never changes the results. By default, up to one for each core.
        progress: Called with the share of the work that is done. Default none.

    Returns:
        A table of `policy,days,metric,mean,low,high`, with 95% intervals. `change,change_low,change_high` are the
        paired difference from the same policy on day 0. `reactive` and `oracle` learn nothing,
        so they are run once and have no `days`. `attrs["sampling_unit"]` says whether the intervals are over
        `places` or `episodes`.
    """
    days, processes = whole_number("days", days, 1, MAX_DAYS), checked_workers(workers) or cpu_count()
    scenarios = scenarios_for(task, scenario, overrides, episodes, seed, days)
    places = [set_up(task, name, one, seed, days=days) for name, one in scenarios.items()]
    processes = min(processes, episodes)
    parts = max(processes // len(places), 1)
    jobs = [
        delayed(_run_days)(place, seeds[n::parts])
        for place, seeds in share_out(places, episodes, seed)
        for n in range(parts)
    ]
    rows = []
    for number, found in enumerate(Parallel(processes, return_as="generator")(jobs), 1):
        rows += found
        if progress:
            progress(number / len(jobs))
    played = pd.DataFrame(rows)
    table = summarised(played, ["policy", "days"]).merge(_changes(played), on=["policy", "days", "metric"])
    table.attrs["sampling_unit"] = sampling_unit(played)
    return table.assign(days=table["days"].astype("Int64").mask(table["policy"].isin(_BASELINES)))


def _changes(played: pd.DataFrame) -> pd.DataFrame:
    """The differences from the same episodes on day 0."""
    episode, metrics = ["policy", "place", "seed"], list(MEASURES)
    first = played[episode].merge(played[played["days"] == 0], "left", episode)
    gaps = summarised(played.assign(**played[metrics] - first[metrics]), ["policy", "days"], differences=True)
    return gaps.rename(columns={"mean": "change", "low": "change_low", "high": "change_high"})


def _run_days(place: TrialSetup, seeds: range) -> list[dict[str, Any]]:
    """The rows of these episodes on every morning. The environments are built once, and only the memory changes."""
    memory, scenario, trials = Memory(), place.scenario, Trials(place)
    rows = [trials.run(name, POLICIES[name], seed) | {"days": 0} for name in _BASELINES for seed in seeds]
    learners: dict[str, tuple[Trials, type[Learned]]] = {"learned": (trials, Learned)}
    if trials.briefing.has_target:
        with suppress(InputError):  # the environment refuses a kind of walker that the scenario lacks
            learners |= {name: (Trials(replace(place, target=target)), Curious) for target, name in CURIOUS.items()}
    else:
        learners[SHUFFLED] = trials, Learned
    for day in range(place.days + 1):
        for name, (own, policy) in learners.items():
            mixed = name == SHUFFLED and memory.traffic
            own.remember(replace(memory, traffic=mixed.shuffled(place.seed)) if mixed else memory)
            rows += [own.run(name, policy, seed) | {"days": day} for seed in seeds]
        memory = memory.learn([patrol(scenario, place.seed, day)]) if day < place.days else memory
    return rows
