"""A recorded episode as a dataset."""

import numpy as np

from passerby.sim.envs.state import World
from passerby.sim.envs.timetable import Setting
from passerby.sim.output.labels import walk_tables
from passerby.sim.output.tables import Recording
from passerby.sim.step import run
from passerby.tracks import Dataset


def episode_dataset(setting: Setting, world: World) -> Dataset:
    """The log so far, warm-up included. It is closed on copies, so that the episode can go on."""
    scenario, bodies = setting.scenario, setting.bodies[world.episode[0]["day"]]
    crowd, step = world.crowd._replace(clock=world.crowd.clock.copy()), int(world.crowd.clock[0]["step"])
    log = world.log._replace(rows=world.log.rows.copy(), previous=world.log.previous.copy())
    run(crowd, world.site, world.rules, world.eyes, world.faults, log, step, step)

    recording = Recording(scenario, scenario.clock.start(0))
    tables = {name: rows.to_pandas() for name, rows in recording.poses(log, bodies["person"].to_numpy(np.int32))}
    walks = walk_tables(scenario, recording.events, setting.legs, bodies, recording.time(step - 1))[0]
    tables |= recording.truth_of_tracks(walks, setting.legs, bodies)
    manifest = {"source": "episode", "scenario": scenario.model_dump(mode="json")}
    return Dataset(tables, scenario.world.geometry(), manifest)
