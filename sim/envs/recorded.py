"""A recording as the one day that episodes are drawn from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from passerby.core.arrays import changes, norm, owners
from passerby.core.errors import InputError
from passerby.core.jit import Records
from passerby.scenarios.from_recording import recorded_tracks
from passerby.scenarios.schema import Scenario
from passerby.sim.day import Day
from passerby.sim.envs.state import PlannedWalk
from passerby.sim.envs.tasks.approach import HOLD, STANDING
from passerby.sim.people.recorded import recorded_crowd
from passerby.sim.state import NOBODY
from passerby.sim.world.navigation import Site
from passerby.tracks.paths import Tracks

_PACE = 1.0  # m/s; see `PlannedWalk`
_SHORTEST_WALK = 2.0  # s
_MOST_AT_ONCE = 2000  # people


def recorded_day(scenario: Scenario, site: Site) -> tuple[Day, Records]:
    """The crowd that replays the scenario's recording, from its first pose on, and a `PlannedWalk` for each track."""
    assert scenario.recording
    tracks = recorded_tracks(scenario.recording)
    tracks = replace(tracks, t=tracks.t - tracks.t.min())
    crowd, first_leg = recorded_crowd(scenario, site, tracks, np.random.default_rng(0))
    if len(crowd.bodies) > _MOST_AT_ONCE:
        raise InputError(f"recording: {len(crowd.bodies) - 1:,} people at once are past the limit of {_MOST_AT_ONCE:,}")
    body_of = np.zeros(len(crowd.legs), np.int64)
    following = crowd.legs["next"].tolist()
    for body, leg in enumerate(crowd.bodies["leg"].tolist()[1:], 1):
        while (leg := following[leg]) >= first_leg:
            body_of[leg] = body

    walks, halts = PlannedWalk.array(len(tracks)), _first_halts(tracks)
    walks["leg"], walks["start"], walks["pace"] = first_leg + np.arange(len(tracks)), NOBODY, _PACE
    walks["body"], walks["sets_out"] = body_of[walks["leg"]], tracks.t[tracks.first]
    walks["seconds"], walks["stops"] = np.minimum(halts, tracks.durations), np.isfinite(halts)
    legs = pd.DataFrame({name: crowd.legs[name] for name in ("goal", "partner", "stopping")}).assign(
        activity="recorded"
    )
    bodies = pd.DataFrame({"person": np.arange(len(crowd.bodies)) - 1, "group": "recorded", "anomaly": False})
    return Day(crowd, legs, bodies), walks[walks["seconds"] >= _SHORTEST_WALK]


def _first_halts(tracks: Tracks) -> np.ndarray:
    """For each track, the seconds until the person, having walked, first stands long enough to be approached."""
    track, steps = owners(tracks.lengths), np.diff(tracks.t, append=np.inf)
    still = norm(np.diff(tracks.xy, axis=0, append=tracks.xy[-1:])) < STANDING * steps
    still[tracks.last] = False
    begins = changes(track, still)
    lasts = np.bincount(begins.cumsum() - 1, np.where(still, steps, 0.0))
    rows = np.flatnonzero(begins)[lasts >= 2 * HOLD]
    since = tracks.t[rows] - tracks.t[tracks.first[track[rows]]]
    halts = np.full(len(tracks), np.inf)
    np.minimum.at(halts, track[rows], np.where(since >= _SHORTEST_WALK, since, np.inf))
    return halts
