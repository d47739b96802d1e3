"""The policy that acts on what the robot has learned."""

from functools import lru_cache

import numpy as np

from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.experiments.policies import inference
from passerby.experiments.policies.navigator import Navigator, floor_of, situation_of
from passerby.experiments.policies.planning.costmap import Costmap
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.people import TARGET
from passerby.experiments.policies.planning.traffic_cost import relative_traffic
from passerby.experiments.policies.predicted import Predicted
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.tracks.passing import kinds_by_heading

# In seconds of delay, for a second among the usual traffic. It was chosen by hand, on hour 11 of ATC and on generated
# buildings with seeds from 1000. At 4, the cost nears that of squeezing along a wall, and the robot gets stuck.
_TRAFFIC_COST = 1.0
_ANY_KIND = 0.1  # added to the HMMs' probabilities, which are overconfident; chosen by hand


class Learned(Predicted):
    """Plans with the behaviour model's forecaster, and keeps away from where the traffic model expects people.

    In `corridor`, each path is also weighed by the HMMs' belief in the kind of encounter that it means.
    With nothing learned, it drives exactly as `reactive` does.
    """

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing, _forecaster(briefing))
        self._encounters = briefing.memory.encounters if briefing.task == "corridor" else None

    def build_costmap(self) -> Costmap:
        learned = situation_of(self.briefing) == "place" and self.briefing.memory.traffic
        return _costmap_with_traffic(self.briefing) if learned else super().build_costmap()

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        """Partial tracks seldom show where a walk ends, so `reactive`'s guesses of a halt keep half the weight."""
        learned, stood = super().forecast_target(state, moments)
        if self.briefing.memory.behaviours is None:
            return learned, stood
        both = Forecast.joined([learned, Navigator.forecast(self, np.array([TARGET]), state, moments)])
        return both._replace(probabilities=both.probabilities / 2), stood

    def forecast_walkers(self, walkers: list[TrackedPerson], state: RobotState, moments: int) -> Forecast:
        forecast = super().forecast_walkers(walkers, state, moments)
        if not (model := self._encounters):
            return forecast
        ways = (forecast.paths[:, -1] - forecast.paths[:, 0]).reshape(len(walkers), -1)
        weights = forecast.probabilities.reshape(ways.shape).copy()
        for person, own, kinds in zip(walkers, weights, kinds_by_heading(ways, state.goal - state.at), strict=True):
            chances = inference.encounter_probabilities(model, inference.qtc_states(model, person))
            own *= (kinds[:, None] == np.asarray(model.classes_)) @ chances + _ANY_KIND
        return forecast._replace(probabilities=(weights / weights.sum(axis=1, keepdims=True)).ravel())


@lru_cache(maxsize=4)
def _forecaster(briefing: Briefing) -> Forecaster | None:
    model = briefing.memory.behaviours
    return model.forecaster_.with_map(briefing.world) if model else None


@lru_cache(maxsize=4)
def _costmap_with_traffic(briefing: Briefing) -> Costmap:
    assert briefing.memory.traffic
    floor = floor_of(briefing)
    traffic = relative_traffic(briefing.memory.traffic, floor, briefing.corner)
    return Costmap(floor, briefing.robot.radius, _TRAFFIC_COST * traffic)
