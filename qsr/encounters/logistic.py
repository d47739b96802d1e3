"""Logistic regression on features of encounters, with calibrated probabilities."""

import warnings
from collections.abc import Sequence

import numpy as np
import scipy

from passerby.core.arrays import Floats, Ints
from passerby.core.calibration import FOLDS, held_out
from passerby.core.threads import one_thread

_SCALES = (0.05, 5)  # how far calibration may scale the weights, so that it neither erases nor inflates them
_ABSENT = -50.0  # the logit of a class without examples, whose probability is then practically 0


def logits(weights: Floats, shares: Floats) -> Floats:
    """`weights` has a row for each share and then one of intercepts, and a column for each class."""
    return np.asarray(shares @ weights[:-1] + weights[-1])


def probabilities(weights: Floats, shares: Floats) -> Floats:
    """Of each class, for each row of shares."""
    scores = logits(weights, shares)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_weights(
    views: Sequence[Floats], classes: Ints, count: int, strength: float, *, calibrate: bool = True
) -> Floats:
    """Learn from several views of each encounter, such as its prefixes, with the classes weighted equally.

    The weights are then scaled so that the probabilities fit encounters held out of training.

    Args:
        views: for each view, a row of features for each encounter. Rows of zeros are left out.
        classes: the number of each encounter's class.
        count: the number of classes.
        strength: the inverse of the regularisation, as scikit-learn's C.
        calibrate: whether to scale the weights. The default is to do so.

    Returns:
        Weights for `logits`.
    """
    shares, own = np.vstack(views), np.tile(np.arange(len(classes)), len(views))
    shares, own = shares[shares.any(axis=1)], own[shares.any(axis=1)]
    weights = _regress(shares, classes[own], count, strength / len(views))
    sizes = np.bincount(classes[np.unique(own)], minlength=count)
    if not calibrate or (sizes >= FOLDS).sum() < 2:
        return weights
    learned, scores = np.unique(own), np.zeros((len(own), count))  # a row that is never held out favours no scale
    for held in (np.isin(own, learned[fold]) for fold in held_out(classes[learned])):
        scores[held] = logits(_regress(shares[~held], classes[own[~held]], count, strength / len(views)), shares[held])
    # Platt's soft targets: so few examples can only support so much confidence, even if none is missed.
    doubt = 1 / (sizes[classes[own], None] + 2)
    targets = np.where(np.eye(count)[classes[own]], 1 - doubt, doubt / (count - 1)) / sizes[classes[own], None]
    best = scipy.optimize.minimize_scalar(
        lambda scale: -(targets * scipy.special.log_softmax(scores * scale, axis=1)).sum(), bounds=_SCALES
    )
    return np.asarray(weights * best.x)


def _regress(shares: Floats, classes: Ints, count: int, strength: float) -> Floats:
    from sklearn.exceptions import ConvergenceWarning  # scikit-learn is slow to import, and only training needs it
    from sklearn.linear_model import LogisticRegression

    weights, used = np.zeros((shares.shape[1] + 1, count)), np.flatnonzero(shares.any(axis=0))
    present = np.unique(classes)
    weights[-1] = np.where(np.isin(np.arange(count), present), 0.0, _ABSENT)
    if len(present) > 1:
        # The products are small, and the solver and NumPy each bring a pool of threads that fight over the cores.
        with warnings.catch_warnings(), one_thread():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early only regularises a little more
            # Weighting every row by the strength is the same as `C`, which scikit-learn 1.10 renames.
            model = LogisticRegression(class_weight="balanced", tol=3e-4)
            model.fit(shares[:, used], classes, sample_weight=np.full(len(classes), strength))
        columns = present[-len(model.intercept_) :]  # with two classes, only the second has weights
        weights[np.ix_(np.append(used, -1), columns)] = np.vstack([model.coef_.T, model.intercept_])
    return weights
