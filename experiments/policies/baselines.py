"""The second paper's two robots, and the oracle."""

import math

import numpy as np

from passerby.experiments.policies.people import Pose
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive
from passerby.sim.envs.counterfactual import Counterfactual
from passerby.sim.envs.tasks import FURTHEST
from passerby.sim.robot.kinematics import caution
from passerby.sim.state import ROBOT

_LOOK_AGAIN = 2  # moments for which the oracle keeps what it foresaw


class NonStopping(Reactive):
    """Makes for its goal, and steers only so as not to touch anyone. Its goal in `approach` is the last sighting."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self.costs = self.costs._replace(intrusion=0.0, lane=0.0)

    def decide(self, pose: Pose) -> tuple[complex, float]:
        if self.briefing.task == "approach" and abs(pose.goal - pose.at) < FURTHEST - 0.1:
            return pose.goal - pose.at, 0.0
        return super().decide(pose)

    def foresee_target(self, pose: Pose, moments: int) -> tuple[Forecast, float]:
        forecast = Forecast.empty(np.ones(1), 0.0, moments)
        forecast.paths[:], forecast.walking[:] = pose.goal, False
        return forecast, -1e3


class Stopping(NonStopping):
    """The same, but it halts before a walker who is coming nearer is within its personal zone."""

    def decide(self, pose: Pose) -> tuple[complex, float]:
        aim, share = super().decide(pose)
        walkers = [one for one in self.people.known if one.walking and pose.now - one.seen < 1.0]
        own = pose.forward * pose.speed
        return aim, min([share, *(caution(one.expected(pose.now) - pose.at, one.velocity - own) for one in walkers)])


class Oracle(Reactive):
    """Knows what everyone, seen or not, would do if the robot were not there. No real robot could."""

    def __init__(self, briefing: Briefing, foresight: Counterfactual) -> None:
        super().__init__(briefing)
        self._foresight, self._foreseen_at, self._walked = foresight, -math.inf, 0.0
        self._foreseen = self._nobody

    def foresee_all(self, pose: Pose, moments: int) -> Forecast:
        late = (pose.now - self._foreseen_at) / self.drive.step
        if late > _LOOK_AGAIN - 0.01 or self._foreseen.paths.shape[1] < 2 * (moments + _LOOK_AGAIN):
            paths, walking = self._foresight.paths(2 * (moments + _LOOK_AGAIN), self.drive.step / 2)
            self._foreseen = Forecast(paths, walking, np.ones(len(paths)), np.zeros(len(paths)))
            self._foreseen_at, late = pose.now, 0.0
        paths, walking, chances, blurs = self._foreseen
        columns = slice(round(2 * late), round(2 * late) + 2 * moments, 2)
        return Forecast(paths[:, columns].copy(), walking[:, columns].copy(), chances, blurs)

    def foresee_target(self, pose: Pose, moments: int) -> tuple[Forecast, float]:
        row = self._foresight.target - (ROBOT + 1)
        paths, walking, chances, blurs = self.foresee_all(pose, moments)
        forecast = Forecast(paths[[row]], walking[[row]], chances[:1], blurs[:1])
        self._walked = pose.now if forecast.walking[0, 0] else self._walked
        return forecast, pose.now - self._walked

    def look_at(self, pose: Pose) -> complex:
        now, soon = self.foresee_target(pose, self._moments)[0].paths[0, :2]
        return complex(now + 0.75 * (soon - now))
