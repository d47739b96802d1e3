"""Staged encounters as episodes. The policy has the robot's part, and the walker is timed for it at full speed."""

from statistics import fmean, mode
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Ints, Points
from passerby.core.cells import CELL
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.schema import Staging
from passerby.sim.day import Day
from passerby.sim.envs.state import WARM_UP
from passerby.sim.people.schedules import PersonProfile, Plan, Walk, plan_robot
from passerby.sim.robot.motion import driving_time
from passerby.sim.staging import ARM, SLOWER, junction
from passerby.sim.state import NEVER, NOBODY
from passerby.sim.world.navigation import Site, way_between

ENCOUNTERS = 240  # that episodes are drawn from; the kinds take turns
_END, _WAYPOINT = ARM - 0.5, ARM - 2.5  # m from the junction; someone who has arrived does not block the robot's goal
_ASIDE = 0.9  # m from the robot's way, where someone stands
_LANDMARKS = {"east": (_END, 0), "north": (0, _END), "west": (-_END, 0), "south": (0, -_END), "aside": (0, -_ASIDE)}
_PATROL = [(_WAYPOINT, 0), (0, _WAYPOINT), (-_WAYPOINT, 0)]
_NORTH_TO_WEST, _WEST_TO_EAST = 1, 2  # stretches of that patrol
_PARTS = {  # the walker's origin and goal, and the robot's stretch
    "head_on": ("east", "west", _WEST_TO_EAST),
    "human_overtakes": ("west", "east", _WEST_TO_EAST),
    "robot_overtakes": ("west", "east", _WEST_TO_EAST),
    "crossing": ("south", "north", _WEST_TO_EAST),
    "blind_corner": ("west", "north", _NORTH_TO_WEST),
    "other": ("east", "aside", _WEST_TO_EAST),
}
_LEAD = (1.5, 3.0)  # m by which the one who will be overtaken is ahead; nobody is put within a metre of the robot
_LAST_PASS = 7.0  # m along the stretch by which one has overtaken the other, so that they part before its end
_LEAST_RUN_UP = 1.0  # m that the robot drives before they meet
_SETS_OUT = 200.0  # s into the day; the slowest robot's run-up fits in before


class Cue(NamedTuple):
    """The robot's point of the patrol, and the time at which it is put there."""

    start: int = NOBODY
    moment: float = 0.0


def at_the_junction(scenario: Scenario) -> Scenario:
    """Staged encounters have no world, so they get their junction at its middle width, and one restless walker."""
    staging = scenario.staging
    assert staging
    half = fmean(staging.width) / 2
    walker = {"route": ["anywhere"], "entrance": "north", "stay": [1, 4], "speed": fmean(staging.human_speed)}
    changes = {
        "world.landmarks": {name: {"at": at, "radius": 0} for name, at in _LANDMARKS.items()},
        "robot.patrol": [{"at": at} for at in _PATROL],
        "people.walker": walker | {"robot_reaction": mode(staging.reactions)},
    }
    return load_scenario(junction(scenario, half, half), changes)


def stage(
    scenario: Scenario, staging: Staging, site: Site, patrol: Points, waypoints: Ints, seed: int, number: int
) -> tuple[Day, Cue]:
    """A day with one walk, and the start from which the robot has the encounter of this number.

    `scenario` is the one that `at_the_junction` gave, and `patrol` and `waypoints` are as in the `Timetable`.
    """
    rng, kind = np.random.default_rng([seed, number]), staging.kinds[number % len(staging.kinds)]
    (*ends, stretch), drive = _PARTS[kind], scenario.robot.max_speed
    origin, goal = (list(_LANDMARKS).index(str(name)) for name in ends)
    speed = rng.uniform(*staging.human_speed)
    if kind == "robot_overtakes":
        speed = drive * rng.uniform(*SLOWER)
    elif kind == "human_overtakes":
        speed = max(speed, drive / SLOWER[1])

    first, end = waypoints[stretch], waypoints[stretch + 1]
    if kind.endswith("overtakes"):
        start = first + round(_LEAST_RUN_UP / CELL)
        meeting = start + round(min(drive * rng.uniform(*_LEAD) / abs(speed - drive), _LAST_PASS) / CELL)
    else:
        run_up = rng.uniform(*staging.approach) * drive / (drive + speed * (kind != "other"))
        meeting = (first + end) // 2
        start = max(meeting - round(max(run_up, _LEAST_RUN_UP) / CELL), first)
    way = way_between(site, origin, goal)
    walked = len(way) if kind == "other" else np.abs(way - patrol[meeting]).argmin()
    driving = driving_time((meeting - start) * CELL, drive, scenario.robot.max_acceleration)
    ahead = 0.0 if kind == "other" else driving + WARM_UP  # in `other` they stand already

    reaction = str(rng.choice(staging.reactions))
    group = scenario.people["walker"].model_copy(update={"robot_reaction": reaction})
    walks = [Walk(origin, kind), Walk(goal, kind, earliest=_SETS_OUT, stay=NEVER)]
    plan = Plan(PersonProfile("walker", group, speed, NOBODY, NOBODY), walks)
    day = Day.of(scenario, site, number, [plan], plan_robot(scenario, rng), rng)
    return day, Cue(int(start), float(_SETS_OUT + (walked + 1) * CELL / speed - ahead))
