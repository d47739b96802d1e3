"""The three tasks, what counts as success, and the rewards."""

import math
from typing import NamedTuple

APPROACH, AVOID, CORRIDOR, FREE = range(4)  # in `FREE` the world just runs on

NEAREST, FURTHEST = 0.8, 1.5  # m between centres, at which an approach succeeds
FACING = math.radians(30)  # either side of the heading
GRACE = 5.0  # s after the person's arrival
REACHED = 0.4  # m from a waypoint
PATROLLED = 20.0  # m; a route of `avoid` is at least this long, unless the whole patrol is shorter
METRICS = (
    "success",
    "time",
    "path_length",
    "spl",
    "collisions",
    "seen_collisions",
    "bumps",
    "intrusions",
    "min_distance",
    "time_to_collision",
    "jerk",
    "stalls",
)


class Task(NamedTuple):
    """A task's number for compiled code, its environment, and its default scenario."""

    number: int
    env_id: str
    scenario: str


TASKS = {
    "approach": Task(APPROACH, "Approach-v0", "office"),
    "avoid": Task(AVOID, "Avoid-v0", "office"),
    "corridor": Task(CORRIDOR, "Corridor-v0", "corridor"),
}


class Rewards(NamedTuple):
    """The reward is the sum of each term times its weight."""

    success: float = 10.0  # once
    progress: float = 1.0  # per metre along the way to the goal, or towards a social distance from the person
    time: float = -0.05  # per second
    intrusion: float = -3.0  # per second of each walker, other than the one approached, in the robot's personal zone
    collision: float = -10.0  # for each time that it drives into a person
    bump: float = -0.5  # for each time that it drives into a wall or furniture
