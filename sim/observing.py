"""Pass recorded whole tracks through the robot's sensor and tracker."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.core.arrays import changes
from passerby.core.files.output import PathLike
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.from_recording import around_recording
from passerby.scenarios.values import whole_number
from passerby.sim.day import Streams
from passerby.sim.output.labels import label_tracks
from passerby.sim.output.tables import Recording
from passerby.sim.people.recorded import recorded_crowd
from passerby.sim.unused_settings import IN_RECORDINGS, WITH_OWN_LANDMARKS, refuse_unused
from passerby.sim.validation import checked_site
from passerby.tracks import Dataset, InputError, Tracks, as_paths
from passerby.tracks.exits import nearest_exits, propose_exits

MAX_SECONDS = 7 * 86400


def observe(
    data: Dataset,
    scenario: Scenario | PathLike | None = None,
    *,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
) -> Dataset:
    """Find what a robot would have seen of recorded people.

    The robot and the people pass through each other, since nobody in a recording can make way.

    Args:
        data: Whole tracks. Without landmarks they get exits, which are proposed from where the tracks end.
        scenario: Gives the robot, the sensor, the tracker and any walls. Its people are left out. By default, and
            without a patrol, the robot goes round the middle of the recording. If the scenario is itself a recording,
            the robot patrols all of its walked floor, as in the environments.
        seed: Fixes the robot's stops and the tracker's faults. Default 0.
        overrides: New settings of the scenario by dotted keys. By default none.

    Returns:
        A dataset of partial tracks, whose truth is the whole tracks. A track's origin and destination are the landmarks
        where its person's whole track begins and ends.
    """
    seed = whole_number("seed", seed, 0)
    refuse_unused(overrides, IN_RECORDINGS | (WITH_OWN_LANDMARKS if len(data.world.landmarks) else {}))
    whole = as_paths(data, Tracks)
    whole = whole[np.argsort(whole.t[whole.first], kind="stable")]
    if not len(whole) or np.ptp(whole.t) > MAX_SECONDS:
        raise InputError("the data must have tracks, which span no more than the limit of a week; is t in seconds?")
    scenario = load_scenario(Scenario() if scenario is None else scenario, overrides)
    if scenario.staging:
        raise InputError("staging: a recording cannot be staged; give a scenario that has no `staging`")
    scenario = around_recording(scenario) if scenario.recording else scenario
    scenario = load_scenario(scenario, {"people": {}, "recording": None, **_stand_ins(scenario, data, whole)})
    world = scenario.world.geometry()
    marks = [found for found in (data.world.landmarks, world.landmarks) if len(found)]
    world = replace(world, landmarks=marks[0] if marks else propose_exits(whole))
    scenario = load_scenario(scenario, {"world.landmarks": {}})  # nobody walks to them, so any place will do

    site, streams, start = checked_site(scenario), Streams.of(seed, 0), float(whole.t.min())
    crowd, first_leg = recorded_crowd(
        scenario, site, replace(whole, t=whole.t - start), np.random.default_rng(streams.robot)
    )
    recording = Recording(scenario, start)
    batches: dict[str, list[pa.Table]] = {"tracks": [], "robot": []}
    steps = math.ceil(np.ptp(whole.t) / scenario.clock.step) + 1
    for name, rows in recording.run(site, crowd, streams.tracker, steps, np.arange(len(crowd.bodies))):
        batches.get(name, []).append(rows)

    people = pd.DataFrame(
        {
            "person": pd.array(whole.ids.tolist()),
            "activity": "recorded",
            "origin": nearest_exits(whole.xy[whole.first], world.landmarks),
            "destination": nearest_exits(whole.xy[whole.last], world.landmarks),
        }
    )
    spans = recording.spans
    spans = spans.join(people, on=(spans["leg"] - first_leg).to_numpy()).sort_values(["track", "start"])
    truth = whole.to_table().rename(columns={"track": "person"})
    tables = {
        **{name: pa.concat_tables(rows).to_pandas() for name, rows in batches.items()},
        "truth": truth.assign(leaves=np.roll(changes(truth["person"].to_numpy()), -1)),
        "labels": label_tracks(spans).drop(columns="walk"),
        "spans": spans[["track", "start", "end", "poses", "person"]].reset_index(drop=True),
    }
    described = {"seed": seed, "observed": dict(data.manifest), "scenario": scenario.model_dump(mode="json")}
    return Dataset(tables, world, {"source": "observation", **described}, data.sources)


def _stand_ins(scenario: Scenario, data: Dataset, whole: Tracks) -> dict[str, Any]:
    """The data's own walls and a patrol through it, where the scenario has none."""
    found: dict[str, Any] = {}
    if not (scenario.world.walls or scenario.world.furniture):
        found["world.walls"] = [list(wall.coords) for wall in data.world.walls]
        found["world.furniture"] = [list(piece.exterior.coords) for piece in data.world.furniture]
    if not scenario.robot.patrol:
        low = whole.xy.min(axis=0)
        quartiles = np.quantile((whole.xy - low).round(6), [0.25, 0.5, 0.75], axis=0).round(2)
        (left, bottom), middle, (right, top) = (low + quartiles).tolist()
        found["robot.patrol"] = [
            {"at": (x, y), "observe": (20, 60), "heading": round(math.atan2(middle[1] - y, middle[0] - x), 2)}
            for x, y in [(left, bottom), (right, bottom), (right, top), (left, top)]
        ]
    return found
