"""One working day: an independent unit of simulation, with its own random streams."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.scenarios.schema import Scenario
from passerby.sim.assembly import build_crowd
from passerby.sim.output.encounters import EncounterCutter
from passerby.sim.output.labels import walk_tables
from passerby.sim.output.tables import Batch, Recording
from passerby.sim.people.schedules import DayPlanner, Plan, Walk, draw_people, plan_robot
from passerby.sim.state import Crowd
from passerby.sim.world.navigation import Site


class Streams(NamedTuple):
    """Separate, so that changing the sensor or the robot leaves the people's plans as they were."""

    people: np.random.SeedSequence
    gaits: np.random.SeedSequence
    robot: np.random.SeedSequence
    tracker: np.random.SeedSequence
    capture: np.random.SeedSequence

    @classmethod
    def of(cls, seed: int, day: int) -> "Streams":
        """The streams of one day of one run."""
        return cls(*np.random.SeedSequence(seed, spawn_key=(day,)).spawn(len(cls._fields)))


class Day(NamedTuple):
    """A day as planned, before anything has moved."""

    crowd: Crowd
    legs: pd.DataFrame  # `goal,partner,stopping,activity` of each leg
    bodies: pd.DataFrame  # `person,group,anomaly` of each body

    @classmethod
    def plan(cls, scenario: Scenario, site: Site, seed: int, day: int) -> "Day":
        """Draw the people's errands and the robot's patrol."""
        streams, rng = Streams.of(seed, day), np.random.default_rng
        cast = draw_people(scenario, rng(seed))
        plans = DayPlanner(scenario, site, day, rng(streams.people)).plan(cast)
        return cls.of(scenario, site, day, plans, plan_robot(scenario, rng(streams.robot)), rng(streams.gaits))

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        site: Site,
        day: int,
        plans: list[Plan],
        robot: tuple[list[Walk], list[Walk]],
        gaits: np.random.Generator,
    ) -> "Day":
        """From everyone's plans."""
        crowd, activities = build_crowd(scenario, site, robot, plans, gaits)
        cast = [plan.person for plan in plans]
        legs = {name: crowd.legs[name] for name in ("goal", "partner", "stopping")}
        bodies = {
            "person": [-1, *(i if one.group.home else i + day * len(cast) for i, one in enumerate(cast))],
            "group": ["", *(one.group_name for one in cast)],
            "anomaly": [False, *(one.group.anomaly for one in cast)],
        }
        activity = np.array(activities)[crowd.legs["activity"]]
        return cls(crowd, pd.DataFrame({**legs, "activity": activity}), pd.DataFrame(bodies))


def simulate_day(scenario: Scenario, site: Site, seed: int, day: int, steps: int) -> Iterator[Batch]:
    """The tables of a day's first `steps`. Its tracks, walks and encounters are numbered from 0."""
    streams, (crowd, legs, bodies) = Streams.of(seed, day), Day.plan(scenario, site, seed, day)
    recording = Recording(scenario, scenario.clock.start(day))
    cutter = EncounterCutter(scenario, site, np.random.default_rng(streams.capture)) if scenario.encounters else None
    for name, rows in recording.run(site, crowd, streams.tracker, steps, bodies["person"].to_numpy(np.int32)):
        if cutter:
            cutter.watch(name, rows)
        yield name, rows

    walks, patrol = walk_tables(scenario, recording.events, legs, bodies, recording.time(steps - 1))
    tables = recording.truth_of_tracks(walks, legs, bodies)
    tables = {"walks": tables.pop("walks"), "patrol": patrol.drop(columns=["origin_goal", "goal"]), **tables}
    if cutter:
        tables["encounters"] = cutter.encounters(walks, patrol)
    for name, table in tables.items():
        yield name, pa.Table.from_pandas(table, preserve_index=False)
