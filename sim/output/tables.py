"""Turn what the step logs into tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.core.arrays import Ints
from passerby.core.jit import Records
from passerby.scenarios.schema import Scenario
from passerby.sim.assembly import build_settings
from passerby.sim.output.buffers import Log, build_log, filled
from passerby.sim.output.labels import label_tracks, span_table
from passerby.sim.sensing.sensor import build_sensor
from passerby.sim.sensing.tracker import build_tracker, in_steps
from passerby.sim.state import Crowd
from passerby.sim.step import run
from passerby.sim.world.local_frame import LocalFrame, furniture_corners
from passerby.sim.world.navigation import Site

Batch = tuple[str, pa.Table]  # some rows of the table of that name
_ROUNDING = 1e-4  # of a step; a pose that is due on the edge of a chunk begins the next one


class Recording:
    """The tables of one day, which starts at the dataset's time `start`."""

    def __init__(self, scenario: Scenario, start: float) -> None:
        self.scenario, self.start, self._corner = scenario, start, LocalFrame.of(scenario).corner
        self._spans: list[Records] = []
        self._events: list[Records] = []
        self._span_ends: list[Ints] = []  # for each batch, rows of a span, its latest step and its poses

    def time(self, steps: Any) -> Any:
        """The dataset's `t` at these steps."""
        return self.start + steps * self.scenario.clock.step

    def run(self, site: Site, crowd: Crowd, seed: np.random.SeedSequence, steps: int, people: Any) -> Iterator[Batch]:
        """Run a crowd past the robot's sensor for this many steps, and yield its `poses` in batches."""
        scenario, settings = self.scenario, build_settings(self.scenario)
        sensor = build_sensor(scenario.sensor, len(site.segments), len(crowd.bodies))
        tracker = build_tracker(scenario.tracker, furniture_corners(scenario), settings.dt, len(crowd.bodies), seed)
        log, batch = build_log(len(tracker.targets))
        for until in [*range(batch, steps, batch), steps]:
            log.rows[:] = 0
            run(crowd, site, settings, sensor, tracker, log, True, until, steps)
            yield from self.poses(log, people)

    def poses(self, log: Log, people: Any) -> Iterator[Batch]:
        """The rows of `truth`, `robot` and `tracks` that are in the log. `people` names each body."""
        truth, robot, seen, spans, events = filled(log)
        yield "truth", _table({"person": people[truth["body"]], **self._txy(truth), "leaves": truth["leaves"]})
        scan = {"nearest_range": robot["nearest"]} if self.scenario.sensor.lidar else {}
        yield "robot", _table({**self._txy(robot), "heading": robot["heading"], **scan})
        chunk_steps = max(in_steps(self.scenario.tracker.chunk, self.scenario.clock.step), 1)
        chunk = ((seen["step"] - seen["born"] + _ROUNDING) / chunk_steps).astype(np.int32)
        yield "tracks", _table({"track": seen["track"], **self._txy(seen), "chunk": chunk})
        self._spans.append(spans.copy())
        self._events.append(events.copy())
        numbers, latest, sizes = np.unique(seen["span"][::-1], return_index=True, return_counts=True)
        self._span_ends.append(np.column_stack([numbers, seen["step"][::-1][latest], sizes]))

    def truth_of_tracks(self, walks: pd.DataFrame, legs: pd.DataFrame, bodies: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """`walks`, `spans` and `labels`, from the walks of `walk_tables`."""
        spans = span_table(self.scenario, self.spans, walks, legs, bodies)
        return {
            "walks": walks.drop(columns="number"),
            "spans": spans[["track", "start", "end", "poses", "person", "walk", "walking"]],
            "labels": label_tracks(spans),
        }

    @property
    def events(self) -> pd.DataFrame:
        """Each setting out and arrival so far, as `WalkEvent` columns and `t`."""
        events = pd.DataFrame(np.concatenate(self._events))
        return events.assign(t=self.time(events["step"]))

    @property
    def spans(self) -> pd.DataFrame:
        """Each span so far, as `Span` columns with `start`, `end` and `poses`."""
        spans = pd.DataFrame(np.concatenate(self._spans))
        ends = pd.DataFrame(np.concatenate(self._span_ends), columns=["span", "step", "poses"])
        ends = ends.groupby("span").agg({"step": "max", "poses": "sum"})
        return spans.assign(start=self.time(spans["step"]), end=self.time(ends["step"]), poses=ends["poses"])

    def _txy(self, rows: Records) -> dict[str, Any]:
        at = rows["at"] + self._corner if self._corner else rows["at"]
        return {"t": self.time(rows["step"]), "x": at.real, "y": at.imag}


def _table(columns: dict[str, Any]) -> pa.Table:
    """Views are copied, since the buffers are used again. Columns without nulls are written three times as fast."""
    arrays = [pa.array(values if values.base is None else values.copy()) for values in columns.values()]
    fields = [pa.field(name, array.type, nullable=False) for name, array in zip(columns, arrays, strict=True)]
    return pa.table(arrays, schema=pa.schema(fields))
