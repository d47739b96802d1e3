"""The state of the people and the robot during one day.

Times are seconds from the start of that day. Points and vectors are complex numbers, in metres.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.jit import Record, Records
from passerby.core.references import by_reference
from passerby.core.rng import Stream

ROBOT = 0  # the robot is the first body
NOBODY = -1
NEVER = 1e18  # s
NOWHERE = 1e12 + 0j  # a point far from every floor


class Leg(Record):
    """One planned walk, and the stay at its end."""

    goal: int
    spot: int  # the one to try first among the goal's spots
    earliest: float  # it starts no sooner than this, nor before the stay of the leg before has ended
    stay: float
    next: int
    activity: int
    seated: bool
    outside: bool
    partner: int  # the body that walks along, or NOBODY
    partner_leg: int
    beside: float  # m to the left of the partner at which to walk; 0 for no fixed place
    talk: float  # how long to stop and talk on meeting someone
    phase: float  # of the sway
    facing: complex  # the robot turns this way during the stay, unless it is zero
    stopping: bool  # the robot halts for people
    first_pose: int  # for a recorded track, its rows in `Crowd.recorded_at`
    last_pose: int


class Body(Record):
    """A person or the robot. What neighbours read at each step comes first, so that it takes few cache lines."""

    at: complex
    velocity: complex
    pace: float  # the length of that
    radius: float
    guard: float  # others keep this much further off; for the scripted robot, its braking distance
    rank: float  # the higher has right of way
    aim: complex  # the direction in which it is trying to go
    last_at: complex  # as this step began
    last_velocity: complex
    speed: float  # preferred
    present: bool
    moving: bool  # otherwise it costs nothing
    seated: bool
    walking: bool  # on a leg, as opposed to staying at the end of one
    displaced: bool  # pushed off its spot during a stay
    in_sight: bool  # of its spot, so it heads straight there
    sighted: bool  # that has been so at some time on this walk
    ignores_robot: bool  # then the two can pass through each other

    veer: float  # rad off the best way, from its sway and its side
    near: int  # how many neighbours it has
    leg: int
    goal: int
    walk: int  # the number of its latest walk in this day
    wake: float  # when its next leg is due
    paused_until: float
    yields_until: float
    detour: float  # 1 while it walks anticlockwise round a robot that is in its way, -1 for clockwise, or 0
    stalled: float  # how long it has been held up
    jammed_until: float
    mark: complex  # where it last made headway, and when; going round in circles is being held up too
    marked: float

    spot: int
    spot_at: complex  # where this walk ends
    sway: float
    attention: float  # m within which it looks for neighbours
    antipodal: bool  # each walk ends opposite to where it began
    talked: bool
    touching: bool  # it is in contact with a policy's robot
    blamed: bool  # and that contact has been counted as a collision
    meets: bool  # in `navigate`, it is timed to pass `meeting` within so many seconds of the robot
    meeting: complex
    meeting_within: float
    pose: int  # for a recorded person, the latest row of their track

    door: int  # the door just ahead, how far that is, and the direction through it
    door_distance: float
    door_aim: complex
    yields_to: int
    borrowed_rank: float  # while it yields, it may move others on behalf of the one it yields to
    escape: int  # and backs off along the way to this goal

    robot_margin: float  # the gap it aims to leave to the robot
    robot_horizon: float  # s; how early it starts to
    robot_effort: float  # and how strongly, where 1 is as for a person
    robot_speed_margin: float  # these two are as in `Avoidance`
    robot_sidestep: float
    waits_at: complex  # where it has been held up near a policy's robot, and for how long
    waited: float


class RobotBase(Record):
    """The robot's drive. Its velocities are in its own frame: real is ahead, and imaginary is to the left."""

    heading: float
    forward: complex
    velocity: complex
    turn_rate: float
    next_charge: int  # a leg
    resume: int  # the leg of the patrol that follows a charge

    commanded: bool  # by a policy's action instead of by its legs
    target: int  # the person whom it is to approach, who does not step aside for it
    asked_velocity: complex
    asked_turn: float
    impact: float  # the speed that it lost in this step by running into something
    struck: int  # and the body that was, or NOBODY for a wall


class StepClock(Record):
    """Counters of the day."""

    step: int
    now: float
    done: float  # the share of this step that has been taken, since an action may end within a step
    held: float  # and the share that the next call leaves for later
    walks: int
    stale: bool  # the lists of neighbours must be made again


class Place(Record):
    """Where a person was at the latest glance."""

    body: int
    at: complex
    order: int  # by row, then by column, then by body


class Contact(Record):
    """Something close to the body that is being moved."""

    body: int  # or NOBODY, for a wall
    normal: complex  # towards it
    gap: float
    closing: float  # the fastest comfortable approach


class StepSettings(NamedTuple):
    """The scenario's constants."""

    dt: float
    glance: int  # steps between looks around: for neighbours, doors and the spot
    in_reach: float  # m between two people who may touch, or jostle, before the next glance
    side: float  # 1 to keep right, -1 to keep left, or 0
    margin: float
    horizon: float
    walking_model: int  # its position in `WALKING_MODELS`; the next three are from there
    relaxation: float
    agility: float
    attention: float
    solid: bool  # contacts keep people out of each other
    kinematics: int  # its position in `KINEMATICS`
    sideways: bool
    reverse_speed: float  # the robot's limits
    acceleration: float
    turn_rate: float
    turn_acceleration: float


@by_reference
class Crowd(NamedTuple):
    """Everything that changes as bodies move."""

    clock: Records  # one StepClock
    base: Records  # one RobotBase
    bodies: Records
    legs: Records
    neighbours: NDArray[np.uint16]  # [body, :near]
    places: Records  # a Place for each person, in the order of a coarse grid's squares
    row_starts: Ints  # where each row of that grid begins among them, and where the last one ends
    claims: Ints  # how many bodies have each spot
    stream: Stream  # draws where antipodal walkers start
    picked: NDArray[np.uint16]  # scratch: the neighbours that passed a test, listed without a branch to mispredict
    ways: Points  # scratch: the direction of each body's best way, turned by its `veer`
    contacts: Records  # scratch
    half_planes: Records  # scratch
    recorded_t: Floats  # the poses that recorded people follow instead of walking
    recorded_at: Points
