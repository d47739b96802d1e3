"""Run policies through the episodes of one place."""

import math
import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from passerby.experiments.policies.events import EventLog
from passerby.experiments.policies.intentions import IntentionLog
from passerby.experiments.policies.memory import Memory
from passerby.experiments.policies.memory_store import MemoryStore
from passerby.experiments.policies.oracle import Oracle
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.sealed import Sealed
from passerby.qsr.behaviours.landmarks import propose_landmarks
from passerby.scenarios import Scenario
from passerby.scenarios.from_recording import recorded_tracks, version_of
from passerby.sim.envs.clock import time_in
from passerby.sim.envs.counterfactual import Counterfactual
from passerby.sim.envs.single import PasserbyEnv
from passerby.tracks import Dataset, InputError, Tracks, as_paths, load

_BLOCKS = 20  # of time, into which a recording is cut, since episodes that are close in time share people
_SHORTEST_BLOCK, _FEWEST_BLOCKS = 60.0, 4  # s, which is longer than most episodes; but a short recording has 4 blocks


class PolicyError(InputError):
    """A policy raised an exception, or did not return a valid action.

    Attributes:
        episodes: The table of the episodes that had finished.
    """

    episodes: Any = None


@dataclass(frozen=True)
class TrialSetup:
    """A task in a scenario. It is small, so that it can be sent to a worker, which builds the rest once."""

    task: str
    name: str
    scenario_json: str
    seed: int  # of the people, both on the days that are learned from and on those that episodes are drawn from
    days: int  # of experience
    period: float
    target: str = "anyone"
    experience: str | None = None  # the path of data that are learned from, in place of the days

    @property
    def scenario(self) -> Scenario:
        """As it was given."""
        return Scenario.model_validate_json(self.scenario_json)


class Trials:
    """The environment of a place, and what policies are told of it."""

    def __init__(self, place: TrialSetup) -> None:
        self.place = place
        self._env = self._make()
        self._store: MemoryStore | None = None
        self._playing = self._env
        self.briefing = replace(Briefing.of(self._env, self._recall), clock=Sealed(self._time))
        if place.experience and (world := self.briefing.world).landmarks.empty:
            self.briefing = replace(self.briefing, world=replace(world, landmarks=_landmarks_of(place.experience)))
        self._without_robot = Counterfactual(self._env.batch)

    def remember(self, memory: Memory) -> None:
        """Give this memory to the policies of all later episodes, in place of the place's own."""
        self.briefing = replace(self.briefing, recall=lambda: memory)

    @contextmanager
    def sharing(self, store: MemoryStore | None) -> Iterator[None]:
        """Within the block, read the place's memory from the store if it is there. Afterwards, put it there."""
        self._store = store
        try:
            yield
        finally:
            self._store = None
        if store and self.has_learned:
            store.put(self.place.name, self.briefing.memory)

    def run(self, name: str, policy: Callable[..., Any], seed: int) -> dict[str, Any]:
        """One episode's row of the results. It also has `least_time`, for the shortest way at top speed (s)."""
        metrics, batch = self._play(self._env, name, policy, seed), self._env.batch
        row = {"policy": name, "place": self.place.name, "seed": seed, **metrics, "delay": self._without_robot.delay()}
        row["time_to_goal"] = metrics["time"] if metrics["success"] else math.nan
        row["least_time"] = float(batch.each[0].mission[0]["shortest"]) / self.briefing.robot.max_speed
        if self._env.scenario.recording:
            row["block"] = int(batch.episodes[0]["first_step"] * self._env.scenario.clock.step // self._block_length)
        return row

    def record(self, name: str, policy: Callable[..., Any], seed: int) -> Dataset:
        """The same episode as a dataset, with its events, its goals and the policy's intentions."""
        env, faults = self._recorder, list[str]()
        events, intentions = EventLog(env), IntentionLog()

        def watch(decider: Any, step: int) -> None:
            events.note()
            try:
                if not faults:
                    intentions.ask(decider, step)
            except Exception as error:  # the scores do not depend on it, so it must not cost the user their report
                faults.append(f"intention() failed at step {step}: {_cause(error, depth=3)}")

        metrics = self._play(env, name, policy, seed, watch)
        events.note()
        dataset = env.dataset()
        times = events.times(dataset)
        tables = {
            **dataset.tables,
            "episode_events": events.events(dataset),
            "episode_intentions": intentions.table(times),
        }
        facts = {"task": self.place.task, "place": self.place.name, "policy": name, "seed": seed}
        facts |= {"success": "yes" if metrics["success"] else "no", "collisions": int(metrics["collisions"])}
        facts |= {key: round(metrics[key], 2) for key in ("time", "intrusions")}
        if self.briefing.has_target:
            facts["person"] = env.target
        else:
            tables["episode_goals"] = events.goals(dataset)
        outcome = {"start": float(times[0]), "period": env.period, "metrics": metrics, "faults": faults}
        outcome["contact_fails"] = bool(env.batch.each[0].mission[0]["contact_fails"])
        return Dataset(tables, dataset.world, {**dataset.manifest, "episode": facts, "outcome": outcome})

    @property
    def has_learned(self) -> bool:
        """Whether a policy has asked for the memory, which is learned only then."""
        return "memory" in vars(self.briefing)

    def _time(self) -> float | None:
        return time_in(self._playing.batch)

    def _recall(self) -> Memory:
        place, kept = self.place, self._store.get(self.place.name) if self._store else None
        if kept is None and place.experience:
            data = load(place.experience)
            return Memory().learn([Dataset(data.tables, self.briefing.world, data.manifest)])
        return kept or _memory(place.scenario_json, place.days, place.seed)

    @cached_property
    def _block_length(self) -> float:
        seconds = float(np.ptp(recorded_tracks(str(self._env.scenario.recording)).t))
        return max(seconds / _BLOCKS, min(_SHORTEST_BLOCK, seconds / _FEWEST_BLOCKS))

    @cached_property
    def _recorder(self) -> PasserbyEnv:
        return self._make(record=True)

    def _make(self, record: bool = False) -> PasserbyEnv:
        place = self.place
        options = {"period": place.period, "days_seed": place.seed, "target": place.target, "record": record}
        return PasserbyEnv(place.task, place.scenario, **options)  # type: ignore[arg-type]

    def _play(
        self, env: PasserbyEnv, name: str, policy: Any, seed: int, watch: Callable[[Any, int], None] | None = None
    ) -> dict[str, float]:
        """`watch` is given the policy and the step after each decision, before the action is carried out."""
        observation, step, info = env.reset(seed=seed)[0], 0, dict[str, Any]()
        self._playing = env
        self._without_robot.take_over()
        random.seed(seed)  # so that a policy which draws from the global generators repeats too
        np.random.seed(seed % 2**32)  # noqa: NPY002
        try:
            if isinstance(policy, type):
                policy = policy(self.briefing, *([_counterfactual(env)] if issubclass(policy, Oracle) else []))
            while not info:
                action = policy(observation)
                if watch:
                    watch(policy, step)
                observation, *_, info = env.step(action)
                step += 1
        except (Exception, SystemExit) as error:
            where = f"the policy {name} failed in {self.place.name} with seed {seed} at step {step}"
            raise PolicyError(f"{where}: {_cause(error)}") from error
        return dict(info["metrics"])


def _landmarks_of(experience: str) -> pd.DataFrame:
    """For a place that has none: those of the data, or else the places where their tracks begin and end."""
    tracks = as_paths(data := load(experience), Tracks)
    if len(data.world.landmarks) or not (moves := tracks.moves()).any():
        return data.world.landmarks
    return propose_landmarks(tracks[moves])


def _cause(error: BaseException, depth: int = 2) -> str:
    """The error with its line in the user's file, which is the frame at this `depth` from where it was caught."""
    if isinstance(error, InputError):
        return str(error)
    line = traceback.extract_tb(error.__traceback__)[:depth][-1]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == line.filename]
    return f"{type(error).__name__}: {error} ({Path(line.filename).name}, line {frames[-1].lineno})"


def trials_of(place: TrialSetup) -> Trials:
    """Kept while its data stay the same, because a worker is given the episodes of a place a few at a time."""
    return _trials(place, tuple(map(version_of, filter(None, (place.scenario.recording, place.experience)))))


@lru_cache(maxsize=4)
def _trials(place: TrialSetup, versions: object) -> Trials:
    return Trials(place)


@lru_cache(maxsize=4)
def _memory(scenario_json: str, days: int, seed: int) -> Memory:
    return Memory.after(Scenario.model_validate_json(scenario_json), days, seed)


@lru_cache(maxsize=4)
def _counterfactual(env: PasserbyEnv) -> Counterfactual:
    return Counterfactual(env.batch)
