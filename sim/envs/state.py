"""What the compiled step of an environment works on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.jit import Record, Records
from passerby.core.references import by_reference
from passerby.core.rng import Stream
from passerby.sim.envs.rewards import Rewards
from passerby.sim.output.buffers import Log
from passerby.sim.sensing.lidar import Scanner
from passerby.sim.sensing.sensor import SensorState
from passerby.sim.sensing.tracker import TrackerState
from passerby.sim.state import Crowd, StepSettings
from passerby.sim.world.navigation import Site

Singles = NDArray[np.float32]
REWARD, TERMINATED, TRUNCATED, IMPOSSIBLE = range(4)  # positions in `EnvState.outcome`
WARM_UP = 1.0  # s for which the robot stands and looks before an episode begins
LONGEST_EPISODE = 1800.0  # s


class PlannedWalk(Record):
    """A walk that an episode can be about. Where nobody ever walks there is one, whose body is NOBODY."""

    day: int
    body: int
    leg: int
    origin: int  # a goal
    sets_out: float
    pace: float  # m/s; for a recorded walk, that which turns the points of its way into times
    seconds: float  # only for a recorded walk: until its first halt, or else its end
    stops: bool  # they stand at its end, or would stop for the robot
    start: int  # in a staged encounter, the robot's point of the patrol; otherwise NOBODY
    moment: float  # and the time at which it is put there
    way_from: int  # its part of `Timetable.ways`, which is empty if its way was not kept
    way_to: int


@by_reference
class Timetable(NamedTuple):
    """Some planned days and the patrol, from which episodes are drawn. All environments of a scenario share one."""

    bodies: Records  # [day, body]; as each day begins
    starts: Floats  # when each leg would start and end if nobody were held up
    ends: Floats
    cycles: Floats  # [day, body]; the s after which an endless route repeats, or 0
    walks: Records
    ways: Points  # of those walks, since a reset may try hundreds
    patrol: Points  # the loop through the waypoints, in points a cell's width apart
    waypoints: Ints  # the position of each in `patrol`, and then its length
    first_goal: int  # the number of the first waypoint among the site's goals
    timed: bool  # some people are timed to meet the robot by the scenario itself


@by_reference
class Route(NamedTuple):
    """The settings of `navigate`. Without a fixed start and goal, `ways` is empty."""

    start: complex
    goal: complex
    ways: NDArray[np.int8]  # like each of `Site.ways`
    goal_radius: float
    time_limit: float  # or 0 for the usual one
    contact_fails: bool


class Episode(Record):
    """The settings of an environment, and how far its episode has got."""

    task: int  # its position in `TASKS`
    repeat: float  # steps for which an action is held; it need not be a whole number
    recording: bool
    endless: bool  # the world just runs on, without a task

    over: bool  # then the next step begins a new episode
    day: int
    first_step: int
    lost: float  # s that walkers have lost, for any reason
    velocity: complex  # the robot's, at the step before
    acceleration: complex
    still_for: float
    bumped_at: float


class Mission(Record):
    """What the task asks of the robot in this episode. The task's `start` fills it in."""

    goal: complex  # where it is bound, or where the target was last seen
    goal_radius: float
    field: int  # the goal of the site whose way leads there; or NOBODY, for that of the fixed `Route`
    waypoint: int  # the one of the patrol that it is bound for
    waypoints_left: int
    shortest: float  # m
    time_limit: float  # s from the beginning
    contact_fails: bool
    way_points: int  # the length of the robot's way in `EnvState.robot_way`, if the task has traced it
    done: bool

    target: int  # the body to approach, or NOBODY; and the leg that they are on
    target_leg: int
    sight: complex  # from the robot to them, as it was drawn
    waited: float  # s for which the robot has stood in front of them
    greeted: bool  # they have stopped for it, since it last moved
    held: float  # s for which the two have stood as they should


class Estimate(Record):
    """A target of the tracker, smoothed."""

    at: complex
    velocity: complex
    step: int
    distance: float


@by_reference
class ObservationBuffers(NamedTuple):
    """The observation, and what it is made from."""

    robot: Floats
    goal: Singles
    people: Singles
    tracks: NDArray[np.int32]
    proximity: Singles
    lidar: Singles  # empty without one
    velocity: Singles  # empty unless the robot can move sideways
    scanner: Scanner  # of `proximity`
    estimates: Records
    order: Ints  # scratch: the targets that are listed
    reach: float  # m; the bound on every offset
    corner: complex  # of the simulator's frame, on the map


@by_reference
class EnvState(NamedTuple):
    """One environment."""

    crowd: Crowd
    site: Site
    settings: StepSettings
    sensor: SensorState
    tracker: TrackerState
    log: Log
    timetable: Timetable
    route: Route
    buffers: ObservationBuffers
    rewards: Rewards
    episode: Records  # one Episode
    mission: Records  # one Mission
    metrics: Records  # one EpisodeMetrics
    stream: Stream  # draws the episodes; nothing that happens in one draws from it
    walker_way: Points  # scratch
    robot_way: Points  # scratch
    action: Floats  # the shares of the top speed ahead, of the turn rate, and of the top speed to the left
    outcome: Floats
    memory: NDArray[np.uint8]  # the block that holds the arrays of its crowd, sensors, tracker and estimates
