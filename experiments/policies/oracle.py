"""The policy that knows the future, as an upper bound for the others."""

import math

import numpy as np

from passerby.core.arrays import Ints
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.sim.envs.counterfactual import ELSEWHERE, Counterfactual
from passerby.sim.state import ROBOT

_REFRESH = 2  # moments for which the oracle keeps a forecast, since each one runs the simulator


class Oracle(Reactive):
    """Knows what everyone, seen or not, would do if the robot were not there. No real robot could."""

    def __init__(self, briefing: Briefing, counterfactual: Counterfactual) -> None:
        super().__init__(briefing)
        self._counterfactual, self._forecast_at, self._walked = counterfactual, -math.inf, 0.0
        self._forecast = Forecast.empty(np.zeros(0), 0.0, 0)

    def forecast(self, slots: Ints, state: RobotState, moments: int) -> Forecast:
        """Of everyone, whichever slots are asked for. Once it is stuck, what they would do without it is no guide."""
        return super().forecast(slots, state, moments) if self.stuck else self._foresee(state, moments)

    def _foresee(self, state: RobotState, moments: int) -> Forecast:
        late = (state.now - self._forecast_at) / self.limits.step
        if late > _REFRESH - 0.01 or self._forecast.paths.shape[1] < 2 * (moments + _REFRESH):
            paths, walking = self._counterfactual.paths(2 * (moments + _REFRESH), self.limits.step / 2)
            self._forecast = Forecast(paths, walking, np.ones(len(paths)), np.zeros(len(paths)))
            self._forecast_at, late = state.now, 0.0
        paths, walking, probabilities, error_rates = self._forecast
        columns = slice(round(2 * late), round(2 * late) + 2 * moments, 2)
        return Forecast(paths[:, columns].copy(), walking[:, columns].copy(), probabilities, error_rates)

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        row = self._counterfactual.target - (ROBOT + 1)
        paths, walking, probabilities, error_rates = self._foresee(state, moments)
        forecast = Forecast(paths[[row]], walking[[row]], probabilities[:1], error_rates[:1])
        gone = forecast.paths == ELSEWHERE  # someone who leaves cannot be met, so they walk on the spot at the exit
        forecast.paths[gone], forecast.walking[gone] = [self.target.at, *forecast.paths[~gone][-1:]][-1], True
        self._walked = state.now if forecast.walking[0, 0] else self._walked
        return forecast, state.now - self._walked

    def sight_target(self, state: RobotState) -> TrackedPerson:
        now, soon = self.forecast_target(state, 2)[0].paths[0, :2]
        return self.target._replace(at=complex(now), velocity=complex(soon - now) / self.limits.step, seen=state.now)
