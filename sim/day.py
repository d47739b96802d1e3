"""One working day: an independent unit of simulation, with its own random streams."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.scenarios.schema import Scenario
from passerby.sim.assembly import build_crowd, build_rules
from passerby.sim.cutting import EncounterCutter
from passerby.sim.labels import label_tracks, span_table, walk_tables
from passerby.sim.navigation import Site
from passerby.sim.plans import DayPlanner, cast_people, plan_robot
from passerby.sim.recorder import build_log
from passerby.sim.sensor import build_eyes
from passerby.sim.state import Crowd
from passerby.sim.step import run
from passerby.sim.tracker import build_tracker
from passerby.tracks.compiled import Records

Batch = tuple[str, pa.Table]  # some rows of the table of that name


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


class Recording:
    """Runs a crowd past the robot's sensor, and turns what the step logs into tables."""

    def __init__(self, scenario: Scenario, site: Site, crowd: Crowd, streams: Streams, start: float) -> None:
        self.scenario, self.site, self.crowd, self.start = scenario, site, crowd, start
        self.eyes = build_eyes(scenario.sensor, len(site.segments), len(crowd.bodies))
        world, dt = scenario.world.geometry(), scenario.clock.step
        self.faults = build_tracker(scenario.tracker, world, dt, len(crowd.bodies), streams.tracker)
        self.log, self._batch_steps = build_log(len(self.faults.targets))
        self._spans: list[Records] = []
        self._events: list[Records] = []
        self._span_ends: list[pd.DataFrame] = []

    def time(self, steps: Any) -> Any:
        """The dataset's `t` at these steps."""
        return self.start + steps * self.scenario.clock.step

    def poses(self, steps: int, people: Any) -> Iterator[Batch]:
        """Run for this many steps, and yield `truth`, `robot` and `tracks`. `people` names each body."""
        log, rules = self.log, build_rules(self.scenario)
        chunk_steps = max(round(self.scenario.tracker.chunk / rules.dt), 1)
        for until in [*range(self._batch_steps, steps, self._batch_steps), steps]:
            log.rows[:] = 0
            run(self.crowd, self.site, rules, self.eyes, self.faults, log, until, steps)
            truth, robot, seen, spans, events = (buffer[:rows] for buffer, rows in zip(log[-5:], log.rows, strict=True))
            yield ("truth", _table({"person": people[truth["body"]], **self._txy(truth), "leaves": truth["leaves"]}))
            scan = {"nearest_range": robot["nearest"]} if self.scenario.sensor.lidar else {}
            yield "robot", _table({**self._txy(robot), "heading": robot["heading"], **scan})
            chunk = ((seen["step"] - seen["born"]) // chunk_steps).astype(np.int32)
            yield "tracks", _table({"track": seen["track"], **self._txy(seen), "chunk": chunk})
            self._spans.append(spans.copy())
            self._events.append(events.copy())
            self._span_ends.append(pd.Series(seen["step"]).groupby(seen["span"]).agg(["max", "size"]))

    @property
    def events(self) -> pd.DataFrame:
        """Each setting out and arrival so far, as `WalkEvent` columns and `t`."""
        events = pd.DataFrame(np.concatenate(self._events))
        return events.assign(t=self.time(events["step"]))

    @property
    def spans(self) -> pd.DataFrame:
        """Each span so far, as `Span` columns with `start`, `end` and `poses`."""
        spans = pd.DataFrame(np.concatenate(self._spans))
        ends = pd.concat(self._span_ends).groupby(level=0).agg({"max": "max", "size": "sum"})
        return spans.assign(start=self.time(spans["step"]), end=self.time(ends["max"]), poses=ends["size"])

    def _txy(self, rows: Records) -> dict[str, Any]:
        return {"t": self.time(rows["step"]), "x": rows["at"].real, "y": rows["at"].imag}


def _table(columns: dict[str, Any]) -> pa.Table:
    """A copy, since the buffers are used again. Columns that cannot be null are written three times as fast."""
    arrays = [pa.array(np.array(values)) for values in columns.values()]
    fields = [pa.field(name, array.type, nullable=False) for name, array in zip(columns, arrays, strict=True)]
    return pa.table(arrays, schema=pa.schema(fields))


def simulate_day(scenario: Scenario, site: Site, seed: int, day: int, steps: int) -> Iterator[Batch]:
    """The tables of a day's first `steps`. Its tracks, walks and encounters are numbered from 0."""
    streams, rng = Streams.of(seed, day), np.random.default_rng
    cast = cast_people(scenario, rng(seed))
    plans = DayPlanner(scenario, site, day, rng(streams.people)).plan(cast)
    robot = plan_robot(scenario, rng(streams.robot))
    crowd, activities = build_crowd(scenario, site, robot, plans, rng(streams.gaits))
    bodies = pd.DataFrame(
        {
            "person": [-1, *(i if one.group.home else i + day * len(cast) for i, one in enumerate(cast))],
            "group": ["", *(one.group_name for one in cast)],
            "anomaly": [False, *(one.group.anomaly for one in cast)],
        }
    )
    recording = Recording(scenario, site, crowd, streams, scenario.clock.start(day))
    cutter = EncounterCutter(scenario, site, rng(streams.capture)) if scenario.encounters else None
    for name, rows in recording.poses(steps, bodies["person"].to_numpy(np.int32)):
        if cutter:
            cutter.watch(name, rows)
        yield name, rows

    legs = pd.DataFrame(crowd.legs[["goal", "partner", "stopping"]])
    legs["activity"] = np.array(activities)[crowd.legs["activity"]]
    walks, patrol = walk_tables(scenario, recording.events, legs, bodies, recording.time(steps - 1))
    spans = span_table(scenario, recording.spans, walks, legs, bodies)
    tables = {
        "walks": walks.drop(columns="number"),
        "patrol": patrol.drop(columns=["origin_goal", "goal"]),
        "spans": spans[["track", "start", "end", "poses", "person", "walk", "walking"]],
        "labels": label_tracks(spans),
    }
    if cutter:
        tables["encounters"] = cutter.encounters(walks, patrol)
    for name, table in tables.items():
        yield name, pa.Table.from_pandas(table, preserve_index=False)
