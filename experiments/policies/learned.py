"""The policies that act on the behaviour model and the HMMs."""

import cmath
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, points
from passerby.core.cells import locate
from passerby.experiments.policies import inference
from passerby.experiments.policies.planning.costmap import Costmap, ways_to_landmarks
from passerby.experiments.policies.planning.forecasts import MotionHypotheses
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive, costmap_for, floor_of
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.tracks import InputError
from passerby.tracks.passing import kinds_by_heading

_REFRESH = 0.3  # s between updates of a person's destinations, which are slow to compute
_UNLIKELY = 0.01  # hypotheses with a lower probability are dropped, to save time
_ANY_KIND = 0.1  # added to the HMMs' probabilities, which are overconfident


class _Posterior(NamedTuple):
    when: float
    evidence: Floats  # for each landmark, a log-likelihood
    hypotheses: MotionHypotheses


class ForecastSettings(NamedTuple):
    """How the models' answers become a forecast."""

    destinations: int  # destinations that are followed up
    inertia: float  # s in which a person turns onto the way to one
    blur: float  # m/s; see `Forecast`
    prior_power: float  # the power to which the model's probabilities are raised
    prior_floor: float  # and what is added to each
    heading_concentration: float  # the concentration of a walker's heading about the way to their goal
    evidence_decay: float  # the share of that evidence which is kept from one look to the next
    straight: float  # the chance that is left for `reactive`'s hypotheses
    risk_scale: float  # the factor on all the probabilities
    traffic_cost: float  # s of delay that a second in the busiest place around is worth, with nobody in view
    uses_encounters: bool = False  # whether the HMMs' class of the encounter also weighs the destinations


# benchmarks/tuning/policies.py can search for these again. They were found
# on floor plans 1000 to 1019, with the planner's settings fixed.
FORECAST_SETTINGS = {
    "approach": ForecastSettings(17, 0.62, 0.04, 0.45, 0.07, 2.3, 0.58, 0.4, risk_scale=1.0, traffic_cost=0.0),
    "avoid": ForecastSettings(13, 0.54, 0.11, 0.63, 0.03, 1.6, 0.47, 0.18, risk_scale=2.5, traffic_cost=1.2),
    "corridor": ForecastSettings(
        16, 0.58, 0.1, 0.52, 0.01, 4.3, 0.58, 0.26, risk_scale=0.63, traffic_cost=1.6, uses_encounters=True
    ),
}
FORECAST_SETTINGS["navigate"] = FORECAST_SETTINGS["avoid"]


class Learned(Reactive):
    """Expects people to walk to the destinations that the behaviour model gives, along the map's ways.

    In `corridor`, each destination is also weighed by the HMMs' belief in the kind of encounter that it means.
    """

    forecast_settings: ClassVar[dict[str, ForecastSettings]] = FORECAST_SETTINGS

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._settings, self._behaviours = self.forecast_settings[briefing.task], briefing.memory.behaviours
        self._encounters = briefing.memory.encounters if self._settings.uses_encounters else None
        self._landmarks = self.floor.landmarks
        self.ways = _shared_ways(briefing)
        names = briefing.world.landmarks["name"].tolist()
        if self._behaviours and self._behaviours.landmarks_["name"].tolist() != names:
            raise InputError("the behaviour model's landmarks are not the scenario's; learn from data that has those")
        self._posteriors: dict[TrackedPerson, _Posterior] = {}

    def build_costmap(self) -> Costmap:
        traffic_cost = self.forecast_settings[self.briefing.task].traffic_cost
        return (
            _shared_costmap(self.briefing, traffic_cost)
            if traffic_cost and self.briefing.memory.behaviours
            else super().build_costmap()
        )

    def hypotheses(self, person: TrackedPerson, state: RobotState) -> MotionHypotheses:
        if not (person.walking and len(self._landmarks)):
            return super().hypotheses(person, state)
        if person not in self._posteriors or self._posteriors[person].when < person.seen - _REFRESH:
            self._posteriors[person] = self._update_posterior(person, state)
        return self._posteriors[person].hypotheses

    def _update_posterior(self, person: TrackedPerson, state: RobotState) -> _Posterior:
        """The model's answer is the prior, and walking along the way to a place is evidence for it."""
        settings, earlier = self._settings, self._posteriors.get(person)
        ways = points(self.ways[:, *locate(self.floor, person.at)].astype(float))
        evidence = settings.heading_concentration * (np.cos(np.angle(ways) - cmath.phase(person.velocity)) - 1)
        evidence += earlier.evidence * settings.evidence_decay if earlier else 0.0
        prior = inference.destinations(self._behaviours, self._landmarks, person, self.briefing.corner)
        probabilities = (prior**settings.prior_power + settings.prior_floor) * np.exp(evidence - evidence.max())
        if model := self._encounters:
            kinds = dict(
                zip(
                    model.classes_,
                    inference.encounter_probabilities(model, inference.qtc_states(model, person)),
                    strict=True,
                )
            )
            probabilities *= [
                kinds.get(kind, 0.0) + _ANY_KIND for kind in kinds_by_heading(ways, state.goal - state.at)
            ]
        return _Posterior(person.seen, evidence, self._towards(probabilities, super().hypotheses(person, state)))

    def _towards(self, probabilities: Floats, straight: MotionHypotheses) -> MotionHypotheses:
        settings = self._settings
        goals = np.argsort(-probabilities)[: settings.destinations]
        kept = probabilities[goals]
        kept = (
            np.append(kept * (1 - settings.straight) / kept.sum(), straight.probabilities * settings.straight)
            * settings.risk_scale
        )
        likely = kept > _UNLIKELY
        return MotionHypotheses(
            turns=np.append(np.ones(len(goals), np.complex128), straight.turns)[likely],
            goals=np.append(goals, straight.goals)[likely],
            halts=np.append(np.full(len(goals), np.inf), straight.halts)[likely],
            probabilities=kept[likely],
            blur=settings.blur,
            inertia=settings.inertia,
        )


@lru_cache(maxsize=4)
def _shared_ways(briefing: Briefing) -> NDArray[np.int8]:
    return ways_to_landmarks(floor_of(briefing), briefing.person_radius)


@lru_cache(maxsize=4)
def _shared_costmap(briefing: Briefing, traffic_cost: float) -> Costmap:
    assert briefing.memory.behaviours
    return costmap_for(
        briefing, traffic_cost * inference.traffic(briefing.memory.behaviours, floor_of(briefing), briefing.corner)
    )
