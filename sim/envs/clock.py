"""The robot's clock."""

from passerby.scenarios.from_recording import recorded_tracks
from passerby.sim.envs.batch import EnvBatch
from passerby.sim.envs.timetable import FIRST_DAY
from passerby.tracks.paths import UNIX_TIMES


def time_in(batch: EnvBatch) -> float | None:
    """The time in the first world, as a dataset's `t` (s): in the first simulated week, or Unix time, or else None."""
    scenario, now = batch.prepared.scenario, float(batch.each[0].crowd.clock[0]["now"])
    if not scenario.recording:
        weekday = (FIRST_DAY + int(batch.episodes[0]["day"])) % len(set(scenario.clock.days))
        return scenario.clock.start(weekday) + now
    start = float(recorded_tracks(scenario.recording).t[0])
    return start + now if UNIX_TIMES[0] < start < UNIX_TIMES[1] else None
