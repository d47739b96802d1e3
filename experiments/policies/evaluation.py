"""Give policies the same episodes, and compare them pair by pair."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from passerby.core.errors import lookup
from passerby.core.files.output import PathLike
from passerby.experiments.policies.floor_plans import floor_plan
from passerby.experiments.policies.intervals import MEASURES, sampling_unit, summarised
from passerby.experiments.policies.loading import POLICIES, PolicySource, find_policy
from passerby.experiments.policies.trials import PolicyError, TrialSetup, trials_of
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.values import whole_number
from passerby.sim.envs.options import Options
from passerby.sim.envs.tasks.registry import TASKS
from passerby.sim.unused_settings import IN_EPISODES, WITHOUT_A_DATASET, WITHOUT_A_SCRIPT, refuse_unused
from passerby.tracks import Dataset, InputError

MAX_EPISODES, MAX_DAYS = 1_000_000, 1000
PERIOD = 0.2  # s between a policy's actions
_PER_PLAN, _PLANS = 5, 20  # a plan for each 5 episodes, up to 20; with 20, Student's t is within 7% of its limit
_BATCH = 25  # episodes that a worker is given at once, when workers must share a place
_WORTH_WORKERS = 400  # episodes of all policies; starting the processes takes about as long
_COLLISION = 10.0  # intrusion-seconds that one counts as, in finding the worst episodes


class Replay(NamedTuple):
    """An episode with its truth, and the models that the robot had learned."""

    dataset: Dataset
    behaviours: BehaviourModel | None = None
    encounters: EncounterClassifier | None = None


@dataclass(frozen=True, eq=False)
class PolicyResults:
    """The results of `evaluate_policies`.

    Attributes:
        task: The task's name.
        episodes: A row for each `policy`, `place` and `seed`, with a column for each metric.
        places: How each place was set up, by name.
        policies: The policies as they were given, by name.
        folder: Where modules of policies are looked for.
        processes: The number of processes that were used.
    """

    task: str
    episodes: pd.DataFrame
    places: Mapping[str, TrialSetup]
    policies: Mapping[str, PolicySource]
    folder: Path  # where modules of policies are looked for
    processes: int

    @property
    def sampling_unit(self) -> str:
        """What the intervals are over: `places` if there are several, and otherwise `episodes`."""
        return sampling_unit(self.episodes)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A table of `policy,metric,mean,low,high`: means per episode, with 95% intervals over the `sampling_unit`."""
        return summarised(self.episodes, ["policy"])

    def differences(self, baseline: str) -> pd.DataFrame:
        """Compare the policies episode by episode.

        Args:
            baseline: The name of the policy that is subtracted from each of the others.

        Returns:
            The mean differences and their 95% intervals, in the columns of `summary`.
        """
        table = self.episodes.set_index(["policy", "place", "seed"])[list(MEASURES)]
        lookup("policy", baseline, self.policies)
        paired = table.drop(index=baseline, level="policy").reset_index("policy")
        paired[list(MEASURES)] -= table.xs(baseline).reindex(paired.index).to_numpy()
        return summarised(paired.reset_index(), ["policy"], differences=True)

    def worst(self, policy: str, count: int = 1) -> pd.DataFrame:
        """Find a policy's worst episodes: failures first, and then those with most collisions and intrusions.

        Args:
            policy: The policy's name.
            count: The number of episodes. Default 1.

        Returns:
            Rows of `episodes`, the worst first.
        """
        own = self.episodes[self.episodes["policy"] == policy]
        harm = own["intrusions"] + _COLLISION * own["collisions"]
        return own.iloc[np.lexsort((-harm, own["success"]))[:count]]

    def replays(self, episodes: pd.DataFrame) -> list[Replay]:
        """Run some episodes again, and record them.

        Args:
            episodes: Rows of `episodes`.

        Returns:
            A replay for each row. It has the learned models too, if `learned` was among the policies.
        """
        rows = episodes[["policy", "place", "seed"]].itertuples(index=False)
        jobs = (
            delayed(_replay)(
                self.places[place], name, self.policies[name], self.folder, seed, "learned" in self.policies
            )
            for name, place, seed in rows
        )
        return list(Parallel(self.processes)(jobs))


def evaluate_policies(
    task: str,
    policies: Sequence[PolicySource] | Mapping[str, PolicySource] | None = None,
    *,
    episodes: int = 200,
    seed: int = 0,
    scenario: Scenario | PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    days: int = 5,
    period: float = PERIOD,
    target: str = "anyone",
    workers: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> PolicyResults:
    """Run each policy through the same episodes of a task.

    Args:
        task: `approach`, `avoid` or `corridor`.
        policies: Built-in names, `module:name` strings or policies, or a mapping from names to those.
            By default, all the built-in policies.
        episodes: The number of episodes for each policy. Default 200.
        seed: Decides the floor plans, the days and the episodes. Default 0.
        scenario: A scenario, its name or its file. By default, floor plans are generated.
        overrides: Changes to each scenario, by dotted key. Default none.
        workers: The number of processes, which never changes the results. By default, up to one for each core.
        progress: Called with the share of the work that is done. Default none.
        days: The days of patrolling in each place that a policy may learn from. Default 5.
        period: The time between actions (s). Default 0.2.
        target: Whom the episodes are about: `anyone` (the default), `ordinary` or `anomalous`.

    Returns:
        The metrics of every episode, with their summaries.

    Raises:
        PolicyError: A policy failed. The error has the episodes that had finished.
    """
    named, folder = _named(policies), Path.cwd()
    for source in named.values():
        find_policy(source, folder)
    days, workers = whole_number("days", days, 0, MAX_DAYS), checked_workers(workers)
    Options.of(period=period, target=target)
    refuse_unused(overrides, {} if days else WITHOUT_A_SCRIPT)
    places = {
        name: TrialSetup(task, name, one.model_dump_json(), seed, days, period, target)
        for name, one in scenarios_for(task, scenario, overrides, episodes, seed).items()
    }
    # A worker learns each place that it is given, so generated places are not divided.
    batch = _BATCH if len(places) == 1 else episodes
    jobs = [
        delayed(_run)(place, seeds[first : first + batch], named, folder)
        for place, seeds in share_out(list(places.values()), episodes, seed)
        for first in range(0, len(seeds), batch)
    ]
    worth_it = episodes * len(named) > _WORTH_WORKERS or len(places) == _PLANS
    processes = min(workers or (cpu_count() if worth_it else 1), len(jobs))
    rows: list[dict[str, Any]] = []
    failures: list[PolicyError] = []
    parallel = Parallel(processes, return_as="generator", pre_dispatch="n_jobs", batch_size=1)
    for finished, failure in parallel(job for job in jobs if not failures):
        rows += finished
        failures += [failure] if failure else []
        if progress:
            progress(len(rows) / (episodes * len(named)))
    table = pd.DataFrame(rows, columns=["policy", "place", "seed", *MEASURES])
    if failures:
        failures[0].episodes = table
        raise failures[0]
    return PolicyResults(task, table, places, named, folder, processes)


def checked_workers(workers: int | None) -> int | None:
    """The number of processes, or None for the default."""
    return None if workers is None else whole_number("workers", workers, 1)


def scenarios_for(
    task: str, scenario: Scenario | PathLike | None, overrides: Mapping[str, Any] | None, episodes: int, seed: int
) -> dict[str, Scenario]:
    """The one that was given, or else generated floor plans, by name."""
    lookup("task", task, TASKS)
    episodes, seed = whole_number("episodes", episodes, 2, MAX_EPISODES), whole_number("seed", seed, 0, 2**32 - 1)
    refuse_unused(overrides, IN_EPISODES | WITHOUT_A_DATASET)
    if scenario is not None:
        return {
            "scenario" if isinstance(scenario, Scenario) else Path(scenario).stem: load_scenario(scenario, overrides)
        }
    plans = range(_PLANS * seed, _PLANS * seed + min(math.ceil(episodes / _PER_PLAN), _PLANS))
    return {f"floor plan {plan}": load_scenario(floor_plan(task, plan), overrides) for plan in plans}


def share_out(places: Sequence[TrialSetup], episodes: int, seed: int) -> Iterator[tuple[TrialSetup, range]]:
    """Each place with the seeds of its episodes, which no evaluation with another seed has."""
    seeds = range(first := int(seed) * MAX_EPISODES, first + episodes)
    return ((place, seeds[number :: len(places)]) for number, place in enumerate(places))


def _named(policies: Sequence[PolicySource] | Mapping[str, PolicySource] | None) -> dict[str, PolicySource]:
    if isinstance(policies, Mapping):
        return dict(policies or _named(None))
    sources = [policies] if isinstance(policies, str) or callable(policies) else policies or list(POLICIES)
    named = {one if isinstance(one, str) else getattr(one, "__name__", type(one).__name__): one for one in sources}
    if len(named) < len({one if isinstance(one, str) else id(one) for one in sources}):
        raise InputError("two policies have the same name; give them as a mapping from names to policies")
    return named


def _run(
    place: TrialSetup, seeds: range, policies: Mapping[str, PolicySource], folder: Path
) -> tuple[list[dict[str, Any]], PolicyError | None]:
    trials, found = trials_of(place), {name: find_policy(source, folder) for name, source in policies.items()}
    rows: list[dict[str, Any]] = []
    try:
        for seed in seeds:
            for name, policy in found.items():
                rows.append(trials.run(name, policy, seed))
    except PolicyError as error:
        return rows, error
    return rows, None


def _replay(place: TrialSetup, name: str, source: PolicySource, folder: Path, seed: int, models: bool) -> Replay:
    trials = trials_of(place)
    dataset = trials.record(name, find_policy(source, folder), seed)
    return (
        Replay(dataset, trials.briefing.memory.behaviours, trials.briefing.memory.encounters)
        if models
        else Replay(dataset)
    )
