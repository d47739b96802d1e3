"""Give policies the same episodes, and compare them pair by pair."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from passerby.core.errors import lookup
from passerby.core.files.output import PathLike
from passerby.dynamics import TrafficModel
from passerby.experiments.loading import Source
from passerby.experiments.policies.intervals import MEASURES, sampling_unit, summarised
from passerby.experiments.policies.leakage import shared_tracks
from passerby.experiments.policies.loading import POLICIES, PolicySource, find_policy
from passerby.experiments.policies.memory_store import MemoryStore
from passerby.experiments.policies.places import PLANS, experience_path, scenarios_for, set_up, share_out
from passerby.experiments.policies.predicted import WithPredictor
from passerby.experiments.policies.trials import PolicyError, TrialSetup, trials_of
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.scenarios.loader import ScenarioSource
from passerby.scenarios.values import whole_number
from passerby.tracks import Dataset, InputError

Policies = Sequence[PolicySource] | Mapping[str, PolicySource]
_BATCH = 25  # episodes that a worker is given at once, when workers must share a place
_WORTH_WORKERS = 400  # episodes of all policies; starting the processes takes about as long
_COLLISION = 10.0  # intrusion-seconds that one counts as, in finding the worst episodes


class Replay(NamedTuple):
    """An episode with its truth, the models that the robot had learned, and another policy's run of it."""

    dataset: Dataset
    behaviours: BehaviourModel | None = None
    encounters: EncounterClassifier | None = None
    traffic: TrafficModel | None = None
    beside: Dataset | None = None


@dataclass(frozen=True, eq=False)
class PolicyResults:
    """The results of `evaluate_policies`.

    Attributes:
        task: The task's name.
        episodes: A row for each `policy`, `place` and `seed`, with a column for each metric. On a recording,
            `block` is the block of time in which the episode began.
        places: How each place was set up, by name.
        policies: The policies as they were given, by name.
        folder: Where modules of policies are looked for.
        processes: The number of processes that were used.
        memories: What was learned in each place, so that replays need not learn it again.
    """

    task: str
    episodes: pd.DataFrame
    places: Mapping[str, TrialSetup]
    policies: Mapping[str, PolicySource]
    folder: Path  # where modules of policies are looked for
    processes: int
    memories: MemoryStore | None = None

    @property
    def sampling_unit(self) -> str:
        """What the intervals are over: `places` if there are several, `blocks` of a recording, or else `episodes`."""
        return sampling_unit(self.episodes)

    @cached_property
    def leakage(self) -> float:
        """The share of the replayed tracks that are also in the experience. It should be 0."""
        place = next(iter(self.places.values()))
        recording = place.scenario.recording
        return shared_tracks(recording, place.experience) if recording and place.experience else 0.0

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
        table = self.episodes.set_index(["policy", "place", "seed"])
        lookup("policy", baseline, self.policies)
        paired = table.drop(index=baseline, level="policy").reset_index("policy")
        paired[list(MEASURES)] -= table.xs(baseline).reindex(paired.index)[list(MEASURES)].to_numpy()
        return summarised(paired.reset_index(), ["policy"], differences=True)

    def worst(self, policy: str, count: int = 1) -> pd.DataFrame:
        """Find a policy's worst episodes: failures first, and then those with most collisions and intrusions.

        Args:
            policy: The policy's name.
            count: The number of episodes. Default 1.

        Returns:
            Rows of `episodes`, the worst first.
        """
        return worst_of(self.episodes, policy, count)

    def replays(self, episodes: pd.DataFrame, beside: str | None = None) -> list[Replay]:
        """Run some episodes again, and record them.

        Args:
            episodes: Rows of `episodes`.
            beside: The policy whose run of each episode is recorded too. By default, and in that policy's own rows,
                it is the other policy that did best in the episode.

        Returns:
            A replay for each row. It has the learned models too, if `learned` was among the policies.
        """
        if beside is not None:
            lookup("policy", beside, self.policies)
        models, jobs = "learned" in self.policies, []
        for name, place, seed in episodes[["policy", "place", "seed"]].itertuples(index=False):
            same = self.episodes[(self.episodes["place"] == place) & (self.episodes["seed"] == seed)]
            others = _worst_first(same[same["policy"] != name])["policy"].tolist()
            runs = {one: self.policies[one] for one in [name, *([beside] if beside in others else others[-1:])]}
            jobs.append(delayed(_replay)(self.places[place], runs, self.folder, seed, models, self.memories))
        return list(Parallel(self.processes)(jobs))


def evaluate_policies(
    task: str,
    policies: Policies | None = None,
    *,
    predictors: Sequence[Source] = (),
    episodes: int = 200,
    seed: int = 0,
    scenario: ScenarioSource | None = None,
    overrides: Mapping[str, Any] | None = None,
    days: int | None = None,
    experience: PathLike | Dataset | None = None,
    period: float | None = None,
    target: str = "anyone",
    workers: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> PolicyResults:
    """Run each policy through the same episodes of a task.

    Args:
        task: `navigate`, `approach`, `avoid` or `corridor`.
        policies: Built-in names, `module:name` strings or policies, or a mapping from names to those.
            By default, all the built-in policies.
        predictors: Trajectory predictors, by name or as classes. Each drives the planner of `reactive`, as a further
            policy. With predictors, `policies` is by default only `reactive`. Default none.
        episodes: The number of episodes for each policy. Default 200.
        seed: Decides the floor plans, the days and the episodes. Default 0.
        scenario: A scenario, its name or its file, or data with whole tracks, whose people are replayed. By
            default, `navigate` uses the standard scenarios, and the other tasks use generated floor plans.
        overrides: Changes to each scenario, by dotted key. Default none.
        workers: The number of processes, which never changes the results. By default, up to one for each core.
        progress: Called with the share of the work that is done. Default none.
        days: The days of patrolling in each place that a policy may learn from. Default 5, and 0 on a recording.
        experience: Data with tracks of the same place, which policies learn from in place of the days. Default none.
        period: The time between actions (s). Default 0.2, or the scenario's step if that is longer.
        target: Whom the episodes are about: `anyone` (the default), `ordinary` or `anomalous`.

    Returns:
        The metrics of every episode, with their summaries.

    Raises:
        PolicyError: A policy failed. The error has the episodes that had finished.
    """
    driven = {one.name: one for one in map(WithPredictor, [predictors] if isinstance(predictors, str) else predictors)}
    named = named_policies(policies or (["reactive"] if driven else None)) | driven
    folder, workers = Path.cwd(), checked_workers(workers)
    for source in named.values():
        find_policy(source, folder)
    recorded = None if experience is None else experience_path(experience, scenario, days)
    days = 0 if recorded else days
    places = {
        name: set_up(task, name, one, seed, days=days, period=period, target=target, experience=recorded)
        for name, one in scenarios_for(task, scenario, overrides, episodes, seed, days).items()
    }
    # Each place is learned once. Several places go whole to the workers. The first episode of a single place is run
    # here, and the workers then read what was learned in it.
    shares = list(share_out(list(places.values()), episodes, seed))
    here = []
    if len(shares) == 1:
        place, seeds = shares[0]
        here, shares = [(place, seeds[:1])], [(place, seeds[n : n + _BATCH]) for n in range(1, episodes, _BATCH)]
    worth_it = episodes * len(named) > _WORTH_WORKERS or len(places) == PLANS
    processes = min(workers or (cpu_count() if worth_it else 1), len(shares))
    rows: list[dict[str, Any]] = []
    failures: list[PolicyError] = []
    memories = MemoryStore()
    first = [run_episodes(*share, named, folder, memories) for share in here]
    jobs = (delayed(run_episodes)(*share, named, folder, memories) for share in shares if not failures)
    parallel = Parallel(processes, return_as="generator", pre_dispatch="n_jobs", batch_size=1)
    for finished, failure in chain(first, () if any(failure for _, failure in first) else parallel(jobs)):
        rows += finished
        failures += [failure] if failure else []
        if progress:
            progress(len(rows) / (episodes * len(named)))
    if failures:
        failures[0].episodes = episode_table(rows)
        raise failures[0]
    return PolicyResults(task, episode_table(rows), places, named, folder, processes, memories)


def worst_of(episodes: pd.DataFrame, policy: str, count: int = 1) -> pd.DataFrame:
    """The rows of a policy's worst episodes; see `PolicyResults.worst`."""
    return _worst_first(episodes[episodes["policy"] == policy]).iloc[:count]


def _worst_first(episodes: pd.DataFrame) -> pd.DataFrame:
    harm = episodes["intrusions"] + _COLLISION * episodes["collisions"]
    return episodes.iloc[np.lexsort((-harm, episodes["success"]))]


def episode_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The rows that `Trials.run` gave, as a table."""
    blocks = ["block"] if any("block" in row for row in rows) else []
    return pd.DataFrame(rows, columns=["policy", "place", "seed", *MEASURES, *blocks])


def checked_workers(workers: int | None) -> int | None:
    """The number of processes, or None for the default."""
    return None if workers is None else whole_number("workers", workers, 1)


def named_policies(policies: Policies | None) -> dict[str, PolicySource]:
    """The policies by name. Without any, all the built-in ones."""
    if isinstance(policies, Mapping):
        return dict(policies or named_policies(None))
    sources = [policies] if isinstance(policies, str) or callable(policies) else policies or list(POLICIES)
    named = {one if isinstance(one, str) else getattr(one, "__name__", type(one).__name__): one for one in sources}
    if len(named) < len({one if isinstance(one, str) else id(one) for one in sources}):
        raise InputError("two policies have the same name; give them as a mapping from names to policies")
    return named


def run_episodes(
    place: TrialSetup,
    seeds: range,
    policies: Mapping[str, PolicySource],
    folder: Path,
    memories: MemoryStore | None = None,
) -> tuple[list[dict[str, Any]], PolicyError | None]:
    """A row for each seed and policy, up to the first failure of a policy; and that failure."""
    trials, found = trials_of(place), {name: find_policy(source, folder) for name, source in policies.items()}
    rows: list[dict[str, Any]] = []
    try:
        with trials.sharing(memories):
            for seed in seeds:
                for name, policy in found.items():
                    rows.append(trials.run(name, policy, seed))
    except PolicyError as error:
        return rows, error
    return rows, None


def _replay(
    place: TrialSetup,
    runs: Mapping[str, PolicySource],
    folder: Path,
    seed: int,
    models: bool,
    memories: MemoryStore | None,
) -> Replay:
    with (trials := trials_of(place)).sharing(memories):
        dataset, *others = (trials.record(name, find_policy(one, folder), seed) for name, one in runs.items())
        replay = Replay(dataset, beside=others[0] if others else None)
        if models or trials.has_learned:
            replay = replay._replace(traffic=trials.briefing.memory.traffic)
        if models:
            memory = trials.briefing.memory
            replay = replay._replace(behaviours=memory.behaviours, encounters=memory.encounters)
        return replay
