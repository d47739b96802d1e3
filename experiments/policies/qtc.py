"""The second paper's future work: move so as to follow the HMM's most probable path of QTC states."""

import cmath
from functools import lru_cache

import numpy as np

from passerby.core.cells import clear_line
from passerby.experiments.policies import inference
from passerby.experiments.policies.non_stopping import NonStopping
from passerby.experiments.policies.planning.costmap import DistanceField
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState, TrackedPerson
from passerby.qsr import EncounterClassifier, Frames, hmm
from passerby.qsr.qtc import QTC_C

_WITHIN = 4.0  # m; a walker further off is not yet an encounter
_HUMAN, _ROBOT = slice(0, None, 2), slice(1, None, 2)  # their symbols in a state
_VEERS = np.array([0, *(side * angle for angle in (0.15, 0.3, 0.5, 0.8, 1.2) for side in (1, -1))])
_FRESH = 0.5  # s; the QTC state of someone who has been unseen for longer is out of date
_WALL_GAP = 0.1  # m beside the robot that must be free too
_ROOM = 0.6  # m that must be free in the direction that it takes


class FollowsQtc(NonStopping):
    """With the nearest walker, it plays its part of the next state on the likeliest path to the encounter's end.

    Of the velocities that have those two symbols, it takes the one nearest to `non-stopping`'s. If there is
    none, or nothing was learned, it takes that one.
    """

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._model = briefing.memory.encounters

    def course(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        aim, share = super().course(field, state, within)
        walkers = [one for one in self.people.known if one.walking and state.now - one.seen < _FRESH]
        person = min(walkers, key=lambda one: abs(one.at - state.at), default=None)
        if not (self._model and person and share > 0 and abs(person.at - state.at) < _WITHIN):
            return aim, share
        wanted = _next_part(self._model, inference.qtc_states(self._model, person))
        if wanted == "00":
            return aim, 0.0
        return next((way for way, part in self._options(aim, person, state) if part == wanted), aim), share

    def _options(self, aim: complex, person: TrackedPerson, state: RobotState) -> list[tuple[complex, str]]:
        assert self._model
        smoothing, ways = self._model.smoothing_, cmath.rect(1, cmath.phase(aim)) * np.exp(1j * _VEERS)
        step, there = ways * self.limits.speed * (smoothing.step or smoothing.window), np.full(len(ways), person.at)
        states = QTC_C.relate(Frames(there, state.at + step, there, np.full(len(ways), state.at), smoothing.threshold))
        start = state.at - self.floor.origin
        return [
            (way, QTC_C.all_labels[code][_ROBOT])
            for way, code in zip(ways.tolist(), states, strict=True)
            if clear_line(self.floor.cells, start, start + way * _ROOM, self.limits.radius + _WALL_GAP)
        ]


@lru_cache(maxsize=4096)
def _next_part(model: EncounterClassifier, states: tuple[int, ...]) -> str | None:
    """The robot's symbols in the next state; or in this one, while the next waits for the human to change."""
    if not states:
        return None
    now = hmm.STATES[states[-1]]
    following = _ways_on(model, int(inference.encounter_probabilities(model, states).argmax()))[now][1]
    return (following if following != "end" and following[_HUMAN] == now[_HUMAN] else now)[_ROBOT]


@lru_cache(maxsize=16)
def _ways_on(model: EncounterClassifier, kind: int) -> dict[str, list[str]]:
    return hmm.ways_to_the_end(list(model.hmms_.values())[kind])
