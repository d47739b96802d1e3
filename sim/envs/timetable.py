"""Plan the days that a scenario's episodes are drawn from."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, Points, offsets_of
from passerby.core.jit import Records
from passerby.scenarios import Scenario
from passerby.scenarios.from_recording import around_recording, version_of
from passerby.sim.day import Day
from passerby.sim.envs.recorded import recorded_day
from passerby.sim.envs.staged import ENCOUNTERS, Cue, at_the_junction, stage
from passerby.sim.envs.state import PlannedWalk, Timetable
from passerby.sim.envs.tasks.approach import HOLD
from passerby.sim.state import NEVER, NOBODY, Crowd
from passerby.sim.validation import checked_site
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site, way_between

FIRST_DAY = 10_000  # past the last day of any run, so that no dataset holds these days
_DAYS, _WALKS = 32, 10_000  # days are planned until there are this many of either
_SHORTEST_WALK = 2.0  # m
_KEPT_WAYS = 256  # about a megabyte, and 20 ms to trace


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


class Schedule(NamedTuple):
    """One day's part of a `Timetable`."""

    times: Floats  # [start or end, leg]
    cycles: Floats
    walks: Records


def with_a_world(scenario: Scenario) -> Scenario:
    """The scenario as the environments run it. Staged encounters and recordings get a world and a patrol."""
    return (
        at_the_junction(scenario)
        if scenario.staging
        else around_recording(scenario)
        if scenario.recording
        else scenario
    )


def prepare(scenario: Scenario, seed: int) -> PreparedScenario:
    """The prepared, which is remembered for the latest few scenarios."""
    return _prepare(scenario.model_dump_json(), seed, scenario.recording and version_of(scenario.recording))


@lru_cache(maxsize=32)
def _prepare(scenario_json: str, seed: int, recording_version: object) -> PreparedScenario:
    given = Scenario.model_validate_json(scenario_json)
    scenario = with_a_world(given)
    site, first_goal = checked_site(scenario, round_seats=True), len(scenario.world.landmarks)
    goals = [first_goal + number for number in [*range(len(scenario.robot.patrol)), 0]]
    stretches = [way_between(site, origin, goal) for origin, goal in pairwise(goals)]
    patrol, waypoints = np.concatenate(stretches), offsets_of(np.array(list(map(len, stretches))))

    if scenario.recording:
        day, walks = recorded_day(scenario, site)
        days, schedules = [day], [Schedule(np.zeros((2, 0)), np.zeros(len(day.crowd.bodies)), walks)]
    else:
        days, schedules, offset = [], [], 0
        while len(days) < (ENCOUNTERS if given.staging else _DAYS) and sum(len(s.walks) for s in schedules) < _WALKS:
            if given.staging:
                (day, cue), length = stage(scenario, given.staging, site, patrol, waypoints, seed, len(days)), NEVER
            else:
                day, cue = Day.plan(scenario, site, seed, FIRST_DAY + len(days)), Cue()
                length = scenario.clock.steps * scenario.clock.step
            walks = (schedule := _schedule(day.crowd, site, length)).walks
            walks["day"], walks["start"], walks["moment"] = len(days), *cue
            legs, bodies = day.crowd.legs, day.crowd.bodies
            for records, name in ((legs, "next"), (legs, "partner_leg"), (bodies, "leg"), (walks, "leg")):
                records[name] += offset * (records[name] != NOBODY)
            offset += len(legs)
            days.append(day)
            schedules.append(schedule)

    starts, ends = np.hstack([schedule.times for schedule in schedules])
    crowd = days[0].crowd._replace(legs=_stacked([day.crowd.legs for day in days]))
    walks = _stacked([schedule.walks for schedule in schedules])
    timetable = Timetable(
        bodies=_stacked([day.crowd.bodies for day in days]).reshape(len(days), -1),
        starts=starts,
        ends=ends,
        cycles=np.array([schedule.cycles for schedule in schedules]),
        walks=walks,
        ways=_keep_ways(site, crowd.legs, walks[:0] if scenario.recording else walks),
        patrol=patrol,
        waypoints=waypoints,
        first_goal=first_goal,
        timed=any(group.count and (group.meet or group.antipodal) for group in scenario.people.values()),
    )
    leg_table, people = pd.concat([day.legs for day in days], ignore_index=True), [day.bodies for day in days]
    return PreparedScenario(scenario, LocalFrame.of(scenario), site, timetable, crowd, leg_table, people)


def _keep_ways(site: Site, legs: Records, walks: Records) -> Points:
    """Trace the ways that the most walks take, and point the walks at them."""
    pairs = walks["origin"] * len(site.goals) + legs["goal"][walks["leg"]]
    pairs, own, uses = np.unique(pairs, return_inverse=True, return_counts=True)
    ways, parts, points = [np.zeros(0, np.complex128)], np.zeros((len(pairs), 2), np.int64), 0
    for number in np.argsort(-uses, kind="stable")[:_KEPT_WAYS].tolist():
        ways.append(way_between(site, *divmod(pairs[number], len(site.goals))))
        parts[number] = points, (points := points + len(ways[-1]))
    walks["way_from"], walks["way_to"] = parts[own].T
    return np.concatenate(ways)


def _stacked(parts: list[Records]) -> Records:
    return np.concatenate(parts, dtype=parts[0].dtype)


def _schedule(crowd: Crowd, site: Site, day_length: float) -> Schedule:
    """Each leg's start and end, each body's cycle, and each walk worth meeting."""
    goal, earliest, stay, following, partner_leg = (
        crowd.legs[name].tolist() for name in ("goal", "earliest", "stay", "next", "partner_leg")
    )
    starts, ends, cycles = [NEVER] * len(goal), [NEVER] * len(goal), np.zeros(len(crowd.bodies))
    walks, distances = list[tuple[int, int, int]](), site.distances.tolist()
    spread = site.goals["radius"].tolist()
    for _ in range(2 if max(partner_leg) != NOBODY else 1):  # the second time, pairs wait for each other
        walks.clear()
        for body, (first, wake, speed, antipodal) in enumerate(
            crowd.bodies[["leg", "wake", "speed", "antipodal"]].tolist()
        ):
            if body == 0 or wake == NEVER:
                continue
            leg, starts[first], ends[first] = first, wake, wake
            while following[leg] > leg:
                before, leg = leg, following[leg]
                ready = max(ends[before] + stay[before], earliest[leg])
                together = starts[partner_leg[leg]] if partner_leg[leg] != NOBODY else NEVER
                starts[leg] = ready if together == NEVER else max(ready, together)
                metres = 2 * spread[goal[leg]] if antipodal else distances[goal[leg]][goal[before]]
                ends[leg] = starts[leg] + metres / speed
                if metres >= _SHORTEST_WALK and starts[leg] < day_length:
                    walks.append((body, leg, goal[before]))
            if following[leg] > first:
                cycles[body] = ends[leg] + stay[leg] - wake
    planned = PlannedWalk.array(len(walks))
    planned["body"], planned["leg"], planned["origin"] = np.array(walks, np.int64).reshape(-1, 3).T
    legs, walkers = crowd.legs[planned["leg"]], crowd.bodies[planned["body"]]
    planned["sets_out"], planned["pace"] = np.take(starts, planned["leg"]), walkers["speed"]
    planned["stops"] = ~walkers["ignores_robot"] | ((legs["stay"] > HOLD) & ~legs["outside"])
    return Schedule(np.array([starts, ends]), cycles, planned)
