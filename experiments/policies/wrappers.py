"""Wrappers that add to the observation what the calculi and the learned models say of each tracked person."""

from collections.abc import Mapping
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorObservationWrapper
from gymnasium.vector.utils import batch_space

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
_MOMENT = 0.01  # s between the two frames that a calculus of motion compares


class _Keys(Protocol):
    """What a wrapper adds. It is given the observation of a batch of environments, and answers with a row for each."""

    spaces: dict[str, spaces.Box]

    def __call__(self, batch: Observation) -> Observation: ...


class _AddingWrapper(gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs):
    """Adds keys to a single environment, as a batch of one. Given a vector environment, it makes a vector wrapper."""

    _keys_class: Any

    def __new__(cls, env: Any = None, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(env, VectorEnv):
            return _AddingVectorWrapper(env, cls._keys_class(env, *arguments, **keywords))
        return super().__new__(cls)

    def __init__(self, env: Any, **settings: Any) -> None:
        RecordConstructorArgs.__init__(self, **settings, _disable_deepcopy=True)
        super().__init__(env)
        self._keys: _Keys = self._keys_class(env, **settings)
        self.observation_space = _with(env.observation_space, self._keys.spaces)

    def observation(self, observation: Observation) -> Observation:
        """Add the wrapper's keys to an observation.

        Args:
            observation: The observation of the wrapped environment.

        Returns:
            The observation with those keys added.
        """
        added = self._keys({key: value[None] for key, value in observation.items()})
        return observation | {key: rows[0] for key, rows in added.items()}


class _AddingVectorWrapper(VectorObservationWrapper):
    def __init__(self, envs: Any, keys: _Keys) -> None:
        super().__init__(envs)
        self._keys, self.single_observation_space = keys, _with(envs.single_observation_space, keys.spaces)
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)

    def observations(self, observations: Any) -> Any:
        return observations | self._keys(observations)


class _Relations:
    def __init__(self, env: Any, calculi: tuple[str | Calculus, ...] = ("qtc_c", "qdc"), still: float = 0.1) -> None:
        self._calculi = [lookup("calculus", one, CALCULI) if isinstance(one, str) else one for one in calculi]
        if any(one.objects == 3 for one in self._calculi):
            raise InputError("a calculus of three objects cannot relate a person to the robot alone")
        scenario = _scenario(env)
        self._sizes = (2 + 2j) * scenario.walking.radius, (2 + 2j) * scenario.robot.radius
        self._still, rows = number("still", still, 0.0), _rows(env)
        self.spaces = {one.name: spaces.Box(UNDEFINED, len(one.labels) - 1, (rows,), np.int32) for one in self._calculi}

    def __call__(self, batch: Observation) -> Observation:
        people, forward = batch["people"].astype(float), np.exp(1j * batch["robot"][:, 2:3].astype(float))
        own = points(batch["velocity"])[:, None] if "velocity" in batch else batch["robot"][:, 3:4]
        human, walked = points(people[..., :2]) * forward, points(people[..., 2:4]) * forward * _MOMENT
        robot, driven = np.zeros_like(human), own * forward * _MOMENT  # the robot is the origin
        places = (one.ravel() for one in (human, robot, human - walked, robot - driven))
        frames, tracked = Frames(*places, self._still * _MOMENT, *self._sizes), people[..., 4] > 0  # type: ignore[call-arg]
        return {
            one.name: np.where(tracked, one.codes(frames).reshape(tracked.shape), UNDEFINED).astype(np.int32)
            for one in self._calculi
        }


class QualitativeStates(_AddingWrapper):
    """Adds the qualitative relation of each row of `people` (as a) to the robot (as b), under each calculus's name.

    A relation is its position in the calculus's `labels`, and -1 in an empty row. Calculi of boxes use the boxes around
    the two discs.

    Args:
        env: The environment to wrap. Around a vector environment, the result is a vector environment.
        calculi: Calculi of two objects, or their names. Default `qtc_c` and `qdc`.
        still: The speed below which there is no motion (m/s). Default 0.1.
    """

    _keys_class = _Relations

    def __init__(self, env: Any, calculi: tuple[str | Calculus, ...] = ("qtc_c", "qdc"), still: float = 0.1) -> None:
        super().__init__(env, calculi=calculi, still=still)


class _Beliefs:
    """The predictions in one episode."""

    def __init__(self, behaviours: BehaviourModel | None, encounters: EncounterClassifier | None) -> None:
        self._people = TrackedPeople(track_timeout=REJOIN, inertia=0.0)
        self._live, self._encounters = behaviours and behaviours.live(), encounters
        self.now = 0.0

    def update(self, observation: Observation, added: Observation) -> None:
        """Take in an observation, and fill in the rows of `added`."""
        state = RobotState.of(observation)
        self.now = state.now
        self._people.update(observation, state)
        for name, rows in added.items():
            rows[...] = UNCLASSIFIED if name == "behaviour" else 0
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


class _Predicted:
    def __init__(
        self, env: Any, behaviours: BehaviourModel | None = None, encounters: EncounterClassifier | None = None
    ) -> None:
        if behaviours is None and encounters is None:
            raise InputError("Predictions needs a behaviour model, an encounter classifier or both")
        self._models, rows = (behaviours, encounters), _rows(env)
        self.spaces: dict[str, spaces.Box] = {}
        if behaviours:
            self.spaces["behaviour"] = spaces.Box(UNCLASSIFIED, behaviours.n_behaviours_, (rows,), np.int32)
            self.spaces["novelty"] = spaces.Box(-_MOST_NOVEL, _MOST_NOVEL, (rows,))
            self.spaces["destination"] = spaces.Box(0, 1, (rows, len(behaviours.landmarks_)))
        if encounters:
            self.spaces["encounter"] = spaces.Box(0, 1, (rows, len(encounters.classes_)))
        count = env.num_envs if isinstance(env, VectorEnv) else 1
        self._added = {name: np.zeros((count, *space.shape), space.dtype) for name, space in self.spaces.items()}
        self._episodes: dict[int, _Beliefs] = {}

    def __call__(self, batch: Observation) -> Observation:
        for n, now in enumerate(batch["robot"][:, 5].tolist()):
            if now == 0 or n not in self._episodes:
                self._episodes[n] = _Beliefs(*self._models)
            elif now == self._episodes[n].now:  # only others have been reset, so this is no new sighting
                continue
            self._episodes[n].update(*({key: rows[n] for key, rows in one.items()} for one in (batch, self._added)))
        return {name: rows.copy() for name, rows in self._added.items()}


class Predictions(_AddingWrapper):
    """Adds the models' predictions for each row of `people`. A person is followed across broken tracks.

    Args:
        env: The environment to wrap. Around a vector environment, the result is a vector environment.
        behaviours: Adds `behaviour` (-1 while the track is too short), `novelty`, and `destination`, which is the
            probability of each of the model's `landmarks_`. Default none.
        encounters: Adds `encounter`, the probability of each of the classifier's `classes_`. Default none.

    Raises:
        InputError: Neither model was given.
    """

    _keys_class = _Predicted

    def __init__(
        self, env: Any, behaviours: BehaviourModel | None = None, encounters: EncounterClassifier | None = None
    ) -> None:
        super().__init__(env, behaviours=behaviours, encounters=encounters)


def _scenario(env: Any) -> Any:
    if not isinstance(env, VectorEnv):
        return env.get_wrapper_attr("scenario")
    inner: Any = env.unwrapped
    return inner.scenario if hasattr(inner, "scenario") else inner.get_attr("scenario")[0]  # native, or Gymnasium's


def _rows(env: Any) -> int:
    return int(env.observation_space["tracks"].shape[-1])


def _with(space: Any, added: Mapping[str, spaces.Space[Any]]) -> spaces.Dict:
    return spaces.Dict({**space, **added})
