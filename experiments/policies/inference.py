"""What the two learned models tell a policy: where people walk, and the class of an encounter."""

from functools import lru_cache

import numpy as np
from scipy import ndimage, signal
from scipy.special import softmax

from passerby.core.arrays import Floats
from passerby.core.cells import CELL
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import WALKING
from passerby.experiments.policies.tracking import TrackedPerson
from passerby.qsr import BehaviourModel, EncounterClassifier, hmm
from passerby.qsr.encounters.sequences import state_sequences
from passerby.sim.robot.scripted import PERSONAL_SPACE
from passerby.tracks import Encounters

_QUIET = 0.05  # of the busiest place of all; much less traffic than this hardly counts
_ONE = np.zeros(1, dtype=np.int64)


def traffic(model: BehaviourModel, floor: FloorMap, corner: complex) -> Floats:
    """From 0 to 1 for each cell: how often a walker was seen within a personal zone of it.

    The robot watches some places far more than others, so each counts against the busiest place near it.
    """
    assert model.predictor_.samples
    at, velocity = model.predictor_.samples.at - corner, model.predictor_.samples.velocity
    walked, (rows, columns) = (at[np.abs(velocity) > 2 * WALKING] - floor.origin) / CELL, floor.cells.shape
    counts = np.histogram2d(walked.imag, walked.real, (rows, columns), [(0, rows), (0, columns)])[0]
    reach = round(PERSONAL_SPACE / CELL)
    zone = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= reach
    near = signal.fftconvolve(counts, zone, "same").clip(0)
    return np.asarray(near / (ndimage.maximum_filter(near, 3 * reach) + _QUIET * near.max() + 1))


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
