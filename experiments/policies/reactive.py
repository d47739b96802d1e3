"""The policy that all the built-in ones are: follow people, foresee them, plan, and never drive into one."""

import cmath
import math
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from passerby.core.arrays import Floats
from passerby.experiments.policies.people import Pose, TrackedPeople, TrackedPerson
from passerby.experiments.policies.planning.costmap import Costmap, Field
from passerby.experiments.policies.planning.forecasts import Forecast, MotionHypotheses
from passerby.experiments.policies.planning.interception import THERE, Preferences, best_stand
from passerby.experiments.policies.planning.rollouts import MANOEUVRES, PERSON_GAP, Costs, Drive, plan
from passerby.experiments.policies.protocol import Briefing
from passerby.sim.envs.tasks import REACHED
from passerby.sim.world.site import seat_cost

_STANDS = MotionHypotheses(np.zeros(1, np.complex128), np.full(1, -1), np.zeros(1), np.ones(1), 0.0)
_HALTS = np.array([0.1, 0.3, 0.6, 1.0])  # of `halts_within`
_MEETING_HORIZON = 22.0  # s
_REACH = 7.0  # m within which it looks for a place to stand
_BRAKING = 0.6  # the share of its braking that it counts on


class Tuning(NamedTuple):
    """The settings that every built-in policy shares."""

    costs: Costs = Costs()
    preferences: Preferences = Preferences()
    horizon: float = 7.0  # s
    patience: float = 3.0  # s for which a lost person is remembered
    inertia: float = 0.2  # s over which their velocity is averaged
    fan: float = 0.2  # rad to either side of it, of the two other ways that they may take
    halting: float = 0.0  # the chance that they stop instead
    halts_within: float = 4.0  # s
    blur: float = 0.1  # m/s at which the error of going straight on grows
    rethink: float = 0.35  # s between choices of where to stand


# Searched for `reactive` alone, on floor plans 1000 to 1007: for success, or else for time + 10 s for each intrusion.
TUNINGS = {
    "approach": Tuning(
        Costs(intrusion=0.0, near_miss=0.3), inertia=0.15, fan=0.25, halting=0.88, halts_within=6.0, blur=0.14
    ),
    "avoid": Tuning(Costs(lane=-0.25)),
    "corridor": Tuning(
        Costs(intrusion=2.7, near_miss=8.7, margin=0.04, blur=0.34, discount=0.12, lane=0.33, change=0.07),
        horizon=6.8,
        patience=4.5,
        inertia=0.23,
        fan=0.33,
        halting=0.18,
        blur=0.18,
    ),
}


class Reactive:
    """Expects people to keep their velocity. The other policies that plan replace only how it foresees them."""

    tunings: ClassVar[dict[str, Tuning]] = TUNINGS

    def __init__(self, briefing: Briefing) -> None:
        robot, self.briefing, self.tuning = briefing.robot, briefing, self.tunings[briefing.task]
        self.drive = Drive(
            speed=robot.max_speed,
            acceleration=robot.max_acceleration,
            turn_rate=robot.max_turn_rate,
            radius=robot.radius,
            touching=robot.radius + briefing.person_radius,
            step=min(max(0.22 / robot.max_speed, 0.15), 0.4),
        )
        self.people, self.costs = TrackedPeople(self.tuning.patience, self.tuning.inertia), self.tuning.costs
        self.chart, self._moments = self.charted(), round(self.tuning.horizon / self.drive.step)
        self._straight_on = _straight_on(self.tuning)
        self._nobody = Forecast.empty(np.zeros(0), 0.0, self._moments)
        self._manoeuvre, self._chosen_at = 0, -math.inf
        self._stand = self._meeting = 0j
        self._field: Field | None = None

    def __call__(self, observation: dict[str, Any]) -> tuple[float, float]:
        pose = Pose.of(observation, self.briefing.corner)
        self.people.update(observation, pose)
        aim, share = self.decide(pose)
        error, robot = cmath.phase(aim / pose.forward) if aim else 0.0, self.briefing.robot
        most = math.sqrt(robot.max_turn_acceleration * abs(error))
        turn = min(max(error / max(1.3 * self.briefing.period, 0.2), -most), most)
        share = min(share * max(math.cos(error), 0.0) ** 3, self._safe_speed(pose) / robot.max_speed)
        return share, min(max(turn / robot.max_turn_rate, -1.0), 1.0)

    def charted(self) -> Costmap:
        """The map, with what it expects of people whom it does not see: nothing."""
        return _chart(self.briefing)

    def decide(self, pose: Pose) -> tuple[complex, float]:
        """The direction to take, and the share of the top speed."""
        if self.briefing.task != "approach":
            return self.head_for(self.chart.to(pose.goal), pose, REACHED)
        if pose.now >= self._chosen_at + self.tuning.rethink:
            self._choose_stand(pose)
        if abs(self._stand - self._stopping_place(pose)) < (THERE if pose.speed == 0 else 0.6 * THERE):
            return self.look_at(pose) - pose.at, 0.0
        self._field = self._field or self.chart.around(self._stand, abs(self._stand - pose.at) + 3.0)
        return self.head_for(self._field, pose, 0.6 * THERE)

    def head_for(self, field: Field, pose: Pose, within: float) -> tuple[complex, float]:
        """The local planner's choice."""
        forecast = self.foresee_all(pose, self._moments)
        self._manoeuvre, aim, share = plan(
            field,
            self.drive,
            self.costs,
            forecast,
            MANOEUVRES,
            self._manoeuvre,
            pose.at,
            pose.forward,
            pose.speed,
            within,
        )
        return aim, share

    def foresee(self, person: TrackedPerson, pose: Pose, moments: int) -> Forecast:
        """One person's paths from now on."""
        guesses, age = self.guess(person, pose), pose.now - person.seen
        return guesses.forecast(self.briefing.site, person.at, person.velocity, age, self.drive.step, moments)

    def guess(self, person: TrackedPerson, pose: Pose) -> MotionHypotheses:
        """How they may go on."""
        return self._straight_on if person.walking else _STANDS

    def foresee_all(self, pose: Pose, moments: int) -> Forecast:
        """Everyone's paths."""
        return Forecast.joined([self.foresee(one, pose, moments) for one in self.people.known] or [self._nobody])

    def foresee_target(self, pose: Pose, moments: int) -> tuple[Forecast, float]:
        """The paths of the person to approach, and the seconds since their walk ended, if it has."""
        return self.foresee(self.target, pose, moments), 0.0 if self.target.walking else pose.now - self.target.walked

    def look_at(self, pose: Pose) -> complex:
        """The point to face while it waits."""
        return self.target.expected(pose.now + 0.3) if pose.now - self.target.seen < 0.7 else self._meeting

    @property
    def target(self) -> TrackedPerson:
        """The person to approach, who is in view when the episode begins."""
        return next(person for person in self.people.known if person.is_target)

    def _choose_stand(self, pose: Pose) -> None:
        forecast, stood = self.foresee_target(pose, round(_MEETING_HORIZON / self.drive.step))
        nearby, last = self.chart.around(self._stopping_place(pose), _REACH, ways=False), self._stand
        self._stand, self._meeting = best_stand(
            nearby, self.drive, self.tuning.preferences, forecast, stood, pose.forward, last
        )
        self._chosen_at, self._field = pose.now, self._field if self._stand == last else None

    def _stopping_place(self, pose: Pose) -> complex:
        return pose.at + pose.forward * pose.speed**2 / (2 * self.drive.acceleration)

    def _safe_speed(self, pose: Pose) -> float:
        """From which it can stop short of everyone who is about to be in its path."""
        speed, period, keep = math.inf, self.briefing.period, self.drive.touching + PERSON_GAP
        for person in self.people.known:
            for ahead in (0.0, 0.4) if pose.now - person.seen < 1.0 else ():
                offset = (person.expected(pose.now + ahead) - pose.at) / pose.forward
                if offset.real > 0 and abs(offset.imag) < keep:
                    room = offset.real - math.sqrt(keep**2 - offset.imag**2) - pose.speed * period
                    speed = min(speed, math.sqrt(2 * _BRAKING * self.drive.acceleration * max(room, 0.0)))
        return speed


def _straight_on(tuning: Tuning) -> MotionHypotheses:
    halts = _HALTS * tuning.halts_within if tuning.halting > 0 else ()
    turns = np.exp(1j * np.array([0, -tuning.fan, tuning.fan, *(0 for _ in halts)]))
    chances = np.append(np.array([0.5, 0.25, 0.25]) * (1 - tuning.halting), [tuning.halting / len(_HALTS)] * len(halts))
    return MotionHypotheses(turns, np.full(len(turns), -1), np.array([math.inf] * 3 + [*halts]), chances, tuning.blur)


def chart_for(briefing: Briefing, toll: Floats | float = 0.0) -> Costmap:
    """On a route it keeps off the landmarks, where people may sit unseen. To approach one, it has to go there."""
    site, radius = briefing.site, briefing.robot.radius
    seats = site.goals["at"][: len(briefing.world.landmarks) * (briefing.task != "approach")]
    return Costmap(site, radius, toll, seat_cost(site.origin, site.cells.shape, seats, radius))


@lru_cache(maxsize=4)
def _chart(briefing: Briefing) -> Costmap:
    return chart_for(briefing)
