"""The policy that acts on what the robot has learned."""

from functools import lru_cache

import numpy as np

from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.experiments.policies import inference
from passerby.experiments.policies.navigator import floor_of, situation_of
from passerby.experiments.policies.planning.costmap import Costmap
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.predicted import Predicted
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.tracks.passing import kinds_by_heading

# Both numbers were chosen by hand.
_TRAFFIC_COST = 0.6  # s of delay that a second in the busiest place around is worth, with nobody in view
_ANY_KIND = 0.1  # added to the HMMs' probabilities, which are overconfident


class Learned(Predicted):
    """Plans with the behaviour model's forecaster, and keeps away from places that were busy.

    In `corridor`, each path is also weighed by the HMMs' belief in the kind of encounter that it means.
    With nothing learned, it drives exactly as `reactive` does.
    """

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing, _forecaster(briefing))
        self._encounters = briefing.memory.encounters if briefing.task == "corridor" else None

    def build_costmap(self) -> Costmap:
        learned = self.briefing.memory.behaviours and situation_of(self.briefing) == "place"
        return _costmap_with_traffic(self.briefing) if learned else super().build_costmap()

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
    assert briefing.memory.behaviours
    floor = floor_of(briefing)
    traffic = inference.traffic(briefing.memory.behaviours, floor, briefing.corner)
    return Costmap(floor, briefing.robot.radius, _TRAFFIC_COST * traffic)
