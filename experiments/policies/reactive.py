"""The base of all built-in policies: track people, forecast their paths, plan, and brake for anyone in the way."""

import cmath
import math
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from passerby.core.arrays import Floats
from passerby.experiments.policies.planning.costmap import Costmap, DistanceField, seat_detour
from passerby.experiments.policies.planning.floor_map import Bounds, FloorMap
from passerby.experiments.policies.planning.forecasts import Forecast, MotionHypotheses
from passerby.experiments.policies.planning.interception import (
    POSITION_TOLERANCE,
    InterceptionSettings,
    best_interception,
)
from passerby.experiments.policies.planning.rollouts import MANOEUVRES, PERSON_GAP, CostWeights, RobotLimits, plan
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState, TrackedPeople, TrackedPerson
from passerby.sim.envs.tasks.patrol import REACHED
from passerby.tracks import World

_STANDING = MotionHypotheses(np.zeros(1, np.complex128), np.full(1, -1), np.zeros(1), np.ones(1), 0.0)
_NO_WAYS = np.zeros((0, 0, 0, 2), np.int8)  # its hypotheses lead to no landmark
_HALTS = np.array([0.1, 0.3, 0.6, 1.0])  # of `halts_within`
# The next numbers were chosen by hand on generated floor plans.
RECENT = 1.0  # s since a person was seen, within which the robot brakes for them
_BRAKE_AHEAD = (0.0, 0.4)  # s ahead at which a person's position is checked for braking
_STEP_LENGTH, _SHORTEST_STEP, _LONGEST_STEP = 0.22, 0.15, 0.4  # m at top speed, s and s, of one step of a rollout
_TURN_PERIODS, _QUICKEST_TURN = 1.3, 0.2  # periods, and s, in which a heading error is removed without overshoot
_SETTLED = 0.6 * POSITION_TOLERANCE  # m; it drives nearer than it must, so that it does not start again
_DETOUR = 3.0  # m around the waiting place, beyond the robot's own distance, in which a way is planned
_GAZE_LEAD, _GAZE_TIMEOUT = 0.3, 0.7  # s that it looks ahead of the target, and s unseen after which it stops
_MEETING_HORIZON = 22.0  # s; long enough for most walks in an office to end
_REACH = 7.0  # m within which it looks for a place to stand
_BRAKING = 0.6  # the share of its braking that it counts on


class PlannerSettings(NamedTuple):
    """The settings that every built-in policy shares."""

    costs: CostWeights = CostWeights()
    interception: InterceptionSettings = InterceptionSettings()
    horizon: float = 7.0  # s that each manoeuvre is tried for
    track_timeout: float = 3.0  # s for which a lost person is remembered
    inertia: float = 0.2  # s over which their velocity is averaged
    fan: float = 0.2  # rad to either side of it, of the two other ways that they may take
    halting: float = 0.0  # the chance that they stop instead
    halts_within: float = 4.0  # s
    blur: float = 0.1  # m/s at which the error of going straight on grows
    replan_period: float = 0.35  # s between choices of where to stand


# benchmarks/tuning/policies.py can search for these again. They were found for `reactive` alone,
# on floor plans 1000 to 1007: for success, or else for time + 10 s for each intrusion.
PLANNER_SETTINGS = {
    "approach": PlannerSettings(
        CostWeights(intrusion=0.0, near_miss=0.3), inertia=0.15, fan=0.25, halting=0.88, halts_within=6.0, blur=0.14
    ),
    "avoid": PlannerSettings(CostWeights(lane=-0.25)),
    "navigate": PlannerSettings(),
    "corridor": PlannerSettings(
        CostWeights(intrusion=2.7, near_miss=8.7, margin=0.04, blur=0.34, discount=0.12, lane=0.33, change=0.07),
        horizon=6.8,
        track_timeout=4.5,
        inertia=0.23,
        fan=0.33,
        halting=0.18,
        blur=0.18,
    ),
}


class Reactive:
    """Plans against a forecast in which people keep their velocity.

    The other built-in policies are subclasses, and most of them replace only the forecast.

    Args:
        briefing: What the robot knows before the episode.

    Attributes:
        planner_settings: The settings for each task. A subclass may replace them.
    """

    planner_settings: ClassVar[dict[str, PlannerSettings]] = PLANNER_SETTINGS

    def __init__(self, briefing: Briefing) -> None:
        robot, self.briefing, self.settings = briefing.robot, briefing, self.planner_settings[briefing.task]
        self.limits = RobotLimits(
            speed=robot.max_speed,
            acceleration=robot.max_acceleration,
            turn_rate=robot.max_turn_rate,
            radius=robot.radius,
            touching=robot.radius + briefing.person_radius,
            step=min(max(_STEP_LENGTH / robot.max_speed, _SHORTEST_STEP), _LONGEST_STEP),
        )
        self.people, self.costs = TrackedPeople(self.settings.track_timeout, self.settings.inertia), self.settings.costs
        self.floor, self.ways = floor_of(briefing), _NO_WAYS
        self.costmap, self._moments = self.build_costmap(), round(self.settings.horizon / self.limits.step)
        self._straight_on = _straight_on(self.settings)
        self._nobody = Forecast.empty(np.zeros(0), 0.0, self._moments)
        self._manoeuvre, self._chosen_at = 0, -math.inf
        self._waiting_place = self._meeting = 0j
        self._field: DistanceField | None = None

    def __call__(self, observation: dict[str, Any]) -> tuple[float, float]:
        state = RobotState.of(observation, self.briefing.corner)
        self.people.update(observation, state)
        aim, share = self.decide(state)
        error, robot = cmath.phase(aim / state.forward) if aim else 0.0, self.briefing.robot
        most = math.sqrt(robot.max_turn_acceleration * abs(error))
        turn = min(max(error / max(_TURN_PERIODS * self.briefing.period, _QUICKEST_TURN), -most), most)
        share = min(share * max(math.cos(error), 0.0) ** 3, self._safe_speed(state) / robot.max_speed)
        return share, min(max(turn / robot.max_turn_rate, -1.0), 1.0)

    def build_costmap(self) -> Costmap:
        """The costmap to plan on. This one adds no cost for people who are not seen."""
        return _shared_costmap(self.briefing)

    def decide(self, state: RobotState) -> tuple[complex, float]:
        """The direction to take, and the share of the top speed."""
        if not self.briefing.has_target:
            return self.head_for(self.costmap.to(state.goal), state, REACHED)
        if state.now >= self._chosen_at + self.settings.replan_period:
            self._choose_interception(state)
        if abs(self._waiting_place - self._stopping_place(state)) < (
            POSITION_TOLERANCE if state.speed == 0 else _SETTLED
        ):
            return self.look_at(state) - state.at, 0.0
        self._field = self._field or self.costmap.around(
            self._waiting_place, abs(self._waiting_place - state.at) + _DETOUR
        )
        return self.head_for(self._field, state, _SETTLED)

    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        """The direction and the share of the top speed, to come `within` so many metres of the goal."""
        forecast = self.forecast_people(state, self._moments)
        self._manoeuvre, aim, share = plan(
            field,
            self.limits,
            self.costs,
            forecast,
            MANOEUVRES,
            self._manoeuvre,
            state.at,
            state.forward,
            state.speed,
            within,
        )
        return aim, share

    def forecast_person(self, person: TrackedPerson, state: RobotState, moments: int) -> Forecast:
        """One person's paths from now on."""
        hypotheses, age = self.hypotheses(person, state), state.now - person.seen
        return hypotheses.forecast(self.floor, self.ways, person.at, person.velocity, age, self.limits.step, moments)

    def hypotheses(self, person: TrackedPerson, state: RobotState) -> MotionHypotheses:
        """The ways in which this person may move on, with their probabilities."""
        return self._straight_on if person.walking else _STANDING

    def forecast_people(self, state: RobotState, moments: int) -> Forecast:
        """The paths of everyone who is tracked, at so many `moments` from now."""
        return Forecast.joined(
            [self.forecast_person(one, state, moments) for one in self.people.known] or [self._nobody]
        )

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        """The paths of the person to approach, and the seconds since their walk ended, if it has."""
        return self.forecast_person(
            self.target, state, moments
        ), 0.0 if self.target.walking else state.now - self.target.walked

    def look_at(self, state: RobotState) -> complex:
        """The point to face while it waits."""
        return (
            self.target.expected(state.now + _GAZE_LEAD)
            if state.now - self.target.seen < _GAZE_TIMEOUT
            else self._meeting
        )

    @property
    def target(self) -> TrackedPerson:
        """The person to approach, who is in view when the episode begins."""
        return next(person for person in self.people.known if person.is_target)

    def _choose_interception(self, state: RobotState) -> None:
        forecast, stood = self.forecast_target(state, round(_MEETING_HORIZON / self.limits.step))
        nearby, last = self.costmap.around(self._stopping_place(state), _REACH, ways=False), self._waiting_place
        self._waiting_place, self._meeting = best_interception(
            nearby, self.limits, self.settings.interception, forecast, stood, state.forward, last
        )
        self._chosen_at, self._field = state.now, self._field if self._waiting_place == last else None

    def _stopping_place(self, state: RobotState) -> complex:
        return state.at + state.forward * state.speed**2 / (2 * self.limits.acceleration)

    def _safe_speed(self, state: RobotState) -> float:
        """The highest speed (m/s) from which the robot can stop short of everyone who is about to be in its path."""
        speed, period, keep = math.inf, self.briefing.period, self.limits.touching + PERSON_GAP
        for person in self.people.known:
            for ahead in _BRAKE_AHEAD if state.now - person.seen < RECENT else ():
                offset = (person.expected(state.now + ahead) - state.at) / state.forward
                if offset.real > 0 and abs(offset.imag) < keep:
                    room = offset.real - math.sqrt(keep**2 - offset.imag**2) - state.speed * period
                    speed = min(speed, math.sqrt(2 * _BRAKING * self.limits.acceleration * max(room, 0.0)))
        return speed


def _straight_on(settings: PlannerSettings) -> MotionHypotheses:
    halts = _HALTS * settings.halts_within if settings.halting > 0 else ()
    turns = np.exp(1j * np.array([0, -settings.fan, settings.fan, *(0 for _ in halts)]))
    probabilities = np.append(
        np.array([0.5, 0.25, 0.25]) * (1 - settings.halting), [settings.halting / len(_HALTS)] * len(halts)
    )
    return MotionHypotheses(
        turns, np.full(len(turns), -1), np.array([math.inf] * 3 + [*halts]), probabilities, settings.blur
    )


def floor_of(briefing: Briefing) -> FloorMap:
    """The planner's grid of the map. It is built once for all the episodes of a place."""
    return _floor(briefing.world, briefing.bounds, briefing.corner, briefing.person_radius)


@lru_cache(maxsize=4)
def _floor(world: World, bounds: Bounds, corner: complex, person_radius: float) -> FloorMap:
    return FloorMap.of(world, bounds, corner, person_radius)


def costmap_for(briefing: Briefing, cost: Floats | float = 0.0) -> Costmap:
    """On a route it keeps off the landmarks, where people may sit unseen. To approach one, it has to go there."""
    floor, radius = floor_of(briefing), briefing.robot.radius
    return Costmap(floor, radius, cost, 0.0 if briefing.has_target else seat_detour(floor, floor.landmarks, radius))


@lru_cache(maxsize=4)
def _shared_costmap(briefing: Briefing) -> Costmap:
    return costmap_for(briefing)
