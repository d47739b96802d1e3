"""Tell kinds of encounter apart, and predict how they go on (after Dondrup et al. 2014)."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from passerby.core.arrays import Floats
from passerby.core.calibration import Scaling, scaled
from passerby.core.errors import InputError, lookup
from passerby.core.files.models import save_model, stored_model
from passerby.core.files.output import PathLike
from passerby.qsr import hmm
from passerby.qsr.encounters import logistic
from passerby.qsr.encounters.features import distances, time_shares
from passerby.qsr.encounters.hmm_scalings import Scalings, class_probabilities
from passerby.qsr.encounters.live import LiveEncounter
from passerby.qsr.encounters.passing_side import LEFT, SPANS, misses
from passerby.qsr.encounters.sequences import Smoothing, state_sequences
from passerby.qsr.encounters.training import Parts, Training
from passerby.qsr.learner import Learner
from passerby.tracks.classes import encounter_classes
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import Encounters

if TYPE_CHECKING:
    from hmmlearn.hmm import CategoricalHMM

EncounterData: TypeAlias = Dataset | pd.DataFrame | Encounters
NONE = "none"  # the answer for an encounter unlike all that were learned
PRESETS = {"default": Smoothing(window=0.4, step=0.2, threshold=0.02), "paper": Smoothing()}


class BaseEncounterClassifier(Learner):
    """All of `EncounterClassifier` but its scikit-learn base classes. Commands use it, since it imports sooner."""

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
        self._parts: Training | Parts = Parts.of(self._prepare(X, y)._parts)
        return self

    def _prepare(self, X: EncounterData, y: Any) -> Self:
        """Check the training data. Each part of the model is then learned when it is first used."""
        smoothing = lookup("preset", self.preset, PRESETS)
        self.smoothing_, encounters = self.smoothing or smoothing, as_paths(X, Encounters)
        classes, names = pd.factorize(_labels(X, y, encounters.ids), sort=True)
        if len(names) < 2:
            raise InputError(f"learning needs two classes or more, but the data has {names.tolist()}")
        self.classes_ = np.array(names.tolist())
        order = encounters.chronological()
        encounters, classes = encounters[order[classes[order] >= 0]], classes[order[classes[order] >= 0]]
        training = Training(encounters, classes, self.smoothing_, published=self.preset == "paper")
        for number, name in enumerate(names.tolist()):
            if not any(len(training.sequences[row]) for row in np.flatnonzero(classes == number)):
                raise InputError(f"every encounter of the class {name!r} is too short to learn from")
        self._parts = training
        vars(self).pop("hmms_", None)
        return self

    @cached_property
    def hmms_(self) -> dict[Any, "CategoricalHMM"]:
        """The hmmlearn model of each class, by name."""
        pairs = zip(self._learned.matrices, self.classes_.tolist(), strict=True)
        return {name: hmm.build_hmm(*matrices) for matrices, name in pairs}

    @property
    def weights_(self) -> Floats:
        """The logistic regressions for ended and for ongoing encounters; zeros with the paper preset."""
        return self._learned.weights

    @property
    def side_weights_(self) -> Floats:
        """The logistic regression of `passes_left`."""
        return self._learned.side_weights

    @property
    def scalings_(self) -> Scalings:
        """The calibration of the HMMs' probabilities."""
        return self._learned.scalings

    @property
    def examples_(self) -> Floats:
        """Features of training encounters, which `unfamiliarity` measures the distance to."""
        return self._learned.examples

    @property
    def reach_(self) -> Floats:
        """The distances at which `unfamiliarity` is 1, for ended and for ongoing encounters."""
        return self._learned.reach

    def predict_proba(self, X: EncounterData, *, ongoing: bool = False) -> Floats:
        """Give the probability of each class, under equal priors.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            A row for each encounter, in the order of `classes_`. If one is too short to classify, its row is uniform.
        """
        self._check_fitted()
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
        self._check_fitted()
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
        self._check_fitted()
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
        self._check_fitted()
        examples = np.concatenate(self.examples_ if ongoing else self.examples_[:1])
        nearest = distances(time_shares(as_paths(X, Encounters)), examples).min(axis=1)
        return np.asarray(nearest / self.reach_[int(ongoing)])

    def decode(self, X: EncounterData, *, ongoing: bool = False) -> list[list[str]]:
        """Each encounter as the likeliest legal sequence of QTC_C states, under the HMM of its predicted class.

        Args:
            X: the encounters, as a dataset, a table or `Encounters`.
            ongoing: whether the encounters go on after their last pose. By default they have ended.

        Returns:
            A list of states for each encounter, which is empty if the encounter is too short.
        """
        self._check_fitted()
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
        self._check_fitted()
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
        self._check_fitted()
        return logistic.probabilities(self.side_weights_, misses(as_paths(X, Encounters)))[:, LEFT]

    def live(self) -> LiveEncounter:
        """Start classifying one encounter while it happens.

        Returns:
            A stream that takes the encounter's poses as they arrive.
        """
        self._check_fitted()
        return LiveEncounter(self.classes_.tolist(), partial(self._probabilities, ongoing=True))

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the fitted model, as data only.

        Args:
            out: the file to write.
            force: whether to replace an existing file. The default is not to.
        """
        self._check_fitted()
        arrays = Parts.of(self._learned)._asdict()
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
            examples, reach = stored.array("examples", float, 3, -1, -1), stored.array("reach", float, 2)
            weights = stored.array("weights", float, 2, examples.shape[2] + 1, len(classes))
            side_weights, scalings = stored.array("side_weights", float, len(SPANS) + 1, 2), Scalings()
            if stored.header["format_version"] > 1:
                if (rows := stored.array("scalings", float, 3, 2)).min() <= 0:
                    raise InputError("the model is damaged: its scalings are not positive")
                scalings = Scalings(*(Scaling(*row) for row in rows.tolist()))
            model._parts = Parts(weights, side_weights, examples, reach, scalings, matrices)
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_parts")

    @property
    def _learned(self) -> Training | Parts:
        self._check_fitted()
        return self._parts

    def _overview(self) -> tuple[str, pd.DataFrame | None]:
        if not self.__sklearn_is_fitted__():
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
            shares.any(axis=1, keepdims=True), logistic.probabilities(self.weights_[int(ongoing)], shares), np.nan
        )


class OnDemandClassifier(BaseEncounterClassifier):
    """Keeps its training data, and learns each part when it is first used. An evaluation uses only some of them."""

    def fit(self, X: EncounterData, y: Any = None) -> Self:
        """As `EncounterClassifier.fit`."""
        return self._prepare(X, y)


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
