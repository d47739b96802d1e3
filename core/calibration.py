"""Temperature scaling, which makes chances as sure as they deserve to be, and keeps their order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from passerby.core.arrays import Bools, Floats, Ints

FOLDS = 3  # few, since each fold trains the model again
_LOG_BOUNDS = [(-4, 1), (-60, 0)]  # of the power and the floor; wide, and only to keep the search from overflowing
_PRIOR_WEIGHT = 1.0  # answers' worth of log loss, for each squared step of a logarithm away from the usual scaling


def scaled(chances: Floats, power: float | Floats, floor: float) -> Floats:
    """Make probabilities more or less confident, and keep their order.

    A chance of exactly 0 is of something that cannot happen, and stays 0.

    Args:
        chances: rows of probabilities.
        power: one over the temperature; one number, or a column with one for each row.
        floor: the probability that is spread over each row first.

    Returns:
        Rows that sum to 1.
    """
    raised = chances + (chances > 0) * (floor / chances.shape[1])
    raised = (raised / raised.max(axis=1, keepdims=True)) ** power
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


class Scaling(NamedTuple):
    """The settings of `scaled`. The floor is for the answers that a model wrongly takes to be impossible."""

    power: float
    floor: float

    def refitted(self, chances: Floats, outcomes: Ints, weights: Floats) -> "Scaling":
        """The scaling with the least weighted log loss on held-out answers. With few, it stays near this one."""
        usual, rows = np.log(self), np.arange(len(outcomes))

        def loss(logs: Floats) -> float:
            given = scaled(chances, *np.exp(logs))[rows, outcomes]
            return float(_PRIOR_WEIGHT * ((logs - usual) ** 2).sum() - weights @ np.log(given))

        return Scaling(*np.exp(scipy.optimize.minimize(loss, usual, bounds=_LOG_BOUNDS, tol=1e-10).x).tolist())


def held_out(classes: Ints) -> Iterator[Bools]:
    """The rows of each fold. Every class is dealt out evenly, and one with too few rows is never held out."""
    fold = np.empty_like(classes)
    fold[np.argsort(classes, kind="stable")] = np.arange(len(classes)) % FOLDS
    enough = np.bincount(classes)[classes] >= FOLDS
    return (enough & (fold == number) for number in range(FOLDS if enough.any() else 0))
