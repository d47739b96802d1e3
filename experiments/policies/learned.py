"""The policies that act on the behaviour model and the HMMs."""

import cmath
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from passerby.core.arrays import Floats, points
from passerby.core.cells import locate
from passerby.experiments.policies import beliefs
from passerby.experiments.policies.people import Pose, TrackedPerson
from passerby.experiments.policies.planning.costmap import Costmap
from passerby.experiments.policies.planning.forecasts import MotionHypotheses
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.reactive import Reactive, chart_for
from passerby.tracks import InputError
from passerby.tracks.passing import kinds_by_heading

_LOOK_AGAIN = 0.3  # s
_ANY_KIND = 0.1  # added to the HMMs' chances, which are overconfident


class _Belief(NamedTuple):
    when: float
    evidence: Floats  # for each landmark, a log-likelihood
    guesses: MotionHypotheses


class Trust(NamedTuple):
    """How the models' answers become a forecast."""

    ways: int  # destinations that are followed up
    inertia: float  # s in which a person turns onto the way to one
    blur: float  # m/s; see `Forecast`
    sharpness: float  # the power to which the model's chances are raised
    floor: float  # and what is added to each
    heeding: float  # the concentration of a walker's heading about the way to their goal
    memory: float  # the share of that evidence which is kept from one look to the next
    straight: float  # the chance that is left for `reactive`'s guesses
    wariness: float  # the factor on all the chances
    crowding: float  # s of delay that a second in the busiest place around is worth, with nobody in view


# Searched on floor plans 1000 to 1019, with the planner's settings fixed.
TRUSTS = {
    "approach": Trust(17, 0.62, 0.04, 0.45, 0.07, 2.3, 0.58, 0.4, wariness=1.0, crowding=0.0),
    "avoid": Trust(13, 0.54, 0.11, 0.63, 0.03, 1.6, 0.47, 0.18, wariness=2.5, crowding=1.2),
    "corridor": Trust(16, 0.58, 0.1, 0.52, 0.01, 4.3, 0.58, 0.26, wariness=0.63, crowding=1.6),
}


class Learned(Reactive):
    """Expects people to walk to the destinations that the behaviour model gives, along the map's ways.

    In `corridor`, each destination is also weighed by the HMMs' belief in the kind of encounter that it means.
    """

    trusts: ClassVar[dict[str, Trust]] = TRUSTS

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._trust, self._behaviours = self.trusts[briefing.task], briefing.memory.behaviours
        self._encounters = briefing.memory.encounters if briefing.task == "corridor" else None
        self._landmarks = briefing.site.goals["at"][: len(briefing.world.landmarks)].copy()
        names = briefing.world.landmarks["name"].tolist()
        if self._behaviours and self._behaviours.landmarks_["name"].tolist() != names:
            raise InputError("the behaviour model's landmarks are not the scenario's; learn from data that has those")
        self._believed: dict[TrackedPerson, _Belief] = {}

    def charted(self) -> Costmap:
        crowding = self.trusts[self.briefing.task].crowding
        return _chart(self.briefing, crowding) if crowding and self.briefing.memory.behaviours else super().charted()

    def guess(self, person: TrackedPerson, pose: Pose) -> MotionHypotheses:
        if not (person.walking and len(self._landmarks)):
            return super().guess(person, pose)
        if person not in self._believed or self._believed[person].when < person.seen - _LOOK_AGAIN:
            self._believed[person] = self._believe(person, pose)
        return self._believed[person].guesses

    def _believe(self, person: TrackedPerson, pose: Pose) -> _Belief:
        """The model's answer is the prior, and walking along the way to a place is evidence for it."""
        trust, site, earlier = self._trust, self.briefing.site, self._believed.get(person)
        ways = points(site.ways[: len(self._landmarks), *locate(site, person.at)].astype(float))
        evidence = trust.heeding * (np.cos(np.angle(ways) - cmath.phase(person.velocity)) - 1)
        evidence += earlier.evidence * trust.memory if earlier else 0.0
        prior = beliefs.destinations(self._behaviours, self._landmarks, person, self.briefing.corner)
        chances = (prior**trust.sharpness + trust.floor) * np.exp(evidence - evidence.max())
        if model := self._encounters:
            kinds = dict(zip(model.classes_, beliefs.kinds(model, beliefs.qtc_states(model, person)), strict=True))
            chances *= [kinds.get(kind, 0.0) + _ANY_KIND for kind in kinds_by_heading(ways, pose.goal - pose.at)]
        return _Belief(person.seen, evidence, self._towards(chances, super().guess(person, pose)))

    def _towards(self, chances: Floats, straight: MotionHypotheses) -> MotionHypotheses:
        trust = self._trust
        goals = np.argsort(-chances)[: trust.ways]
        kept = chances[goals]
        kept = np.append(kept * (1 - trust.straight) / kept.sum(), straight.chances * trust.straight) * trust.wariness
        likely = kept > 0.01
        return MotionHypotheses(
            turns=np.append(np.ones(len(goals), np.complex128), straight.turns)[likely],
            goals=np.append(goals, straight.goals)[likely],
            halts=np.append(np.full(len(goals), np.inf), straight.halts)[likely],
            chances=kept[likely],
            blur=trust.blur,
            inertia=trust.inertia,
        )


class Curious(Learned):
    """The first paper's deployed robot: it watches the person, and sets out only once their track is novel."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._live, self._novel = self._behaviours and self._behaviours.live(), False

    def decide(self, pose: Pose) -> tuple[complex, float]:
        target = self.target
        if self._live and not self._novel and target.seen == pose.now:
            at = target.at + self.briefing.corner
            verdict = self._live.update(0, [pose.now], [(at.real, at.imag)])
            self._novel = verdict is not None and verdict.novelty > 1
        return super().decide(pose) if self._novel else (target.at - pose.at, 0.0)


@lru_cache(maxsize=8)
def _chart(briefing: Briefing, crowding: float) -> Costmap:
    assert briefing.memory.behaviours
    return chart_for(briefing, crowding * beliefs.traffic(briefing.memory.behaviours, briefing.site, briefing.corner))
