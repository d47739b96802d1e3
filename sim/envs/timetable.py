"""Plan the days that a scenario's episodes are drawn from."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from passerby.scenarios import Scenario, load_scenario
from passerby.sim.checks import checked_site
from passerby.sim.day import Day
from passerby.sim.envs.state import PlannedWalk, Timetable
from passerby.sim.navigation import Site, trace
from passerby.sim.staging import junction
from passerby.sim.state import NEVER, NOBODY, Crowd
from passerby.tracks.arrays import Floats, Points, offsets_of
from passerby.tracks.compiled import Records

LONGEST_WAY = 8192  # cells
_FIRST_DAY = 10_000  # past the last day of any run, so that no dataset holds these days
_DAYS, _WALKS = 32, 10_000  # days are planned until there are this many of either
_SHORTEST_WALK = 2.0  # m


@dataclass(frozen=True, eq=False)
class Setting:
    """All that is prepared once for a scenario."""

    scenario: Scenario
    site: Site
    timetable: Timetable
    crowd: Crowd  # with the legs of all the days
    legs: pd.DataFrame
    bodies: list[pd.DataFrame]  # of each day; see `Day`

    def __deepcopy__(self, memo: object) -> "Setting":
        return self  # it never changes


def prepare(scenario: Scenario, seed: int) -> Setting:
    """The setting, which is remembered for the latest few scenarios."""
    return _prepare(scenario.model_dump_json(), seed)


@lru_cache(maxsize=8)
def _prepare(scenario_json: str, seed: int) -> Setting:
    scenario = with_a_world(Scenario.model_validate_json(scenario_json))
    site, days = checked_site(scenario, round_seats=True), list[Day]()
    times: list[Floats] = []
    cycles: list[Floats] = []
    walks: list[tuple[int, int, int, int]] = []
    offset = 0
    while len(days) < _DAYS and len(walks) < _WALKS:
        day = Day.plan(scenario, site, seed, _FIRST_DAY + len(days))
        own_times, own_cycles, own_walks = _schedule(day.crowd, site, scenario.clock.steps * scenario.clock.step)
        walks += [(len(days), body, leg + offset, origin) for body, leg, origin in own_walks]
        for records, name in ((day.crowd.legs, "next"), (day.crowd.legs, "partner_leg"), (day.crowd.bodies, "leg")):
            records[name] += offset * (records[name] != NOBODY)
        offset += len(day.crowd.legs)
        days.append(day)
        times.append(own_times)
        cycles.append(own_cycles)

    first_goal = len(scenario.world.landmarks)
    goals = [first_goal + number for number in [*range(len(scenario.robot.patrol)), 0]]
    stretches = [_way(site, origin, goal) for origin, goal in pairwise(goals)]
    starts, ends = np.hstack(times)
    timetable = Timetable(
        bodies=_stacked([day.crowd.bodies for day in days]).reshape(len(days), -1),
        starts=starts,
        ends=ends,
        cycles=np.array(cycles),
        walks=np.array(walks, dtype=PlannedWalk.array(0).dtype),
        patrol=np.concatenate(stretches),
        waypoints=offsets_of(np.array(list(map(len, stretches)))),
        first_goal=first_goal,
    )
    crowd = days[0].crowd._replace(legs=_stacked([day.crowd.legs for day in days]))
    legs = pd.concat([day.legs for day in days], ignore_index=True)
    return Setting(scenario, site, timetable, crowd, legs, [day.bodies for day in days])


def with_a_world(scenario: Scenario) -> Scenario:
    """Staged encounters have none, so they get their junction at its middle width, and one restless walker."""
    if not scenario.staging:
        return scenario
    half = sum(scenario.staging.width) / 4
    walker = {"route": ["anywhere"], "entrance": "1", "stay": [1, 4], "speed": sum(scenario.staging.human_speed) / 2}
    return load_scenario(junction(scenario, half, half), {"people.walker": walker})


def _stacked(parts: list[Records]) -> Records:
    return np.concatenate(parts, dtype=parts[0].dtype)


def _way(site: Site, origin: int, goal: int) -> Points:
    points = np.zeros(LONGEST_WAY, dtype=np.complex128)
    return points[: trace(site, goal, site.goals[origin]["at"], points)]


def _schedule(crowd: Crowd, site: Site, day_length: float) -> tuple[Floats, Floats, list[tuple[int, int, int]]]:
    """Each leg's start and end, each body's cycle, and the body, leg and origin of each walk worth meeting."""
    goal, earliest, stay, following, partner_leg = (
        crowd.legs[name].tolist() for name in ("goal", "earliest", "stay", "next", "partner_leg")
    )
    starts, ends, cycles = [NEVER] * len(goal), [NEVER] * len(goal), np.zeros(len(crowd.bodies))
    walks, distances = list[tuple[int, int, int]](), site.distances.tolist()
    for _ in range(2 if max(partner_leg) != NOBODY else 1):  # the second time, pairs wait for each other
        walks.clear()
        for body, (first, wake, speed) in enumerate(crowd.bodies[["leg", "wake", "speed"]].tolist()):
            if body == 0 or wake == NEVER:
                continue
            leg, starts[first], ends[first] = first, wake, wake
            while following[leg] > leg:
                before, leg = leg, following[leg]
                ready = max(ends[before] + stay[before], earliest[leg])
                together = starts[partner_leg[leg]] if partner_leg[leg] != NOBODY else NEVER
                starts[leg] = ready if together == NEVER else max(ready, together)
                ends[leg] = starts[leg] + (metres := distances[goal[leg]][goal[before]]) / speed
                if metres >= _SHORTEST_WALK and starts[leg] < day_length:
                    walks.append((body, leg, goal[before]))
            if following[leg] > first:
                cycles[body] = ends[leg] + stay[leg] - wake
    return np.array([starts, ends]), cycles, walks
