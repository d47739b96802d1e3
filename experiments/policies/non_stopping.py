"""The second paper's robot that does not stop for people."""

import numpy as np

from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive
from passerby.experiments.policies.tracking import RobotState
from passerby.sim.envs.tasks.approach import FURTHEST, NEAREST

_INSIDE = 0.1  # m inside the furthest social distance at which it stops, to allow for tracking error
_GAP, _SWERVE = 0.18, 0.8  # m and m/s; it drives nearer to people than `reactive`, so it must be readier to brake
_NO_DEADLINE = -1e3  # s that the target has stood; so far below zero that no deadline passes


class NonStopping(Reactive):
    """Makes for its goal, and steers only so as not to touch anyone. Its goal in `approach` is the last sighting."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self.costs = self.costs._replace(intrusion=0.0, standing=0.0)
        self.settings = self.settings._replace(stop=self.settings.stop._replace(gap=_GAP, swerve=_SWERVE))

    def decide(self, state: RobotState) -> tuple[complex, float]:
        distance = abs(state.goal - state.at)
        blocks_them = distance < NEAREST and not self.target.walking
        if self.briefing.has_target and distance < FURTHEST - _INSIDE and not blocks_them:
            return self.stand(state, state.goal)
        return super().decide(state)

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        forecast = Forecast.empty(np.ones(1), 0.0, moments)
        forecast.paths[:], forecast.walking[:] = state.goal, False
        return forecast, _NO_DEADLINE
