"""Tell kinds of encounter apart, and predict how they go on (after Dondrup et al. 2014)."""

from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import euclidean_distances
from sklearn.utils.validation import check_is_fitted

from passerby.core.arrays import Floats, Ints
from passerby.core.calibration import Scaling, scaled
from passerby.core.errors import InputError, lookup
from passerby.core.files.models import save_model, stored_model
from passerby.core.files.output import PathLike
from passerby.qsr import hmm
from passerby.qsr.encounters.features import time_shares
from passerby.qsr.encounters.hmm_scalings import Prefixes, Scalings, class_probabilities, fit_scalings
from passerby.qsr.encounters.live import LiveEncounter
from passerby.qsr.encounters.logistic import fit_weights, logits
from passerby.qsr.encounters.passing_side import LEFT, SPANS, fit_sides, misses
from passerby.qsr.encounters.sequences import Smoothing, state_sequences
from passerby.qsr.notebook import NotebookDisplayMixin
from passerby.tracks.classes import encounter_classes
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import Encounters

EncounterData: TypeAlias = Dataset | pd.DataFrame | Encounters
NONE = "none"  # the answer for an encounter unlike all that were learned
PRESETS = {"default": Smoothing(window=0.4, step=0.2, threshold=0.02), "paper": Smoothing()}
_ENDED, _ONGOING = (1.0, 0.85, 0.7), (1.0, 0.8, 0.6, 0.45, 0.3, 0.15)  # the prefixes that each is learned from
_EXAMPLES, _KEPT = 500, (1.0, 0.6, 0.3)  # encounters and their prefixes, kept to tell what is unlike them all
_ENDED_C, _ONGOING_C = 2.0, 10.0  # inverse regularisation strengths, as scikit-learn's C; tuned by hand
_UNFAMILIAR = 0.02  # the share of training encounters that would themselves be answered `NONE`


class EncounterClassifier(NotebookDisplayMixin, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of encounters.

    Both presets learn one hmmlearn model over QTC_C for each class, in `hmms_`. With `preset="paper"` their
    likelihoods decide the class. By default it is decided by the time spent in enriched states, which also
    know distance, speed and direction.

    Args:
        preset: "default", or "paper" for the published method.
        smoothing: how positions become the HMMs' states. By default it is the preset's.

    Attributes:
        classes_: the names of the classes, sorted.
        hmms_: the hmmlearn model of each class, by name.
        smoothing_: the smoothing in use.
        weights_: the logistic regressions for ended and for ongoing encounters; zeros with the paper preset.
        side_weights_: the logistic regression of `passes_left`.
        scalings_: the calibration of the HMMs' probabilities.
        examples_: features of training encounters, which `unfamiliarity` measures the distance to.
        reach_: the distances at which `unfamiliarity` is 1, for ended and for ongoing encounters.
    """

    def __init__(self, *, preset: str = "default", smoothing: Smoothing | None = None) -> None:
        self.preset = preset
        self.smoothing = smoothing

    def fit(self, X: EncounterData, y: Any = None) -> Self:
        """Learn from the encounters that have a class.

        `y` is in the encounters' order, or is a Series indexed by their ids.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            y: their classes. By default they come from the data's `label` column.

        Returns:
            This model.

        Raises:
            InputError: if there are fewer than two classes, or all encounters of a class are too short.
        """
        smoothing = lookup("preset", self.preset, PRESETS)
        self.smoothing_, encounters = self.smoothing or smoothing, as_paths(X, Encounters)
        classes, names = pd.factorize(_labels(X, y, encounters.ids), sort=True)
        if len(names) < 2:
            raise InputError(f"learning needs two classes or more, but the data has {names.tolist()}")
        self.classes_ = np.array(names.tolist())
        order = encounters.chronological()
        encounters, classes = encounters[order[classes[order] >= 0]], classes[order[classes[order] >= 0]]
        sequences = state_sequences(encounters, self.smoothing_)
        for number, name in enumerate(names.tolist()):
            if not any(len(sequences[row]) for row in np.flatnonzero(classes == number)):
                raise InputError(f"every encounter of the class {name!r} is too short to learn from")

        def train(rows: Ints) -> list[CategoricalHMM]:
            by_class = ([sequences[row] for row in rows[classes[rows] == number]] for number in range(len(names)))
            return [hmm.train_hmm(own, learn_emissions=self.preset == "paper") for own in by_class]

        self.hmms_ = dict(zip(names.tolist(), train(np.arange(len(classes))), strict=True))
        parts = _KEPT if self.preset == "paper" else {*_ENDED, *_ONGOING}
        shares = {fraction: time_shares(encounters.head(fraction)) for fraction in parts}
        self.weights_ = np.zeros((2, shares[1.0].shape[1] + 1, len(names)))  # for ended and for ongoing encounters
        if self.preset != "paper":
            self.weights_[0] = fit_weights([shares[part] for part in _ENDED], classes, len(names), _ENDED_C)
            self.weights_[1] = fit_weights([shares[part] for part in _ONGOING], classes, len(names), _ONGOING_C)
        prefixes = [
            Prefixes(
                state_sequences(encounters.head(part), self.smoothing_),
                None if self.preset == "paper" else _softmax(logits(self.weights_[1], shares[part])),
            )
            for part in _ONGOING
            if part < 1
        ]
        self.scalings_ = fit_scalings(train, classes, sequences, prefixes)
        self.side_weights_ = fit_sides(encounters)
        kept = np.random.default_rng(0).permutation(len(classes))[:_EXAMPLES]
        self.examples_ = np.array([shares[part][kept] for part in _KEPT])
        self.reach_ = np.array([_reach(self.examples_[:1]), _reach(self.examples_)])
        return self

    def predict_proba(self, X: EncounterData, *, ongoing: bool = False) -> Floats:
        """Give the probability of each class, under equal priors.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            A row for each encounter, in the order of `classes_`. If one is too short to classify, its row is uniform.
        """
        check_is_fitted(self)
        return np.nan_to_num(self._probabilities(as_paths(X, Encounters), ongoing), nan=1 / len(self.classes_))

    def predict(self, X: EncounterData, *, ongoing: bool = False) -> NDArray[Any]:
        """The likeliest class of each encounter. `classify` also says which were too short to classify.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            One of `classes_` for each encounter.
        """
        likeliest = self.predict_proba(X, ongoing=ongoing).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def score(self, X: EncounterData, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy on the encounters that have a class.

        Args:
            X: the encounters.
            y: their classes, as for `fit`.
            sample_weight: a weight for each, in the same form as `y`. By default they are equal.

        Returns:
            The share that is classified correctly, from 0 to 1.
        """
        check_is_fitted(self)
        encounters = as_paths(X, Encounters)
        labels = _labels(X, y, encounters.ids)
        weights = np.ones(len(labels)) if sample_weight is None else _labels(X, sample_weight, encounters.ids)
        known = labels.notna().to_numpy()
        if not known.any():
            raise InputError("no encounter has a class to score against")
        right = self.predict(encounters[known]).astype(object) == labels.to_numpy(object)[known]
        return float(np.average(right, weights=np.asarray(weights, dtype=np.float64)[known]))

    def classify(self, X: EncounterData, *, ongoing: bool = False, reject: bool = False) -> pd.DataFrame:
        """Predict the class of each encounter, with a confidence.

        With `reject`, one whose `unfamiliarity` is over 1 is predicted as "none", without a confidence.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.
            reject: whether to refuse unfamiliar encounters. The default is not to.

        Returns:
            The table `encounter,predicted,confidence`, empty where an encounter is too short to classify.
        """
        check_is_fitted(self)
        encounters = as_paths(X, Encounters)
        probabilities = self._probabilities(encounters, ongoing)
        confidence = pd.Series(probabilities.max(axis=1))
        predicted = pd.Series(self.classes_[np.nan_to_num(probabilities).argmax(axis=1)], dtype=object).where(
            confidence.notna()
        )
        if reject:
            unlike = confidence.notna() & (self.unfamiliarity(encounters, ongoing=ongoing) > 1)
            predicted, confidence = predicted.mask(unlike, NONE), confidence.mask(unlike)
        return pd.DataFrame({"encounter": encounters.ids, "predicted": predicted, "confidence": confidence})

    def unfamiliarity(self, X: EncounterData, *, ongoing: bool = False) -> Floats:
        """Measure how unlike all training encounters each encounter is.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            The distance to the nearest training encounter, scaled so that 2% of those would get over 1.
        """
        check_is_fitted(self)
        examples = np.concatenate(self.examples_ if ongoing else self.examples_[:1])
        distances = euclidean_distances(time_shares(as_paths(X, Encounters)), examples)
        return np.asarray(distances.min(axis=1) / self.reach_[int(ongoing)])

    def decode(self, X: EncounterData, *, ongoing: bool = False) -> list[list[str]]:
        """Each encounter as the likeliest legal sequence of QTC_C states, under the HMM of its predicted class.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            A list of states for each encounter, which is empty if the encounter is too short.
        """
        check_is_fitted(self)
        encounters = as_paths(X, Encounters)
        pairs = zip(
            self.predict(encounters, ongoing=ongoing), state_sequences(encounters, self.smoothing_), strict=True
        )
        return [hmm.decode(self.hmms_[name], states, ongoing=ongoing) if len(states) else [] for name, states in pairs]

    def next_states(self, X: EncounterData) -> pd.DataFrame:
        """Predict the next QTC_C state of ongoing encounters.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.

        Returns:
            Probabilities, with a row for each encounter, and a column for each state and for "end".
        """
        check_is_fitted(self)
        encounters = as_paths(X, Encounters)
        sequences, mixture = state_sequences(encounters, self.smoothing_), self.predict_proba(encounters, ongoing=True)
        probabilities = hmm.successors(list(self.hmms_.values()), sequences, mixture)
        rows = scaled(probabilities, *self.scalings_.next_state)
        return pd.DataFrame(rows, pd.Index(encounters.ids, name="encounter"), hmm.STATES).drop(columns="start")

    def passes_left(self, X: EncounterData) -> Floats:
        """Predict the side on which the person will pass the robot, in ongoing encounters.

        It supposes that the two do pass each other.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.

        Returns:
            For each encounter, the probability that the person goes left of the robot, as the person sees it.
        """
        check_is_fitted(self)
        return _softmax(logits(self.side_weights_, misses(as_paths(X, Encounters))))[:, LEFT]

    def live(self) -> LiveEncounter:
        """Start classifying one encounter while it happens.

        Returns:
            A stream that takes the encounter's poses as they arrive.
        """
        check_is_fitted(self)
        return LiveEncounter(self.classes_.tolist(), partial(self._probabilities, ongoing=True))

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the fitted model, as data only.

        Args:
            out: the file to write.
            force: whether to replace an existing file. The default is not to.
        """
        check_is_fitted(self)
        arrays = {
            name: getattr(self, f"{name}_") for name in ("weights", "side_weights", "examples", "reach", "scalings")
        }
        arrays["matrices"] = [[one.transmat_, one.emissionprob_] for one in self.hmms_.values()]
        header = {"preset": self.preset, "smoothing": vars(self.smoothing_), "classes": self.classes_}
        save_model("encounters", header, arrays, out, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model that `save` wrote.

        Args:
            path: the model file. Loading runs no code from it.

        Returns:
            The fitted model.

        Raises:
            InputError: if the file is damaged, or holds another kind of model.
        """
        with stored_model("encounters", path) as stored:
            smoothing, classes = Smoothing(**stored.header["smoothing"]), stored.header["classes"]
            model = cls(preset=stored.header["preset"], smoothing=smoothing)
            lookup("preset", model.preset, PRESETS)
            model.smoothing_, model.classes_ = smoothing, np.array(classes)
            matrices = stored.array("matrices", float, len(classes), 2, len(hmm.STATES), len(hmm.STATES))
            if not np.allclose(matrices.sum(axis=-1), 1) or matrices.min() < 0:
                raise InputError("the model is damaged: its rows are not probabilities")
            model.hmms_ = {name: hmm.build_hmm(*pair) for name, pair in zip(classes, matrices, strict=True)}
            model.examples_, model.reach_ = stored.array("examples", float, 3, -1, -1), stored.array("reach", float, 2)
            model.weights_ = stored.array("weights", float, 2, model.examples_.shape[2] + 1, len(classes))
            model.side_weights_ = stored.array("side_weights", float, len(SPANS) + 1, 2)
            model.scalings_ = Scalings()
            if stored.header["format_version"] > 1:
                if (scalings := stored.array("scalings", float, 3, 2)).min() <= 0:
                    raise InputError("the model is damaged: its scalings are not positive")
                model.scalings_ = Scalings(*(Scaling(*row) for row in scalings.tolist()))
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "reach_")

    def _overview(self) -> tuple[str, pd.DataFrame | None]:
        if not hasattr(self, "reach_"):
            return f"not fitted; preset {self.preset}.", None
        paths = [" → ".join(hmm.most_probable_path(one)) for one in self.hmms_.values()]
        table = {"class": list(self.hmms_), "likeliest QTC_C states": paths}
        return f"{len(self.classes_)} classes; preset {self.preset}.", pd.DataFrame(table)

    def _probabilities(self, encounters: Encounters, ongoing: bool) -> Floats:
        """NaN for an encounter that is too short to classify."""
        if self.preset == "paper":
            sequences = state_sequences(encounters, self.smoothing_)
            scaling = self.scalings_.ongoing if ongoing else self.scalings_.ended
            return scaled(class_probabilities(list(self.hmms_.values()), sequences, ongoing), *scaling)
        shares = time_shares(encounters)
        return np.where(
            shares.any(axis=1, keepdims=True), _softmax(logits(self.weights_[int(ongoing)], shares)), np.nan
        )


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _reach(examples: Floats) -> float:
    """How far nearly every example is from the nearest one of another encounter."""
    own = np.tile(np.arange(examples.shape[1]), len(examples))
    distances = np.where(own[:, None] == own, np.inf, euclidean_distances(np.concatenate(examples)))
    return max(float(np.quantile(distances.min(axis=1), 1 - _UNFAMILIAR)), 1e-6)


def _labels(X: EncounterData, y: Any, ids: NDArray[Any]) -> pd.Series:
    if isinstance(y, pd.Series) and not isinstance(y.index, pd.RangeIndex) and set(y.index) >= set(ids):
        labels = y[ids]
    elif y is not None:
        labels = pd.Series(list(y))
    elif isinstance(X, Encounters):
        raise InputError("bare Encounters have no labels; pass them as y")
    else:
        labels = encounter_classes(X)
    if len(labels) != len(ids):
        raise InputError(f"there are {len(labels)} labels for {len(ids)} encounters")
    return labels
