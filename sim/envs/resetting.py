"""Set an environment up for a new episode."""

import numpy as np

from passerby.core.intrinsics import clear
from passerby.core.jit import inline, jitable
from passerby.core.rng import normal_pair, pick, uniform
from passerby.sim.envs.placing import place_meetings, place_people
from passerby.sim.envs.scoring import begin_scoring
from passerby.sim.envs.state import LONGEST_EPISODE, EnvState
from passerby.sim.envs.tasks.registry import start_task
from passerby.sim.output.buffers import restart_log
from passerby.sim.sensing.sensor import restart_sensor
from passerby.sim.sensing.tracker import restart_tracker
from passerby.sim.state import NEVER, NOBODY, ROBOT
from passerby.sim.world.navigation import clearance_at


@jitable
def draw_start(env: EnvState, attempt: int, crowded: bool) -> bool:
    """Try one walk, and set the environment up if it suits.

    If it is `crowded`, a view of the person to approach is cleared.
    """
    crowd, site, timetable, mission = env.crowd, env.site, env.timetable, env.mission[0]
    episode, me, base, clock = env.episode[0], crowd.bodies[ROBOT], crowd.base[0], crowd.clock[0]
    walk = timetable.walks[pick(env.stream, len(timetable.walks))]
    clear(env.mission)
    clear(crowd.base)
    crowd.bodies[ROBOT], mission.target = timetable.bodies[walk.day, ROBOT], NOBODY
    moment = start_task(episode.task, env, walk, attempt)
    if moment < 0 or clearance_at(site, me.at) < me.radius:
        return False

    _forget(env)
    clock.step, clock.stale = int(moment / env.settings.dt), True
    clock.now = clock.step * env.settings.dt
    for i in range(ROBOT + 1, len(crowd.bodies)):
        crowd.bodies[i] = timetable.bodies[walk.day, i]
    base.commanded, base.target, me.wake, me.in_sight = True, mission.target, NEVER, True
    me.walking, me.goal = mission.target == NOBODY, max(mission.field, timetable.first_goal)
    episode.day, mission.time_limit = walk.day, min(mission.time_limit, LONGEST_EPISODE)
    if not len(crowd.recorded_t):  # recorded people are put in their places by every step
        if mission.way_points and timetable.timed:
            place_meetings(crowd, site, env.settings, env.robot_way[: mission.way_points], env.walker_way, env.stream)
        place_people(crowd, site, timetable, walk.day, env.walker_way, walk.body, mission.sight if crowded else 0j)
    for i in range(ROBOT + 1, len(crowd.bodies)):  # so that a walk under way is logged with its origin
        env.log.previous[i].goal = crowd.legs[crowd.bodies[i].leg - crowd.bodies[i].walking].goal
    return True


@inline
def _forget(env: EnvState) -> None:
    """Leave nothing of the last episode in the crowd, the sensor, the tracker, the log or the scores."""
    episode, stream = env.episode[0], env.stream
    episode.velocity, episode.acceleration, episode.still_for, episode.bumped_at, episode.lost = 0j, 0j, 0.0, 0.0, 0.0
    clear(env.crowd.clock)
    clear(env.crowd.claims)
    clear(env.metrics)
    begin_scoring(env.metrics[0])
    restart_log(env.log)
    restart_sensor(env.sensor)
    restart_tracker(env.tracker, normal_pair(stream), normal_pair(stream))
    env.tracker.stream[0], env.crowd.stream[0] = (
        np.uint64(uniform(stream) * 2.0**53),
        np.uint64(uniform(stream) * 2.0**53),
    )
