"""Calibration of what the encounters' HMMs say, on encounters that are held out of their training."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from passerby.core.arrays import Floats, Ints
from passerby.core.calibration import Scaling, held_out, scaled
from passerby.qsr import hmm

if TYPE_CHECKING:
    from hmmlearn.hmm import CategoricalHMM

_MAX_PER_FOLD = 150  # encounters classified in each fold


class Scalings(NamedTuple):
    """For the classes of ended and of ongoing encounters by their likelihoods, and for the next state.

    The defaults are usual values, from simulated encounters. They serve where too few can be held out.
    """

    ended: Scaling = Scaling(0.2, 1e-6)
    ongoing: Scaling = Scaling(0.45, 1e-3)
    next_state: Scaling = Scaling(0.8, 0.01)


class Prefixes(NamedTuple):
    """The same first part of each training encounter."""

    sequences: Sequence[Ints]
    probabilities: Floats | None  # of the classes, unless the likelihoods decide them


def class_probabilities(hmms: Sequence["CategoricalHMM"], sequences: Sequence[Ints], ongoing: bool) -> Floats:
    """The models' shares of each sequence's likelihood, which are far too sure; NaN for an empty sequence."""
    shares = scipy.special.softmax(hmm.log_likelihoods(hmms, sequences, ongoing=ongoing), axis=1)
    return np.asarray(shares.clip(np.finfo(float).tiny))


def fit_scalings(
    train: Callable[[Ints], list["CategoricalHMM"]], classes: Ints, whole: Sequence[Ints], parts: Sequence[Prefixes]
) -> Scalings:
    """Cross-validate the HMMs, and fit the scalings to their answers.

    Args:
        train: gives a model for each class, from these rows.
        classes: the number of each encounter's class. They count as equally likely.
        whole: each encounter's states.
        parts: its prefixes.
    """
    usable, usual = np.flatnonzero([len(states) for states in whole]), Scalings()
    weight = len(usable) / np.bincount(classes[usable]) / (classes.max() + 1)
    ended, ongoing, following = [], [], []
    for fold in held_out(classes[usable]):
        hmms, rows = train(usable[~fold]), usable[fold][:: fold.sum() // _MAX_PER_FOLD + 1]
        if parts[0].probabilities is None:
            ended.append((class_probabilities(hmms, [whole[row] for row in rows], False), classes[rows]))
        for part in parts:
            begun = rows[[len(part.sequences[row]) > 0 for row in rows]]
            so_far = [part.sequences[row] for row in begun]
            if part.probabilities is None:
                ongoing.append((class_probabilities(hmms, so_far, True), classes[begun]))
            mixture = (
                scaled(ongoing[-1][0], *usual.ongoing) if part.probabilities is None else part.probabilities[begun]
            )
            states = [hmm.frame(whole[row])[len(part.sequences[row]) + 1] for row in begun]
            following.append((hmm.successors(hmms, so_far, mixture), np.array(states, np.int64)))

    def refitted(scaling: Scaling, answers: list[tuple[Floats, Ints]], weights: Floats) -> Scaling:
        if not answers:
            return scaling
        probabilities, outcomes = map(np.concatenate, zip(*answers, strict=True))
        return scaling.refitted(probabilities, outcomes, weights[outcomes])

    return Scalings(
        refitted(usual.ended, ended, weight),
        refitted(usual.ongoing, ongoing, weight / len(parts)),
        refitted(usual.next_state, following, np.full(len(hmm.STATES), 1 / len(parts))),
    )
