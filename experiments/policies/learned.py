"""The policies that act on the behaviour model and the HMMs."""

import cmath
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, points
from passerby.core.cells import locate
from passerby.experiments.policies import inference
from passerby.experiments.policies.navigator import Situation, floor_of, situation_of
from passerby.experiments.policies.planning.costmap import Costmap, ways_to_landmarks
from passerby.experiments.policies.planning.forecasts import Forecast, MotionHypotheses, forecast_of
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive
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


# benchmarks/tuning/policies.py can search for these again. They were found on floor plans 1000 to 1019, but
# `risk_scale`, `traffic_cost` and the settings for an ideal robot were chosen by hand.
FORECAST_SETTINGS: dict[Situation, ForecastSettings] = {
    "place": (
        _PLACE := ForecastSettings(13, 0.54, 0.11, 0.63, 0.03, 1.6, 0.47, 0.18, risk_scale=1.5, traffic_cost=0.6)
    ),
    "person": ForecastSettings(17, 0.62, 0.04, 0.45, 0.07, 2.3, 0.58, 0.4, risk_scale=1.0, traffic_cost=0.0),
    "ideal": _PLACE._replace(straight=0.9, risk_scale=1.0, traffic_cost=0.0),
}


class Learned(Reactive):
    """Expects people to walk to the destinations that the behaviour model gives, along the map's ways.

    In `corridor`, each destination is also weighed by the HMMs' belief in the kind of encounter that it means.
    """

    forecast_settings: ClassVar[dict[Situation, ForecastSettings]] = FORECAST_SETTINGS

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._settings, self._behaviours = self.forecast_settings[situation_of(briefing)], briefing.memory.behaviours
        self._encounters = briefing.memory.encounters if briefing.task == "corridor" else None
        self._landmarks = self.floor.landmarks
        self.ways = _shared_ways(briefing)
        names = briefing.world.landmarks["name"].tolist()
        if self._behaviours and self._behaviours.landmarks_["name"].tolist() != names:
            raise InputError("the behaviour model's landmarks are not the scenario's; learn from data that has those")
        self._posteriors: dict[int, _Posterior] = {}

    def build_costmap(self) -> Costmap:
        traffic_cost = self.forecast_settings[situation_of(self.briefing)].traffic_cost
        return (
            _shared_costmap(self.briefing, traffic_cost)
            if traffic_cost and self.briefing.memory.behaviours
            else super().build_costmap()
        )

    def forecast(self, slots: Ints, state: RobotState, moments: int) -> Forecast:
        if not (len(slots) and len(self._landmarks)):
            return super().forecast(slots, state, moments)
        parts, people, step = [], self.people.records, self.limits.step
        for n, slot in enumerate(slots.tolist()):
            hypotheses = self._hypotheses(self.people[slot], state)
            parts.append(
                forecast_of(self.floor, self.ways, hypotheses, people, slots[n : n + 1], state.now, step, moments)
            )
        return Forecast.joined(parts)

    def _hypotheses(self, person: TrackedPerson, state: RobotState) -> MotionHypotheses:
        if not person.walking:
            return self.straight_on
        if person.number not in self._posteriors or self._posteriors[person.number].when < person.seen - _REFRESH:
            self._posteriors[person.number] = self._update_posterior(person, state)
        return self._posteriors[person.number].hypotheses

    def _update_posterior(self, person: TrackedPerson, state: RobotState) -> _Posterior:
        """The model's answer is the prior, and walking along the way to a place is evidence for it."""
        settings, earlier = self._settings, self._posteriors.get(person.number)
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
        return _Posterior(person.seen, evidence, self._towards(probabilities, self.straight_on))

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
    floor = floor_of(briefing)
    traffic = inference.traffic(briefing.memory.behaviours, floor, briefing.corner)
    return Costmap(floor, briefing.robot.radius, traffic_cost * traffic)
