"""A recorded episode as a dataset."""

import numpy as np

from passerby.sim.envs.state import EnvState
from passerby.sim.envs.timetable import PreparedScenario
from passerby.sim.output.labels import walk_tables
from passerby.sim.output.tables import Recording
from passerby.sim.step import run
from passerby.tracks import Dataset


def episode_dataset(prepared: PreparedScenario, env: EnvState) -> Dataset:
    """The log so far, warm-up included. It is closed on copies, so that the episode can go on."""
    scenario, bodies = prepared.scenario, prepared.bodies[env.episode[0]["day"]]
    crowd, step = env.crowd._replace(clock=env.crowd.clock.copy()), int(env.crowd.clock[0]["step"])
    log = env.log._replace(rows=env.log.rows.copy(), previous=env.log.previous.copy())
    run(crowd, env.site, env.settings, env.sensor, env.tracker, log, True, step, step)

    recording = Recording(scenario, scenario.clock.start(0))
    tables = {name: rows.to_pandas() for name, rows in recording.poses(log, bodies["person"].to_numpy(np.int32))}
    walks = walk_tables(scenario, recording.events, prepared.legs, bodies, recording.time(step - 1))[0]
    tables |= recording.truth_of_tracks(walks, prepared.legs, bodies)
    manifest = {"source": "episode", "scenario": scenario.model_dump(mode="json")}
    return Dataset(tables, scenario.world.geometry(), manifest)
