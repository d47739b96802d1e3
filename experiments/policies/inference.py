"""What the encounter classifier infers about a tracked person."""

from functools import lru_cache

import numpy as np
from scipy.special import softmax

from passerby.core.arrays import Floats
from passerby.experiments.policies.tracking import TrackedPerson
from passerby.qsr import EncounterClassifier, hmm
from passerby.qsr.encounters.sequences import state_sequences
from passerby.tracks import Encounters

_ONE = np.zeros(1, dtype=np.int64)


def encounter_so_far(person: TrackedPerson) -> Encounters:
    """Their path and the robot's, at each recent sighting."""
    rows = person.history
    return Encounters(
        _ONE, np.array([0, len(rows)]), rows[:, 0].real, np.ascontiguousarray(rows[:, 1:]).view(np.float64)
    )


def qtc_states(model: EncounterClassifier, person: TrackedPerson) -> tuple[int, ...]:
    """The QTC_C states that they and the robot have been through."""
    return tuple(state_sequences(encounter_so_far(person), model.smoothing_)[0].tolist())


@lru_cache(maxsize=4096)
def encounter_probabilities(model: EncounterClassifier, states: tuple[int, ...]) -> Floats:
    """The chance of each of the model's classes, by the likelihoods of its HMMs."""
    scores = hmm.log_likelihoods(list(model.hmms_.values()), [np.array(states, dtype=np.int64)], ongoing=True)[0]
    return np.asarray(softmax(np.nan_to_num(scores)))
