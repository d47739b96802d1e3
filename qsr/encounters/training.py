"""The parts of an encounter classifier, each learned when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints
from passerby.qsr import hmm
from passerby.qsr.encounters.features import distances, time_shares
from passerby.qsr.encounters.hmm_scalings import Prefixes, Scalings, fit_scalings
from passerby.qsr.encounters.logistic import fit_weights, probabilities
from passerby.qsr.encounters.passing_side import fit_sides
from passerby.qsr.encounters.sequences import Smoothing, state_sequences
from passerby.tracks.paths import Encounters

if TYPE_CHECKING:
    from hmmlearn.hmm import CategoricalHMM

_ENDED, _ONGOING = (1.0, 0.85, 0.7), (1.0, 0.8, 0.6, 0.45, 0.3, 0.15)  # the prefixes that each is learned from
_EXAMPLES, _KEPT = 500, (1.0, 0.6, 0.3)  # encounters and their prefixes, kept to tell what is unlike them all
_ENDED_C, _ONGOING_C = 2.0, 10.0  # inverse regularisation strengths, as scikit-learn's C; tuned by hand
_UNFAMILIAR = 0.02  # the share of training encounters that would themselves be answered `NONE`


@dataclass(frozen=True, eq=False)
class Training:
    """Labelled encounters, and what can be learned from them. `EncounterClassifier` describes each part."""

    encounters: Encounters
    classes: Ints  # the number of each encounter's class; none is left out
    smoothing: Smoothing
    published: bool  # whether the HMMs decide the class

    @cached_property
    def sequences(self) -> list[Ints]:
        """Each encounter's states."""
        return state_sequences(self.encounters, self.smoothing)

    @cached_property
    def matrices(self) -> Floats:
        """The transitions and the emissions of each class's HMM."""
        return np.array([[one.transmat_, one.emissionprob_] for one in self._hmms(np.arange(len(self.classes)))])

    @cached_property
    def weights(self) -> Floats:
        """For ended and for ongoing encounters."""
        if self.published:
            return np.zeros((2, self.examples.shape[2] + 1, self._count))
        return np.array(
            [
                fit_weights([self._shares[part] for part in parts], self.classes, self._count, strength)
                for parts, strength in ((_ENDED, _ENDED_C), (_ONGOING, _ONGOING_C))
            ]
        )

    @cached_property
    def scalings(self) -> Scalings:
        """These cost the most, since the HMMs are trained again for each fold."""
        prefixes = [
            Prefixes(
                state_sequences(self.encounters.head(part), self.smoothing),
                None if self.published else probabilities(self.weights[1], self._shares[part]),
            )
            for part in _ONGOING
            if part < 1
        ]
        return fit_scalings(self._hmms, self.classes, self.sequences, prefixes)

    @cached_property
    def side_weights(self) -> Floats:
        """For the passing side."""
        return fit_sides(self.encounters)

    @cached_property
    def examples(self) -> Floats:
        """As [prefix, encounter, feature]."""
        kept = np.random.default_rng(0).permutation(len(self.classes))[:_EXAMPLES]
        return np.array([self._shares[part][kept] for part in _KEPT])

    @cached_property
    def reach(self) -> Floats:
        """For ended and for ongoing encounters."""
        return np.array([_reach(self.examples[:1]), _reach(self.examples)])

    @property
    def _count(self) -> int:
        return int(self.classes.max()) + 1

    @cached_property
    def _shares(self) -> dict[float, Floats]:
        parts = _KEPT if self.published else {*_ENDED, *_ONGOING}
        return {part: time_shares(self.encounters.head(part)) for part in parts}

    def _hmms(self, rows: Ints) -> list["CategoricalHMM"]:
        by_class = (rows[self.classes[rows] == number] for number in range(self._count))
        return [hmm.train_hmm([self.sequences[row] for row in own], learn_emissions=self.published) for own in by_class]


def _reach(examples: Floats) -> float:
    """How far nearly every example is from the nearest one of another encounter."""
    rows, own = np.concatenate(examples), np.tile(np.arange(examples.shape[1]), len(examples))
    apart = np.where(own[:, None] == own, np.inf, distances(rows, rows))
    return max(float(np.quantile(apart.min(axis=1), 1 - _UNFAMILIAR)), 1e-6)


class Parts(NamedTuple):
    """All that `Training` learns, without its encounters. A model file holds these."""

    weights: Floats
    side_weights: Floats
    examples: Floats
    reach: Floats
    scalings: Scalings
    matrices: Floats

    @classmethod
    def of(cls, training: "Training | Parts") -> "Parts":
        """Learn whatever has not been asked for yet."""
        return cls(*(getattr(training, name) for name in cls._fields))
