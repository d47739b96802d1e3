"""What all built-in policies but `blind` share: perception, the map's ways, meeting a person, and the safety stop."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from passerby.core.arrays import Floats, Ints, Points
from passerby.experiments.policies.planning.costmap import Costmap, DistanceField, measure_way, metres_from
from passerby.experiments.policies.planning.drive import (
    STANDING_GAP,
    RobotLimits,
    SafetyStop,
    action_for,
    braked,
    steer,
)
from passerby.experiments.policies.planning.floor_map import Bounds, FloorMap
from passerby.experiments.policies.planning.forecasts import Forecast, MotionHypotheses, forecast_of
from passerby.experiments.policies.planning.giving_way import GIVES_WAY_FOR, place_to_give_way, way_off_the_wall
from passerby.experiments.policies.planning.interception import (
    POSITION_TOLERANCE,
    InterceptionSettings,
    best_interception,
)
from passerby.experiments.policies.planning.people import TARGET, WALKING
from passerby.experiments.policies.planning.proximity import Scan, overlook_those_passed, perceive
from passerby.experiments.policies.protocol import Briefing, Intention
from passerby.experiments.policies.tracking import RobotState, TrackedPeople, TrackedPerson
from passerby.sim.envs.tasks.approach import FURTHEST, NEAREST
from passerby.sim.robot.motion import STOPPED
from passerby.sim.sensing.sensor import PROXIMITY_BEAMS, PROXIMITY_RANGE
from passerby.tracks import World

Situation = Literal["place", "person", "ideal"]
Local = TypeVar("Local")

_NO_SCAN = np.full(PROXIMITY_BEAMS, PROXIMITY_RANGE, np.float32)
_HALTS = np.array([0.1, 0.3, 0.6, 1.0])  # of `halts_within`
_SHOWN = 2.0  # s of an `intention`, for a policy that plans no further
# The next numbers were chosen by hand on generated floor plans and maps of real buildings.
_STEP_LENGTH, _SHORTEST_STEP, _LONGEST_STEP = 0.25, 0.15, 0.4  # m at top speed, s and s, between a forecast's moments
_ARRIVED = 0.2  # m from a place; less than any task asks for
_SETTLED = 0.6 * POSITION_TOLERANCE  # m; it drives nearer than it must, so that it does not start again
_DETOUR = 2.0  # m around the waiting place, beyond the robot's own distance, in which a way is planned
_GAZE_LEAD, _GAZE_TIMEOUT = 0.3, 0.7  # s that it looks ahead of the target, and s unseen after which it stops
_MEETING_HORIZON = 18.0  # s; long enough for most walks in an office to end
_REACH = 6.0  # m within which it looks for a place to stand
_CHOOSE_EVERY = 0.55  # s between choices of where to stand
_SURELY = 0.05  # m inside the social distance at which a tracked person surely is
_PASSES_WITHIN, _COMES_WITHIN = 1.1, 3.0  # m and s; it does not move for a walker who will come so near so soon
_HEADWAY, _PATIENCE = 0.4, 2.0  # it is held up when it gets no further than so many m in so many s
_IN_THE_WAY, _HELD_BY = 3.5, 2.0  # m within which it then plans round those who stand, and gives way to them
_SPARE, _GRACE = 0.6, 4.0  # overdue is later than planned by this share of the least time, and by so many s more
_CHECK_EVERY = 1.0  # s between checks of that
_FREED = 0.1  # m that it drives to get free of a wall
_FREES_FOR, _FREEING_SHARE = 3.0, 0.4  # s that it tries to, and its share of the top speed meanwhile
_BERTH = 0.15  # m by which such a way clears them, beyond the gap that it must keep
_GIVES_WAY_AFTER, _GIVES_WAY_WITHIN = 3, 3.5  # times held up in a row, and m


class Settings(NamedTuple, Generic[Local]):
    """The settings of a built-in policy."""

    local: Local  # of its own way of steering
    stop: SafetyStop = SafetyStop()
    track_timeout: float = 3.0  # s for which a lost person is remembered
    inertia: float = 0.2  # s over which their velocity is averaged
    fan: float = 0.2  # rad to either side of it, of the two other ways that they may take
    halting: float = 0.0  # the chance that they stop instead
    halts_within: float = 4.0  # s
    blur: float = 0.1  # m/s at which the error of going straight on grows
    slowest: float = WALKING  # m/s; someone slower is expected to stay where they are
    uses_scan: bool = True  # or else it knows only the map and what the tracker reports
    interception: InterceptionSettings = InterceptionSettings()

    def for_a_person(self) -> "Settings[Local]":
        """With the forecast that suits someone who is to be met. It was tuned with `reactive`, for all policies."""
        return self._replace(inertia=0.15, fan=0.23, halting=0.81, halts_within=3.85, blur=0.05)


def situation_of(briefing: Briefing) -> Situation:
    """Which of its settings a policy uses. The goal is a person, or a place, or a place for an ideal robot.

    An ideal robot takes any velocity at once, and sees everyone around it, as crowd navigation papers assume.
    """
    robot, sensor = briefing.robot, briefing.sensor
    agile = robot.kinematics == "holonomic" and robot.max_acceleration * briefing.period >= 2 * robot.max_speed
    sees_all = sensor.field_of_view >= math.tau - 1e-3 and not sensor.people_occlude
    return "person" if briefing.has_target else "ideal" if agile and sees_all else "place"


def limits_of(briefing: Briefing) -> RobotLimits:
    """The robot's limits, in the form that compiled code takes."""
    robot = briefing.robot
    return RobotLimits(
        speed=float(robot.max_speed),
        reverse_speed=float(robot.max_reverse_speed),
        acceleration=float(robot.max_acceleration),
        turn_rate=float(robot.max_turn_rate),
        turn_acceleration=float(robot.max_turn_acceleration),
        holonomic=robot.kinematics == "holonomic",
        radius=float(robot.radius),
        touching=robot.radius + briefing.person_radius,
        period=float(briefing.period),
        step=min(max(_STEP_LENGTH / robot.max_speed, _SHORTEST_STEP), _LONGEST_STEP),
    )


class Navigator(ABC, Generic[Local]):
    """Chooses where to go and by which way. A subclass steers along that way among the people, in `head_for`.

    Args:
        briefing: What the robot knows before the episode.

    Attributes:
        tuned: The settings for each result of `situation_of`. A subclass may replace them.
        overdue: Whether the trip to a place has fallen far behind. It then takes the shortest way.
    """

    tuned: ClassVar[dict[Situation, Settings[Any]]]

    def __init__(self, briefing: Briefing) -> None:
        self.settings: Settings[Local] = self.tuned[situation_of(briefing)]
        self.briefing, self.limits, self.floor = briefing, limits_of(briefing), floor_of(briefing)
        self.people = TrackedPeople(self.settings.track_timeout, self.settings.inertia)
        self.scan, self.overdue, self._due = Scan.empty(briefing.person_radius), False, math.inf
        self.costmap = self.plain_costmap = _costmap(
            briefing.world, briefing.bounds, briefing.corner, self.limits.radius
        )
        self.straight_on = _straight_on(self.settings)
        self._field: DistanceField | None = None
        self._decision = RobotState(0j, 1 + 0j, 0j, 0.0, 0.0, 0j), 0j, 0.0
        self._obstacles, self.berth = list[complex](), self.limits.touching + STANDING_GAP + _BERTH
        self._waiting_place = self._meeting = self._held_at = self._lay_by = self._wedged_at = self._off_the_wall = 0j
        self._trip_to = complex(math.inf)
        self._chosen_at = self._checked_at = self._held_since = self._gives_way_until = self._frees_until = -math.inf
        self._times_held, self._turns = 0, situation_of(briefing) != "ideal"  # an ideal robot has no front

    def __call__(self, observation: dict[str, Any]) -> tuple[float, ...]:
        believed, forward, moving, turn, now, goal = RobotState.of(observation, self.briefing.corner)
        people, ranges = self.people.records, observation["proximity"] if self.settings.uses_scan else _NO_SCAN
        at = perceive(
            self.floor, self.scan, people, ranges, observation["people"], observation["tracks"], believed, forward, now
        )
        velocity, turn = self.decide(state := RobotState(at, forward, moving, turn, now, goal))
        turn *= self._turns
        if velocity and self.settings.stop.enabled:
            if self.stuck:
                overlook_those_passed(self.scan, people, now, at, velocity)
            velocity = braked(self.limits, self.settings.stop, self.scan, people, now, at, moving, velocity)
        self._decision = state, velocity, turn
        return action_for(self.limits, forward, velocity, turn)

    def intention(self) -> Intention:
        """What it expected at its last decision, for a replay to draw. Asking changes nothing that it does."""
        path, forecast = self.expectations(self._decision[0])
        walks = forecast.walking[:, 0]
        return Intention(self._on_map(path), self._on_map(forecast.paths[walks]), forecast.probabilities[walks])

    def expectations(self, state: RobotState) -> tuple[Points, Forecast]:
        """Its own path and those of people. Here, everyone goes on as they are for a short while."""
        _, velocity, turn = self._decision
        moments, step = round(_SHOWN / self.limits.step) + 1, self.limits.step
        steps = velocity * step * np.exp(1j * turn * step * np.arange(moments - 1) * (not self.limits.holonomic))
        path = state.at + np.append(0, steps.cumsum())
        return path, Navigator.forecast(self, self.people.present.nonzero()[0], state, moments)

    @abstractmethod
    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        """The velocity (m/s) and the turn rate (rad/s), to come `within` so many metres of the field's goal."""

    def forecast(self, slots: Ints, state: RobotState, moments: int) -> Forecast:
        """Where people may go. Override this one method to plan with a predictor of your own.

        Args:
            slots: Whom to forecast. `self.people[slot]` is each one, with their `history`. There may be nobody.
            state: The robot. Its frame, and that of the result, is the map's minus `briefing.corner`.
            moments: How many positions each path needs. The first is now, and they are `self.limits.step` s apart.

        Returns:
            Any number of paths for each person, whose probabilities add up to 1. Here, they keep their velocity.
        """
        people, step = self.people.records, self.limits.step
        return forecast_of(self.floor, self.straight_on, people, slots, state.now, step, moments)

    def choose_costmap(self, start: complex, goal: complex) -> Costmap:
        """The costmap for a new trip to a place. This one adds no cost for people who are not seen."""
        return self.plain_costmap

    def decide(self, state: RobotState) -> tuple[complex, float]:
        """The velocity (m/s) and the turn rate (rad/s), before the safety stop."""
        if state.now < self._frees_until and abs(state.at - self._wedged_at) < _FREED:
            self._held_since = state.now
            return steer(self.limits, state.forward, self._off_the_wall, _FREEING_SHARE)
        if state.now < self._gives_way_until:
            if abs(self._lay_by - state.at) > POSITION_TOLERANCE:
                return self._drive_to(self._lay_by, state, _SETTLED, nearby=True)
            return self.stand(state, self._held_at)
        if not self.briefing.has_target:
            return self._drive_to(state.goal, state, _ARRIVED, nearby=False)
        if self._has_only_to_wait(state):
            return self.stand(state, self.look_at(state))
        if state.now >= self._chosen_at + _CHOOSE_EVERY:
            self._choose_interception(state)
        tolerance = POSITION_TOLERANCE if abs(state.velocity) < STOPPED else _SETTLED
        if abs(self._waiting_place - self._stopping_place(state)) < tolerance:
            return self.stand(state, self.look_at(state))
        return self._drive_to(self._waiting_place, state, _SETTLED, nearby=True)

    def stand(self, state: RobotState, facing: complex) -> tuple[complex, float]:
        """The velocity and the turn rate to stand and face a point."""
        self._held_since = state.now
        return steer(self.limits, state.forward, facing - state.at, 0.0)

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        """The paths of the person to approach, and the seconds since their walk ended, if it has."""
        target = self.target
        return self.forecast(np.array([TARGET]), state, moments), 0.0 if target.walking else state.now - target.walked

    def sight_target(self, state: RobotState) -> TrackedPerson:
        """The person to approach, as the robot last saw them."""
        return self.target

    def look_at(self, state: RobotState) -> complex:
        """The point to face while it waits."""
        target = self.sight_target(state)
        return target.expected(state.now + _GAZE_LEAD) if state.now - target.seen < _GAZE_TIMEOUT else self._meeting

    @property
    def stuck(self) -> bool:
        """Whether it has been held up in one place for so long that it gives way."""
        return self._times_held >= _GIVES_WAY_AFTER

    @property
    def target(self) -> TrackedPerson:
        """The person to approach. They are never forgotten."""
        return self.people[TARGET]

    def _drive_to(self, goal: complex, state: RobotState, within: float, *, nearby: bool) -> tuple[complex, float]:
        """Keep a field that leads to the goal, and plan it anew round people who hold the robot up."""
        if self._field is None or abs(self._field.goal - goal) > _SETTLED:
            self._obstacles = [at for at in self._obstacles if abs(at - state.at) < _IN_THE_WAY]
            if not nearby and abs(goal - self._trip_to) > _SETTLED:
                self._set_out(goal, state)
            self._field = self._plan_way(goal, state, nearby)
        if not (nearby or self.overdue) and state.now >= self._checked_at + _CHECK_EVERY:
            self._checked_at = state.now
            if state.now + self._time_left(state) > self._due:
                self.overdue, self.costmap = True, self.plain_costmap
                self._field = self._plan_way(goal, state, nearby)
        if abs(state.at - self._held_at) > _HEADWAY and state.now >= self._gives_way_until:
            self._held_at, self._held_since, self._times_held = state.at, state.now, 0
        elif state.now - self._held_since > _PATIENCE and state.now >= self._gives_way_until:
            self._held_since, self._times_held = state.now, self._times_held + 1
            self._recover(goal, state, nearby)
        return self.head_for(self._field, state, within)

    def _set_out(self, goal: complex, state: RobotState) -> None:
        self._trip_to, self.costmap = goal, self.choose_costmap(state.at, goal)
        planned, _ = measure_way(self.floor, self.costmap.to(goal), state.at)
        spare = _SPARE * self._time_left(state) + _GRACE
        self.overdue, self._due = False, state.now + planned / self.limits.speed + spare

    def _time_left(self, state: RobotState) -> float:
        """The seconds that the rest of the trip would take on a free floor."""
        return metres_from(self.floor, self.plain_costmap.to(self._trip_to), state.at) / self.limits.speed

    def _recover(self, goal: complex, state: RobotState, nearby: bool) -> None:
        """Get off a wall, and plan round those who stand in the way. If that does not help, go aside for a while."""
        assert self._field
        self._off_the_wall = way_off_the_wall(self.floor, self._field, self.limits, state.at, self._times_held % 4 == 0)
        if self._off_the_wall and self._times_held % 2 == 0:
            self._wedged_at, self._frees_until = state.at, state.now + _FREES_FOR
        near = [one for one in self.people.known if abs(one.at - state.at) < _IN_THE_WAY]
        standing = [one.at for one in near if not one.walking]
        if any(all(abs(at - old) > _BERTH for old in self._obstacles) for at in standing):
            self._obstacles = standing + [old for old in self._obstacles if abs(old - state.at) > _IN_THE_WAY]
            self._field = self._plan_way(goal, state, nearby)
        if self._times_held % _GIVES_WAY_AFTER == 0 and any(abs(at - state.at) < _HELD_BY for at in standing):
            around = self.costmap.around(state.at, _GIVES_WAY_WITHIN, self._obstacles, self.berth)
            self._lay_by = place_to_give_way(self.floor, around, self.limits, self.people.records, self.costmap.cost)
            self._gives_way_until = state.now + GIVES_WAY_FOR

    def _plan_way(self, goal: complex, state: RobotState, nearby: bool) -> DistanceField:
        if nearby or self._obstacles:
            return self.costmap.around(
                goal, abs(goal - state.at) + _DETOUR if nearby else math.inf, self._obstacles, self.berth
            )
        return self.costmap.to(goal)

    def _has_only_to_wait(self, state: RobotState) -> bool:
        """Whether the target stands at a social distance, or is about to walk up to the standing robot."""
        target = self.sight_target(state)
        if state.now - target.seen > _GAZE_TIMEOUT:
            return False
        offset = self._stopping_place(state) - target.expected(state.now)
        if not target.walking:
            return NEAREST + _SURELY < abs(offset) < FURTHEST - _SURELY
        ahead = offset / target.velocity  # in seconds
        passes_near = 0 < ahead.real < _COMES_WITHIN and abs(ahead.imag * target.velocity) < _PASSES_WITHIN
        return passes_near and abs(state.velocity) < STOPPED

    def _choose_interception(self, state: RobotState) -> None:
        forecast, stood = self.forecast_target(state, round(_MEETING_HORIZON / self.limits.step))
        nearby, settings = (
            self.costmap.roughly(self._stopping_place(state), _REACH, self._obstacles, self.berth),
            self.settings.interception,
        )
        self._waiting_place, self._meeting = best_interception(
            self.floor, nearby, self.limits, settings, forecast, stood, state.forward, self._waiting_place
        )
        self._chosen_at = state.now

    def _on_map(self, points: Points) -> Floats:
        return (points + self.briefing.corner)[..., None].view(np.float64)

    def _stopping_place(self, state: RobotState) -> complex:
        return state.at + state.velocity * abs(state.velocity) / (2 * self.limits.acceleration)


def _straight_on(settings: Settings[Any]) -> MotionHypotheses:
    halts = _HALTS * settings.halts_within if settings.halting > 0 else ()
    turns = np.exp(1j * np.array([0, -settings.fan, settings.fan, *(0 for _ in halts)]))
    probabilities = np.append(
        np.array([0.5, 0.25, 0.25]) * (1 - settings.halting), [settings.halting / len(_HALTS)] * len(halts)
    )
    stops = np.array([math.inf] * 3 + [*halts])
    return MotionHypotheses(turns, stops, probabilities, settings.blur, settings.slowest)


def floor_of(briefing: Briefing) -> FloorMap:
    """The planner's grid of the map. It is built once for all the episodes of a place."""
    return _floor(briefing.world, briefing.bounds, briefing.corner)


@lru_cache(maxsize=4)
def _floor(world: World, bounds: Bounds, corner: complex) -> FloorMap:
    return FloorMap.of(world, bounds, corner)


@lru_cache(maxsize=4)
def _costmap(world: World, bounds: Bounds, corner: complex, radius: float) -> Costmap:
    return Costmap(_floor(world, bounds, corner), radius)
