"""Each person's plan for a day, and the robot's. Plans are drawn before the day, so nothing changes them."""

import math
from dataclasses import dataclass, field, replace
from itertools import cycle, groupby, islice
from typing import Any, NamedTuple

import numpy as np

from passerby.scenarios.schema import COLLEAGUE, Group, Routine, Scenario
from passerby.scenarios.values import WEEK, Period
from passerby.sim.state import NEVER, NOBODY
from passerby.sim.world.navigation import Site

_LAPS = 32  # an endless route is drawn for this many laps, which then repeat
_TRAVEL = 60.0  # s kept free on either side of a stay
_ABREAST = 0.3  # m between the bodies of people who walk side by side


@dataclass
class Walk:
    """A leg, before it has its place in the day's array. See `state.Leg`."""

    goal: int
    activity: str
    earliest: float = 0.0
    stay: float = 0.0
    spot: int = 0
    seated: bool = False
    outside: bool = False
    partner: "tuple[int, Walk] | None" = None  # the person's number, and their leg
    beside: float = 0.0
    facing: complex = 0j
    stopping: bool = False


class PersonProfile(NamedTuple):
    """What lasts from day to day."""

    group_name: str
    group: Group
    speed: float
    home: int
    entrance: int


@dataclass
class Plan:
    """The first walk is only where the day begins. Without `loops`, the last one ends it."""

    person: PersonProfile
    walks: list[Walk] = field(default_factory=list)
    loops: bool = False
    hours: tuple[float, float] = (0.0, 0.0)  # when they are at home
    busy: list[tuple[float, float]] = field(default_factory=list)
    errands: list[list[Walk]] = field(default_factory=list)

    def is_free(self, start: float, end: float) -> bool:
        """Whether they are at home, with nothing planned, all through this time."""
        within = self.hours[0] <= start and end <= self.hours[1]
        return within and all(end <= since or until <= start for since, until in self.busy)


def draw_people(scenario: Scenario, rng: np.random.Generator) -> list[PersonProfile]:
    """Give everyone a speed, and a home and an entrance if their group has them."""
    world, people = scenario.world, []
    homes = {g.home: rng.permutation(world.places(g.home)).tolist() for g in scenario.people.values() if g.home}
    for name, group in scenario.people.items():
        for _ in range(group.count):
            home = homes[group.home].pop() if group.home else NOBODY
            entrance = int(rng.choice(world.places(group.entrance))) if group.entrance else NOBODY
            people.append(PersonProfile(name, group, _speed(group, rng), home, entrance))
    return people


def _speed(group: Group, rng: np.random.Generator) -> float:
    return group.speed * (1 + group.speed_spread * min(max(rng.normal(), -2.0), 2.0))


class DayPlanner:
    """Draws the people's plans for one working day."""

    def __init__(self, scenario: Scenario, site: Site, day: int, rng: np.random.Generator) -> None:
        self.scenario, self.site, self.rng = scenario, site, rng
        self.weekday = WEEK[scenario.clock.date(day) % 7]
        self.length = scenario.clock.steps * scenario.clock.step

    def plan(self, people: list[PersonProfile]) -> list[Plan]:
        """A plan for each person; that of someone who does not come has no walks."""
        plans = [Plan(person) for person in people]
        coming = [plan for plan in plans if self._happens(plan.person.group)]
        for number, plan in enumerate(coming):
            if plan.person.group.route:
                self._plan_route(plan, number)
            else:
                self._plan_hours(plan)
        for _, members in groupby(enumerate(plans), lambda pair: pair[1].person.group_name):
            self._walk_together(
                [(number, plan) for number, plan in members if plan.walks and plan.person.group.together]
            )
        # Errands at set times are placed first, so that random ones fit around them.
        for timed in (True, False):
            for plan in coming:
                for name, routine in plan.person.group.routines.items():
                    if (routine.between is not None) == timed and self._happens(routine):
                        for start in self._starts(routine, plan):
                            self._try_errand(plans, plan, name, routine, start)
        for plan in coming:
            plan.errands.sort(key=lambda walks: walks[0].earliest)
            plan.walks += [walk for errand in plan.errands for walk in errand]
        return plans

    def _happens(self, event: Group | Routine) -> bool:
        return self.rng.random() < event.chance and self.weekday in event.days

    def _time_in(self, period: Period | None, otherwise: float = 0.0) -> float:
        seconds = self.scenario.clock.since_start
        return self.rng.uniform(seconds(period[0]), seconds(period[1])) if period else otherwise

    def _visit(self, goal: int, activity: str, **details: Any) -> Walk:
        """A walk to any spot but the very centre, which at a desk is its owner's."""
        spot = int(self.rng.integers(1, max(self.site.goals[goal]["spots"], 2)))
        return Walk(goal, activity, spot=spot, **details)

    def _plan_route(self, plan: Plan, number: int) -> None:
        person, group = plan.person, plan.person.group
        plan.person = person._replace(speed=_speed(group, self.rng))
        options = [self.scenario.world.places(place) for place in group.route]
        if group.entrance:
            plan.walks = [self._visit(person.entrance, "arrive", earliest=self._time_in(group.arrive), outside=True)]
        else:  # dealt in turn, so that no landmark starts overfull
            plan.walks = [self._visit(options[0][number % len(options[0])], person.group_name)]
        if group.per_day:
            self._plan_passages(plan, options, self._random_times(group.per_day, group, (0.0, self.length)))
            return
        skipped = 0 if group.entrance else 1
        for goals in islice(cycle(options), skipped, len(options) * (group.laps or _LAPS) + skipped):
            goal, stay = self._elsewhere(plan, goals), self.rng.uniform(*group.stay)
            plan.walks.append(self._visit(goal, person.group_name, stay=stay))
        plan.loops = group.laps is None
        if group.entrance and group.laps:
            plan.walks.append(self._visit(person.entrance, person.group_name, outside=True))

    def _elsewhere(self, plan: Plan, goals: list[int]) -> int:
        """One of the goals, and if possible not the one where the plan ends so far."""
        goals = [goal for goal in goals if goal != plan.walks[-1].goal] or goals
        return goals[self.rng.integers(len(goals))]

    def _plan_passages(self, plan: Plan, options: list[list[int]], starts: list[float]) -> None:
        """At each start they come out where they last went in, and walk to the next place of their route."""
        for start, goals in zip(sorted(starts), cycle(options)):
            goal = self._elsewhere(plan, goals)
            plan.walks.append(self._visit(goal, plan.person.group_name, earliest=start, outside=True))
        plan.walks[0].earliest = min(starts, default=NEVER)

    def _walk_together(self, members: list[tuple[int, Plan]]) -> None:
        """Give a group's people, who come with their numbers, the first one's walks. Each keeps pace with the next."""
        if len(members) < 2:
            return
        leader, apart = members[0][1], 2 * self.scenario.walking.radius + _ABREAST
        for place, (_, plan) in enumerate(members):
            plan.person = leader.person
            plan.walks = [replace(walk, spot=walk.spot + place) for walk in leader.walks]
        for place, (_, plan) in enumerate(members):
            number, partner = members[following := (place + 1) % len(members)]
            for walk, theirs in zip(plan.walks[1:], partner.walks[1:], strict=True):
                walk.partner, walk.beside = (number, theirs), (following - place) * apart

    def _plan_hours(self, plan: Plan) -> None:
        person, group = plan.person, plan.person.group
        arrive, leave = self._time_in(group.arrive), self._time_in(group.leave, self.length)
        leave = min(leave, self.length)
        plan.walks = [_go_home(plan, "arrive")]
        plan.hours = (0.0, leave)
        if group.entrance:
            plan.walks.insert(0, self._visit(person.entrance, "arrive", earliest=arrive, outside=True))
            plan.hours = (max(arrive, 0.0) + _TRAVEL, leave)
        if group.leave:
            plan.errands.append([self._visit(person.entrance, "leave", earliest=leave, outside=True)])

    def _starts(self, routine: Routine, plan: Plan) -> list[float]:
        if routine.between:
            return [self._time_in(routine.between)]
        return self._random_times(routine.per_day or 0.0, plan.person.group, plan.hours)

    def _random_times(self, mean: float, group: Group, hours: tuple[float, float]) -> list[float]:
        """A Poisson process within these hours, whose rate follows the group's rhythm and is 0 before that begins."""
        shares = self.rng.random(self.rng.poisson(mean))
        if not group.rhythm:
            return [hours[0] + share * (hours[1] - hours[0]) for share in shares]
        edges = np.clip([*(self.scenario.clock.since_start(time) for time, _ in group.rhythm), hours[1]], *hours)
        total = np.append(0.0, np.cumsum(np.diff(edges) * [rate for _, rate in group.rhythm]))
        return list(np.interp(shares * total[-1], total, edges)) if total[-1] else []

    def _try_errand(self, plans: list[Plan], plan: Plan, name: str, routine: Routine, start: float) -> None:
        stay = self.rng.uniform(*routine.stay)
        end = start + stay + _TRAVEL
        if not plan.is_free(start, end):
            return
        as_pair = self.rng.random() < routine.together
        others = []
        if as_pair or routine.to == COLLEAGUE:
            others = [i for i, other in enumerate(plans) if other is not plan and other.is_free(start, end)]
        if routine.to == COLLEAGUE:
            if not others:
                return
            host = plans[others.pop(self.rng.integers(len(others)))]
            host.busy.append((start, end))
            goal = host.person.home
        else:
            goal = self._nearest(routine.to, plan.person.home)
        details = {"earliest": start, "stay": stay, "seated": routine.seated, "outside": routine.outside}
        errand = [self._visit(goal, name, **details), _go_home(plan, "return")]
        if as_pair and others:
            number = min(others, key=lambda i: self.site.distances[plans[i].person.home, plan.person.home])
            friend, theirs = plans[number], self._visit(goal, name, **details)
            own_number = next(i for i, other in enumerate(plans) if other is plan)
            errand[0].partner, theirs.partner = (number, theirs), (own_number, errand[0])
            errand.insert(0, self._visit(friend.person.home, "fetch_colleague", earliest=start, stay=2.0))
            friend.errands.append([theirs, _go_home(friend, "return")])
            friend.busy.append((start, end))
        plan.errands.append(errand)
        plan.busy.append((start, end))

    def _nearest(self, place: str, home: int) -> int:
        goals = self.scenario.world.places(place)
        return min(goals, key=lambda goal: math.inf if goal == home else self.site.distances[goal, home])


def _go_home(plan: Plan, activity: str) -> Walk:
    return Walk(plan.person.home, activity, stay=1.0, seated=True)


def plan_robot(scenario: Scenario, rng: np.random.Generator) -> tuple[list[Walk], list[Walk]]:
    """The robot's patrol, which begins where it starts and then loops, and its charges."""
    robot, first_goal = scenario.robot, len(scenario.world.landmarks)
    stopping, patrol = robot.policy == "stopping", []
    for number, waypoint in islice(cycle(enumerate(robot.patrol)), (robot.rounds or _LAPS) * len(robot.patrol) + 1):
        stay = NEVER if len(robot.patrol) == 1 else rng.uniform(*waypoint.observe)
        facing = _facing(waypoint.heading) if stay or waypoint.departures else 0j
        patrol.append(Walk(first_goal + number, "patrol", stay=stay, facing=facing, stopping=stopping))
        if robot.policy == "random" and waypoint.at == robot.patrol[0].at:
            stopping = rng.random() < 0.5
    if robot.rounds:
        _keep_to_departures(scenario, patrol)
    charges = []
    for period in sorted(robot.charger.hours) if robot.charger else []:
        start, end = map(scenario.clock.since_start, period)
        facing = _facing(robot.charger.heading if robot.charger else None)
        goal = first_goal + len(robot.patrol)
        if end > max(start, 0):
            charges.append(Walk(goal, "charge", start, end - start, facing=facing, stopping=robot.policy == "stopping"))
    return patrol, charges


def _keep_to_departures(scenario: Scenario, patrol: list[Walk]) -> None:
    """Hold each walk back until the departure from the waypoint before it, and end the patrol after the last round."""
    waypoints = scenario.robot.patrol
    for number, waypoint in enumerate(waypoints):
        for walk, time in zip(patrol[number + 1 :: len(waypoints)], waypoint.departures, strict=False):
            walk.earliest = scenario.clock.since_start(time)
    patrol[0].stay = max(patrol[0].stay, patrol[1].earliest)
    patrol.append(replace(patrol[-1], earliest=NEVER))


def _facing(heading: float | None) -> complex:
    return 0j if heading is None else complex(math.cos(heading), math.sin(heading))
