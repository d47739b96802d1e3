"""The policy that acts on what the robot has learned."""

from functools import lru_cache

import numpy as np

from passerby.core.cells import locate
from passerby.core.geometry import clamp
from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.experiments.policies import inference
from passerby.experiments.policies.navigator import Navigator, floor_of, situation_of
from passerby.experiments.policies.planning.costmap import Costmap, DistanceField, measure_way
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.people import TARGET
from passerby.experiments.policies.planning.rollouts import CostWeights
from passerby.experiments.policies.planning.traffic_cost import ExpectedTraffic
from passerby.experiments.policies.predicted import Predicted
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.tracks.passing import kinds_by_heading

# The next numbers were chosen on hours 10 to 13 of ATC, and on generated buildings with seeds from 1000.
# A traffic cost is the seconds of delay that a second costs where people usually walk.
_INTRUSION = 120.0  # s of delay that an expected person-second costs, which gives the traffic cost
_LEAST, _MOST = 0.9, 8.0  # its limits, so that the robot makes way in a quiet building, and gets through a busy one
_DEAREST = 32.0  # s for a second anywhere; more would drive the robot into the walls
_DETOUR = 1.6  # the greatest length of one trip, as a multiple of the shortest; most trips need much less
_SHARES = (1.0, 0.4, 0.15)  # of the traffic cost; it takes the first with which the way is not too long
_MOST_CARE = 2.5  # in a place that is known to be busy, intruding on a walker costs up to so many times as much
_SURPRISE = 60.0  # s of delay that it costs to meet someone at a corner at full speed
_SLOWEST = 0.5  # share of the top speed, at the busiest corners
_TRUST = 0.2  # the weight of the forecaster for the person to approach; more met fewer people
_ANY_KIND = 0.1  # added to the HMMs' probabilities, which are overconfident; chosen by hand


class Learned(Predicted):
    """Plans with the behaviour model's forecaster, and keeps away from where the traffic model expects people.

    It chooses each way by the traffic at that time of the week, and slows down where people often step into view.
    In `corridor`, each path is also weighed by the HMMs' belief in the kind of encounter that it means.
    With nothing learned, it drives exactly as `reactive` does.
    """

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing, _forecaster(briefing))
        self._encounters = briefing.memory.encounters if briefing.task == "corridor" else None
        self._traffic = _traffic(briefing)
        self._traffic_cost, self._mean_second = 0.0, 1.0  # of this trip; what a second of its way costs, on average
        self._greatest = _LEAST
        if self._traffic and briefing.task != "corridor":  # there it must meet someone, whatever way it takes
            self._greatest = clamp(_INTRUSION * self._traffic.usual, _LEAST, _MOST)
        self._time: float | None = None

    def choose_costmap(self, start: complex, goal: complex) -> Costmap:
        """That with the greatest cost of traffic at this time, whose way is not too long."""
        if self._traffic is None:
            return self.plain_costmap
        self._time = self.briefing.clock()
        shortest, _ = measure_way(self.floor, self.plain_costmap.to(goal), start)
        relative = self._traffic.relative(self._time)
        for traffic_cost in (share * self._greatest for share in _SHARES):
            costmap = self.plain_costmap.plus(np.minimum(traffic_cost * relative, _DEAREST))
            metres, cost = measure_way(self.floor, costmap.to(goal), start)
            if 0 < metres <= _DETOUR * shortest:
                self._traffic_cost, self._mean_second = traffic_cost, cost / metres
                return costmap
        self._traffic_cost, self._mean_second = 0.0, 1.0
        return self.plain_costmap

    def costs_at(self, state: RobotState) -> CostWeights:
        """A second among traffic costs more than one second. So the people in view must count for as much more."""
        costs = super().costs_at(state)
        if self.overdue or not self._traffic_cost:
            return costs
        care = min(self._greatest / _LEAST, _MOST_CARE)
        here = max(self._mean_second, 1 + self.costmap.cost[locate(self.floor, state.at)])
        return costs._replace(
            intrusion=costs.intrusion * care * self._mean_second,
            standing=costs.standing * (1 + self._traffic_cost),
            change=costs.change * self._mean_second,
            near_miss=costs.near_miss * here,
            collision=costs.collision * here,
        )

    def course(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        aim, share = super().course(field, state, within)
        if self._traffic is None:
            return aim, share
        # The harm grows with the square of the speed. This speed has the least delay and harm for each metre.
        hazard = _SURPRISE * self._traffic.appearances(state.at, self._time)
        return aim, min(share, max(max(hazard, 1.0) ** -0.5, _SLOWEST))

    def forecast_target(self, state: RobotState, moments: int) -> tuple[Forecast, float]:
        """Partial tracks seldom show where a walk ends, so `reactive`'s guesses of a halt keep most of the weight."""
        learned, stood = super().forecast_target(state, moments)
        if self.briefing.memory.behaviours is None:
            return learned, stood
        straight_on = Navigator.forecast(self, np.array([TARGET]), state, moments)
        shares = np.append(_TRUST * learned.probabilities, (1 - _TRUST) * straight_on.probabilities)
        return Forecast.joined([learned, straight_on])._replace(probabilities=shares), stood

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
def _traffic(briefing: Briefing) -> ExpectedTraffic | None:
    model = briefing.memory.traffic if situation_of(briefing) == "place" else None
    return ExpectedTraffic(model, floor_of(briefing), briefing.corner) if model else None
