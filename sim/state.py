"""The state of the people and the robot during one day. Times are seconds from the start of that day."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints
from passerby.core.jit import Record, Records

ROBOT = 0  # the robot is the first body
NOBODY = -1
NEVER = 1e18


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
    talk: float  # how long to stop and talk on meeting someone
    phase: float  # of the sway
    facing: complex  # the robot turns this way during the stay, unless it is zero
    stopping: bool  # the robot halts for people


class Body(Record):
    """A person or the robot."""

    at: complex
    velocity: complex
    pace: float  # the length of that
    aim: complex  # the direction in which it is trying to go
    radius: float
    guard: float  # others keep this much further off; for the robot, its braking distance
    speed: float  # preferred
    sway: float
    robot_margin: float  # the gap it aims to leave to the robot
    robot_horizon: float  # s; how early it starts to
    present: bool
    moving: bool  # otherwise it costs nothing
    seated: bool
    near: int  # how many neighbours it has
    attention: float  # m within which it looks for them
    veer: float  # rad off the best way, from its sway and its side

    leg: int
    goal: int
    spot: int
    walk: int  # the number of its latest walk in this day
    walking: bool  # on a leg, as opposed to staying at the end of one
    displaced: bool  # pushed off its spot during a stay
    in_sight: bool  # of its spot, so it heads straight there
    sighted: bool  # that has been so at some time on this walk
    wake: float  # when its next leg is due
    paused_until: float
    talked: bool

    rank: float  # the higher has right of way
    stalled: float  # how long it has been held up
    mark: complex  # where it last made headway, and when; going round in circles is being held up too
    marked: float
    door: int  # the door just ahead, how far that is, and the direction through it
    door_distance: float
    door_aim: complex
    yields_to: int
    yields_until: float
    borrowed_rank: float  # while it yields, it may move others on behalf of the one it yields to
    escape: int  # and backs off along the way to this goal


class RobotBase(Record):
    """The robot's drive."""

    heading: float
    forward: complex
    speed: float
    turn_rate: float
    next_charge: int  # a leg
    resume: int  # the leg of the patrol that follows a charge

    commanded: bool  # by a policy's action instead of by its legs
    asked_speed: float
    asked_turn: float
    impact: float  # the speed that it lost in this step by running into something
    struck: int  # and the body that was, or NOBODY for a wall


class StepClock(Record):
    """Counters of the day."""

    step: int
    now: float
    done: float  # the share of this step that has been run, when an action ended in the middle of it
    held: float  # and the share that `run` is to leave for the next action
    walks: int
    stale: bool  # the lists of neighbours must be made again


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
    acceleration: float  # the robot's limits
    turn_rate: float
    turn_acceleration: float


class Crowd(NamedTuple):
    """Everything that changes as bodies move."""

    clock: Records  # one StepClock
    base: Records  # one RobotBase
    bodies: Records
    legs: Records
    neighbours: NDArray[np.int16]  # [body, :near]
    buckets: Ints  # [row, column] of a coarse grid: its first body
    next_in_bucket: Ints
    claims: Ints  # how many bodies have each spot
    picked: Ints  # scratch: the neighbours that passed a test, listed without a branch to mispredict
    contacts: Records
    recorded_t: Floats  # poses that people follow instead of walking, when observing a recording
    recorded_at: NDArray[np.complex128]
