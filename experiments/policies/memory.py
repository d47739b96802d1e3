"""What a robot has learned from patrolling: its models, fitted on its own tracks and never on the truth."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.dynamics import TrafficModel
from passerby.experiments.policies.sightings import seen_encounters
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.scenarios import Scenario
from passerby.sim.day import simulate_day
from passerby.sim.envs.timetable import with_a_world
from passerby.sim.validation import checked_site
from passerby.tracks import Dataset, Tracks, as_paths

_MOST_POSES = 1_000_000  # after which a day's patrol is cut short; a day of `office` has about 150,000
_SHORT_DAY = 600.0  # s of a day in a scenario with a fixed route, whose few people repeat one scene all the time
_MOST_KEPT = 3_000_000  # poses (about 100 MB) that may wait until a policy asks for encounters
_FEWEST = 10  # tracks that move 1 m, or encounters of one kind, from which it learns
_BEHAVIOURS = 12  # the policies use only what does not depend on k, so it is not searched for


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """What a robot has learned from its own tracks. `Memory()` has learned nothing.

    Attributes:
        behaviours: The behaviour model, or None while there are too few tracks to learn it from.
        days: The tracks of each of the latest days, up to about 3 million poses.
        sightings: The encounters of each day.
        unsearched: The tracks and robot poses of each day that has not yet been searched for encounters.
        traffic: The traffic model, or None until somebody has been seen to walk.
    """

    behaviours: BehaviourModel | None = None
    days: tuple[pd.DataFrame, ...] = ()
    sightings: tuple[pd.DataFrame, ...] = ()
    unsearched: tuple[tuple[pd.DataFrame, pd.DataFrame], ...] = ()
    traffic: TrafficModel | None = None

    @classmethod
    def after(cls, scenario: Scenario, days: int, seed: int = 0) -> "Memory":
        """Patrol a scenario, and learn from what the robot saw.

        Args:
            scenario: The place to patrol.
            days: The number of days. They are the first days of `simulate(scenario, seed=seed)`.
            seed: The seed of those days. Default 0.

        Returns:
            The memory after the last day.
        """
        return cls().learn(patrol(scenario, seed, day) for day in range(days))

    def learn(self, days: Iterable[Dataset]) -> "Memory":
        """Learn from more days. This memory is not changed.

        Args:
            days: Simulated or real datasets, each with tracks. Encounters are learned only from those with the
                robot's poses. Without landmarks, they are proposed from the tracks.

        Returns:
            A new memory of the earlier days and these.
        """
        new, sightings, landmarks = list[pd.DataFrame](), list(self.sightings), None
        unsearched, traffic = list(self.unsearched), copy(self.traffic)
        for day in days:
            if len(day.tracks) and as_paths(day, Tracks).moves().any():
                traffic = (traffic or TrafficModel()).partial_fit(day)
            new.append(day.tracks)
            unsearched += [(day.tracks, day.robot)] if "robot" in day else []
            while sum(len(tracks) + len(robot) for tracks, robot in unsearched) > _MOST_KEPT:
                sightings.append(seen_encounters(*unsearched.pop(0)))
            landmarks = day.world.landmarks
        if landmarks is None:
            return self
        tracks, model = as_paths(_joined(new if self.behaviours else [*self.days, *new]), Tracks), copy(self.behaviours)
        if model is None and (usable := int(np.sum(tracks.moves()))) >= _FEWEST:
            model = BehaviourModel(landmarks, n_behaviours=min(_BEHAVIOURS, usable // 5))
        kept = [*self.days, *new]
        while sum(map(len, kept[1:])) > _MOST_KEPT:
            kept.pop(0)
        return Memory(model and model.partial_fit(tracks), tuple(kept), tuple(sightings), tuple(unsearched), traffic)

    @property
    def tracks(self) -> pd.DataFrame:
        """The `track,t,x,y` table of `days`, in which each track has its own id. It may be empty."""
        columns = list(Tracks.columns())
        return _joined(list(self.days))[columns] if self.days else pd.DataFrame(columns=columns, dtype=float)

    @cached_property
    def encounters(self) -> EncounterClassifier | None:
        """The encounter classifier, or None if there were too few encounters. It is fitted on first use.

        Each encounter is labelled by the directions in which the robot and the person were seen to move.
        """
        sightings = [*self.sightings, *(seen_encounters(*day) for day in self.unsearched)]
        if not any(map(len, sightings)):
            return None
        table = _joined([table for table in sightings if len(table)], "encounter")
        table = table[table.groupby("label")["encounter"].transform("nunique") >= _FEWEST // 2]
        return EncounterClassifier().fit(table) if table["label"].nunique() > 1 else None


def patrol(scenario: Scenario, seed: int, day: int) -> Dataset:
    """What the scripted robot sees on one day."""
    scenario, site = _site(scenario.model_dump_json())
    seen = dict[str, list[pa.Table]](tracks=[], robot=[])
    steps = scenario.clock.steps
    if scenario.navigate.start is not None:
        steps = min(steps, round(_SHORT_DAY / scenario.clock.step))
    for name, rows in simulate_day(scenario, site, seed, day, steps):
        seen.get(name, []).append(rows)
        if name == "walks" or sum(map(len, seen["tracks"])) > _MOST_POSES:
            break
    tables = {name: pa.concat_tables(parts).to_pandas() for name, parts in seen.items()}
    sensor = scenario.sensor.model_dump(include={"range", "field_of_view"})
    return Dataset(tables, scenario.world.geometry(), {"source": "simulation", "scenario": {"sensor": sensor}})


@lru_cache(maxsize=1)
def _site(scenario_json: str) -> tuple[Scenario, Any]:
    """The scenario with the site that its days are simulated in. No policy sees it."""
    scenario = with_a_world(Scenario.model_validate_json(scenario_json))
    return scenario, checked_site(scenario)


def _joined(tables: list[pd.DataFrame], key: str = "track") -> pd.DataFrame:
    """One table, in which no two of these share an id."""
    ids = [pd.factorize(table[key])[0] for table in tables]
    firsts = np.cumsum([0, *(own.max(initial=-1) + 1 for own in ids)])
    return pd.concat(
        [table.assign(**{key: own + first}) for table, own, first in zip(tables, ids, firsts, strict=False)]
    )
