"""What the compiled step of an environment works on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.jit import Record, Records
from passerby.core.rng import Stream
from passerby.sim.envs.tasks import Rewards
from passerby.sim.output.buffers import Log
from passerby.sim.sensing.sensor import SensorState
from passerby.sim.sensing.tracker import TrackerState
from passerby.sim.state import Crowd, StepSettings
from passerby.sim.world.navigation import Site

Singles = NDArray[np.float32]
REWARD, TERMINATED, TRUNCATED, IMPOSSIBLE = range(4)  # positions in `EnvState.outcome`


class PlannedWalk(Record):
    """A walk that an episode can be about."""

    day: int
    body: int
    leg: int
    origin: int  # a goal
    start: int  # in a staged encounter, the robot's point of the patrol; otherwise NOBODY
    moment: float  # and the time at which it is put there


class Timetable(NamedTuple):
    """Some planned days and the patrol, from which episodes are drawn. All environments of a scenario share one."""

    bodies: Records  # [day, body]; as each day begins
    starts: Floats  # when each leg would start and end if nobody were held up
    ends: Floats
    cycles: Floats  # [day, body]; the s after which an endless route repeats, or 0
    walks: Records
    patrol: Points  # the loop through the waypoints, in points a cell's width apart
    waypoints: Ints  # the position of each in `patrol`, and then its length
    first_goal: int  # the number of the first waypoint among the site's goals


class Episode(Record):
    """The settings of an environment, and how far its episode has got."""

    task: int
    repeat: float  # steps for which an action is held; it need not be a whole number
    longest: float  # s that any episode may last
    recording: bool

    over: bool  # then the next step begins a new episode
    day: int
    first_step: int
    deadline: float  # on the day's clock
    waypoint: int  # the one that it is bound for
    waypoints_left: int
    target: int  # the body to approach, and the leg that they are on
    target_leg: int
    sight: complex  # from the robot to them, as it was drawn
    goal: complex  # the waypoint, or where the target was last seen

    velocity: complex  # the robot's, at the step before
    acceleration: complex
    still_for: float
    struck_at: float


class EpisodeMetrics(Record):
    """The metrics of the episode so far."""

    success: float
    time: float
    path_length: float
    spl: float
    collisions: float
    seen_collisions: float
    bumps: float
    intrusions: float
    min_distance: float
    time_to_collision: float
    jerk: float
    stalls: float
    shortest: float  # m; this and the next are only for working out others
    lost: float  # s that walkers have lost, for any reason


class Estimate(Record):
    """A target of the tracker, smoothed."""

    at: complex
    velocity: complex
    step: int
    distance: float


class ObservationBuffers(NamedTuple):
    """The observation, and what it is made from."""

    robot: Floats
    goal: Singles
    people: Singles
    tracks: NDArray[np.int32]
    lidar: Singles
    estimates: Records
    order: Ints  # scratch: the targets that are listed
    reach: float  # m; the bound on every offset
    corner: complex  # of the simulator's frame, on the map


class EnvState(NamedTuple):
    """One environment."""

    crowd: Crowd
    site: Site
    settings: StepSettings
    sensor: SensorState
    tracker: TrackerState
    log: Log
    timetable: Timetable
    buffers: ObservationBuffers
    rewards: Rewards
    episode: Records  # one Episode
    metrics: Records  # one EpisodeMetrics
    stream: Stream  # draws the episodes; nothing that happens in one draws from it
    path: Points  # scratch
    action: Floats
    outcome: Floats
