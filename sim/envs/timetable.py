"""Plan the days that a scenario's episodes are drawn from."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, offsets_of
from passerby.core.jit import Records
from passerby.scenarios import Scenario
from passerby.sim.day import Day
from passerby.sim.envs.staged import ENCOUNTERS, Cue, stage, with_a_world
from passerby.sim.envs.state import PlannedWalk, Timetable
from passerby.sim.state import NEVER, NOBODY, Crowd
from passerby.sim.validation import checked_site
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site, way_between

_FIRST_DAY = 10_000  # past the last day of any run, so that no dataset holds these days
_DAYS, _WALKS = 32, 10_000  # days are planned until there are this many of either
_SHORTEST_WALK = 2.0  # m


@dataclass(frozen=True, eq=False)
class PreparedScenario:
    """All that is prepared once for a scenario."""

    scenario: Scenario
    frame: LocalFrame  # the site, the timetable and every world are in it
    site: Site
    timetable: Timetable
    crowd: Crowd  # with the legs of all the days
    legs: pd.DataFrame
    bodies: list[pd.DataFrame]  # of each day; see `Day`

    def __deepcopy__(self, memo: object) -> "PreparedScenario":
        return self  # it never changes


def prepare(scenario: Scenario, seed: int) -> PreparedScenario:
    """The prepared, which is remembered for the latest few scenarios."""
    return _prepare(scenario.model_dump_json(), seed)


@lru_cache(maxsize=8)
def _prepare(scenario_json: str, seed: int) -> PreparedScenario:
    given = Scenario.model_validate_json(scenario_json)
    scenario, staging = with_a_world(given), given.staging
    site, days = checked_site(scenario, round_seats=True), list[Day]()
    first_goal = len(scenario.world.landmarks)
    goals = [first_goal + number for number in [*range(len(scenario.robot.patrol)), 0]]
    stretches = [way_between(site, origin, goal) for origin, goal in pairwise(goals)]
    patrol, waypoints = np.concatenate(stretches), offsets_of(np.array(list(map(len, stretches))))

    times: list[Floats] = []
    cycles: list[Floats] = []
    walks: list[tuple[int, int, int, int, int, float]] = []
    offset = 0
    while len(days) < (ENCOUNTERS if staging else _DAYS) and len(walks) < _WALKS:
        if staging:
            (day, cue), length = stage(scenario, staging, site, patrol, waypoints, seed, len(days)), NEVER
        else:
            day, cue = Day.plan(scenario, site, seed, _FIRST_DAY + len(days)), Cue()
            length = scenario.clock.steps * scenario.clock.step
        own_times, own_cycles, own_walks = _schedule(day.crowd, site, length)
        walks += [(len(days), body, leg + offset, origin, *cue) for body, leg, origin in own_walks]
        for records, name in ((day.crowd.legs, "next"), (day.crowd.legs, "partner_leg"), (day.crowd.bodies, "leg")):
            records[name] += offset * (records[name] != NOBODY)
        offset += len(day.crowd.legs)
        days.append(day)
        times.append(own_times)
        cycles.append(own_cycles)

    starts, ends = np.hstack(times)
    timetable = Timetable(
        bodies=_stacked([day.crowd.bodies for day in days]).reshape(len(days), -1),
        starts=starts,
        ends=ends,
        cycles=np.array(cycles),
        walks=np.array(walks, dtype=PlannedWalk.array(0).dtype),
        patrol=patrol,
        waypoints=waypoints,
        first_goal=first_goal,
    )
    crowd = days[0].crowd._replace(legs=_stacked([day.crowd.legs for day in days]))
    legs = pd.concat([day.legs for day in days], ignore_index=True)
    return PreparedScenario(
        scenario, LocalFrame.of(scenario), site, timetable, crowd, legs, [day.bodies for day in days]
    )


def _stacked(parts: list[Records]) -> Records:
    return np.concatenate(parts, dtype=parts[0].dtype)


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
