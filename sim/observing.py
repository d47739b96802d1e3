"""Pass recorded whole tracks through the robot's sensor and tracker."""

import heapq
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
from passerby.scenarios.values import whole_number
from passerby.sim.assembly import build_crowd, idle_bodies
from passerby.sim.day import Streams
from passerby.sim.output.labels import label_tracks
from passerby.sim.output.tables import Recording
from passerby.sim.people.schedules import plan_robot
from passerby.sim.state import Crowd, Leg
from passerby.sim.unused_settings import IN_RECORDINGS, WITH_OWN_LANDMARKS, refuse_unused
from passerby.sim.validation import checked_site
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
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
    """What a robot would have seen of the recorded people, with their whole tracks as the truth.

    The scenario gives the robot, the sensor, the tracker and any walls; its people are left out. Without a
    patrol, the robot goes round the middle of the recording. It is a ghost, since nobody can make way.
    A track's origin and destination are the landmarks where its person's whole track begins and ends.
    Data without landmarks get exits, proposed from those ends.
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
    scenario = load_scenario(scenario, {"people": {}, **_stand_ins(scenario, data, whole)})
    world = scenario.world.geometry()
    marks = [found for found in (data.world.landmarks, world.landmarks) if len(found)]
    world = replace(world, landmarks=marks[0] if marks else propose_exits(whole))
    scenario = load_scenario(scenario, {"world.landmarks": {}})  # nobody walks to them, so any place will do

    site, streams, start = checked_site(scenario), Streams.of(seed, 0), float(whole.t.min())
    crowd, first_leg = _recorded_crowd(scenario, site, streams, replace(whole, t=whole.t - start))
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


def _recorded_crowd(scenario: Scenario, site: Site, streams: Streams, whole: Tracks) -> tuple[Crowd, int]:
    """The robot, and as many bodies as are ever present at once, which take the tracks in turn."""
    rng = np.random.default_rng(streams.robot)
    crowd = build_crowd(scenario, site, plan_robot(scenario, rng), [], rng)[0]
    played, first_leg = Leg.array(len(whole)), len(crowd.legs)
    played["earliest"], played["spot"], played["goal"] = whole.t[whole.first], whole.first, whole.last
    handover = scenario.tracker.timeout + 4 * scenario.clock.step  # so no track carries over to the next person
    latest: list[tuple[float, int]] = []  # for each body, when it is free and its last track
    firsts = []
    for track, (start, end) in enumerate(zip(whole.t[whole.first], whole.t[whole.last], strict=True)):
        if latest and latest[0][0] < start:
            played["next"][heapq.heappop(latest)[1]] = first_leg + track
        else:
            firsts.append(first_leg + track)
        heapq.heappush(latest, (end + handover, track))
    waiting, bodies = Leg.array(len(firsts)), idle_bodies(len(firsts), scenario)
    waiting["next"], bodies["leg"] = firsts, first_leg + len(whole) + np.arange(len(firsts))
    return crowd._replace(
        bodies=np.concatenate([crowd.bodies, bodies]),
        legs=np.concatenate([crowd.legs, played, waiting]),
        recorded_t=whole.t,
        recorded_at=LocalFrame.of(scenario).local(whole.xy[:, 0] + 1j * whole.xy[:, 1]),
    ), first_leg
