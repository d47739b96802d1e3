"""Wrappers that add to the observation what the calculi and the learned models say of each tracked person."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from passerby.core.arrays import points
from passerby.core.errors import InputError, lookup
from passerby.experiments.policies import inference
from passerby.experiments.policies.planning.people import REJOIN
from passerby.experiments.policies.tracking import RobotState, TrackedPeople
from passerby.qsr import CALCULI, BehaviourModel, Calculus, EncounterClassifier, Frames
from passerby.qsr.behaviours.predictor import UNCLASSIFIED
from passerby.qsr.calculi.base import UNDEFINED
from passerby.scenarios.values import number
from passerby.sim.envs.batch import Observation

_MOST_NOVEL = 100.0  # novelty is clipped here, since a space needs bounds; above 1 is novel


class QualitativeStates(gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs):
    """Adds the qualitative relation of each row of `people` (as a) to the robot (as b), under each calculus's name.

    A relation is its position in the calculus's `labels`, and -1 in an empty row. Calculi of boxes use the boxes around
    the two discs.

    Args:
        env: The environment to wrap.
        calculi: Calculi of two objects, or their names. Default `qtc_c` and `qdc`.
        still: The speed below which there is no motion (m/s). Default 0.1.
    """

    def __init__(
        self,
        env: gymnasium.Env[Observation, Any],
        calculi: tuple[str | Calculus, ...] = ("qtc_c", "qdc"),
        still: float = 0.1,
    ) -> None:
        RecordConstructorArgs.__init__(self, calculi=calculi, still=still)
        super().__init__(env)
        self._calculi = [lookup("calculus", one, CALCULI) if isinstance(one, str) else one for one in calculi]
        if any(one.objects == 3 for one in self._calculi):
            raise InputError("a calculus of three objects cannot relate a person to the robot alone")
        scenario = env.get_wrapper_attr("scenario")
        self._sizes = (2 + 2j) * scenario.walking.radius, (2 + 2j) * scenario.robot.radius
        self._still, rows = number("still", still, 0.0), _rows(env)
        added = {one.name: spaces.Box(UNDEFINED, len(one.labels) - 1, (rows,), np.int32) for one in self._calculi}
        self.observation_space = _with(env, added)

    def observation(self, observation: Observation) -> Observation:
        """Add the relations to an observation.

        Args:
            observation: The observation of the wrapped environment.

        Returns:
            The observation with the relations added.
        """
        state, people, moment = RobotState.of(observation), observation["people"].astype(float), 0.01
        human, robot = points(people[:, :2]) * state.forward, np.zeros(len(people), complex)  # the robot is the origin
        walked, driven = points(people[:, 2:4]) * state.forward * moment, state.velocity * moment
        frames, tracked = (
            Frames(human, robot, human - walked, robot - driven, self._still * moment, *self._sizes),
            people[:, 4] > 0,
        )
        return observation | {
            one.name: np.where(tracked, one.codes(frames), UNDEFINED).astype(np.int32) for one in self._calculi
        }


class Predictions(gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs):
    """Adds the models' predictions for each row of `people`. A person is followed across broken tracks.

    Args:
        env: The environment to wrap.
        behaviours: Adds `behaviour` (-1 while the track is too short), `novelty`, and `destination`, which is the
            probability of each of the model's `landmarks_`. Default none.
        encounters: Adds `encounter`, the probability of each of the classifier's `classes_`. Default none.

    Raises:
        InputError: Neither model was given.
    """

    def __init__(
        self,
        env: gymnasium.Env[Observation, Any],
        behaviours: BehaviourModel | None = None,
        encounters: EncounterClassifier | None = None,
    ) -> None:
        RecordConstructorArgs.__init__(self, behaviours=behaviours, encounters=encounters, _disable_deepcopy=True)
        super().__init__(env)
        if behaviours is None and encounters is None:
            raise InputError("Predictions needs a behaviour model, an encounter classifier or both")
        self._behaviours, self._encounters, rows = behaviours, encounters, _rows(env)
        self._added: dict[str, spaces.Box] = {}
        if behaviours:
            self._added["behaviour"] = spaces.Box(UNCLASSIFIED, behaviours.n_behaviours_, (rows,), np.int32)
            self._added["novelty"] = spaces.Box(-_MOST_NOVEL, _MOST_NOVEL, (rows,))
            self._added["destination"] = spaces.Box(0, 1, (rows, len(behaviours.landmarks_)))
        if encounters:
            self._added["encounter"] = spaces.Box(0, 1, (rows, len(encounters.classes_)))
        self.observation_space = _with(env, self._added)

    def observation(self, observation: Observation) -> Observation:
        """Add the predictions to an observation.

        Args:
            observation: The observation of the wrapped environment.

        Returns:
            The observation with the predictions added.
        """
        state = RobotState.of(observation)
        if state.now == 0:
            self._people, self._live = (
                TrackedPeople(track_timeout=REJOIN, inertia=0.0),
                self._behaviours and self._behaviours.live(),
            )
        self._people.update(observation, state)
        added = {name: np.zeros(space.shape, space.dtype) for name, space in self._added.items()}
        added.get("behaviour", np.zeros(0))[:] = UNCLASSIFIED
        for person in (one for one in self._people.known if one.seen == state.now):
            row = observation["tracks"].tolist().index(person.track)
            if self._live and (
                verdict := self._live.update(person.number, [state.now], [(person.at.real, person.at.imag)])
            ):
                added["behaviour"][row], added["destination"][row] = (
                    verdict.behaviour,
                    np.nan_to_num(verdict.probabilities),
                )
                added["novelty"][row] = np.clip(verdict.novelty, -_MOST_NOVEL, _MOST_NOVEL)
            if self._encounters:
                added["encounter"][row] = self._encounters.predict_proba(
                    inference.encounter_so_far(person), ongoing=True
                )
        return observation | added


def _rows(env: Any) -> int:
    return int(env.observation_space["tracks"].shape[0])


def _with(env: Any, added: Mapping[str, spaces.Space[Any]]) -> spaces.Dict:
    return spaces.Dict({**env.observation_space, **added})
