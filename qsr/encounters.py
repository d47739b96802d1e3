"""Tell kinds of encounter apart, with one HMM over QTC_C states for each (Dondrup et al. 2014)."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from passerby.qsr.calculus import UNDEFINED, Frames, points
from passerby.qsr.episodes import episodes
from passerby.qsr.hmm import END, START, STATES, build_hmm, train_hmm
from passerby.qsr.qtc import QTC_C
from passerby.qsr.storage import save_model, stored_model
from passerby.tracks.arrays import Floats, Ints, offsets_of, owners, ranges
from passerby.tracks.classes import encounter_classes
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.errors import InputError, lookup
from passerby.tracks.output import PathLike
from passerby.tracks.paths import Encounters

EncounterData = Dataset | pd.DataFrame | Encounters


@dataclass(frozen=True, kw_only=True)
class EncounterSettings:
    """How positions become states, and how the HMMs are trained."""

    step: float = 0.1  # s between frames
    smoothing: float = 0.1  # s averaged into a frame
    threshold: float = 0.01  # m per step; a smaller movement counts as none
    rounds: int = 4  # of Baum-Welch
    learn_emissions: bool = True


PRESETS = {"default": EncounterSettings(smoothing=0.3, learn_emissions=False), "paper": EncounterSettings()}


def state_sequences(encounters: Encounters, settings: EncounterSettings) -> list[Ints]:
    """Each encounter's QTC_C states, with the human as k and with equal neighbours collapsed."""
    frames = encounters.resample(settings.step, settings.smoothing)
    counts = np.maximum(frames.lengths - 1, 0)
    now = ranges(frames.first + 1, counts)
    human, robot = points(frames.xy[:, :2]), points(frames.xy[:, 2:])
    tolerance = settings.threshold * (frames.t[now] - frames.t[now - 1]) / settings.step
    states = QTC_C.relate(Frames(human[now], robot[now], human[now - 1], robot[now - 1], tolerance))
    defined = states != UNDEFINED
    found = episodes(states[defined], offsets_of(np.bincount(owners(counts)[defined], minlength=len(counts))))
    return np.split(found.state, np.searchsorted(found.sequence, np.arange(1, len(encounters))))


class EncounterClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of encounters. `settings`, if given, replace those of the `preset`.

    After fitting, `hmms_` maps each of `classes_` to its hmmlearn model.
    """

    def __init__(self, *, preset: str = "default", settings: EncounterSettings | None = None) -> None:
        self.preset = preset
        self.settings = settings

    def fit(self, X: EncounterData, y: Any = None) -> Self:
        """Learn from the encounters that have a class: `y`, or else the data's `label` column."""
        self.settings_ = self.settings or lookup("preset", self.preset, PRESETS)
        encounters = as_paths(X, Encounters)
        labels = _labels(X, y, len(encounters))
        sequences = state_sequences(encounters, self.settings_)
        self.classes_ = np.unique(labels.dropna().tolist())
        if len(self.classes_) < 2:
            raise InputError(f"learning needs two classes or more, but the data has {self.classes_.tolist()}")
        self.hmms_ = {}
        for name in self.classes_.tolist():
            own = [np.r_[START, sequences[i], END] for i in np.flatnonzero(labels == name) if len(sequences[i])]
            if not own:
                raise InputError(f"every encounter of the class {name!r} is too short to learn from")
            self.hmms_[name] = train_hmm(
                own, rounds=self.settings_.rounds, learn_emissions=self.settings_.learn_emissions
            )
        return self

    def log_likelihood(self, X: EncounterData, *, ongoing: bool = False) -> Floats:
        """A row for each encounter and a column for each class; NaN where it is too short to judge.

        An `ongoing` encounter is not expected to end at its last pose.
        """
        check_is_fitted(self)
        encounters = as_paths(X, Encounters)
        scores = np.full((len(encounters), len(self.classes_)), np.nan)
        for row, states in enumerate(state_sequences(encounters, self.settings_)):
            if len(states):
                symbols = np.r_[START, states] if ongoing else np.r_[START, states, END]
                scores[row] = [hmm.score(symbols[:, None]) for hmm in self.hmms_.values()]
        return scores

    def predict_proba(self, X: EncounterData, *, ongoing: bool = False) -> Floats:
        """Class probabilities under equal priors. An encounter too short to judge keeps the priors."""
        return np.asarray(softmax(np.nan_to_num(self.log_likelihood(X, ongoing=ongoing)), axis=1))

    def predict(self, X: EncounterData, *, ongoing: bool = False) -> NDArray[Any]:
        """The likeliest class of each encounter. `classify` also says which were too short to judge."""
        return self.classes_[self.predict_proba(X, ongoing=ongoing).argmax(axis=1)]

    def classify(self, X: EncounterData, *, ongoing: bool = False) -> pd.DataFrame:
        """`encounter,predicted,confidence`, empty where an encounter is too short to judge."""
        encounters = as_paths(X, Encounters)
        scores = self.log_likelihood(encounters, ongoing=ongoing)
        chances = softmax(np.nan_to_num(scores), axis=1)
        best = pd.array(self.classes_[chances.argmax(axis=1)].tolist())
        table = pd.DataFrame({"predicted": best, "confidence": chances.max(axis=1)})
        table.loc[np.isnan(scores[:, 0])] = None
        table.insert(0, "encounter", encounters.ids)
        return table

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the fitted model, as data only."""
        check_is_fitted(self)
        arrays = {
            "transitions": [hmm.transmat_ for hmm in self.hmms_.values()],
            "emissions": [hmm.emissionprob_ for hmm in self.hmms_.values()],
        }
        save_model(
            "encounters", {"settings": asdict(self.settings_), "classes": self.classes_}, arrays, out, force=force
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The model that `save` wrote."""
        with stored_model("encounters", path) as stored:
            settings, classes = EncounterSettings(**stored.header["settings"]), stored.header["classes"]
            model = cls(settings=settings)
            model.settings_, model.classes_ = settings, np.array(classes)
            shape = (len(classes), len(STATES), len(STATES))
            matrices = [stored.array(key, float, *shape) for key in ("transitions", "emissions")]
            if not np.allclose(np.sum(matrices, axis=-1), 1) or np.min(matrices) < 0:
                raise InputError("the model is damaged: its rows are not probabilities")
            model.hmms_ = dict(zip(classes, map(build_hmm, *matrices), strict=True))
        return model


def _labels(X: EncounterData, y: Any, count: int) -> pd.Series:
    if y is None and isinstance(X, Encounters):
        raise InputError("bare Encounters have no labels; pass them as y")
    labels = pd.Series(list(y)) if isinstance(X, Encounters) or y is not None else encounter_classes(X)
    if len(labels) != count:
        raise InputError(f"there are {len(labels)} labels for {count} encounters")
    return labels
