"""The encounter classifier as a scikit-learn estimator."""

from sklearn.base import BaseEstimator, ClassifierMixin

from passerby.qsr.encounters.base import BaseEncounterClassifier


class EncounterClassifier(BaseEncounterClassifier, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of encounters.

    Both presets learn one hmmlearn model over QTC_C for each class, in `hmms_`. With `preset="paper"` their
    likelihoods decide the class. By default it is decided by the time spent in enriched states, which also
    know distance, speed and direction.

    Args:
        preset: "default", or "paper" for the published method.
        smoothing: how positions become the HMMs' states. By default it is the preset's.

    Attributes:
        classes_: the names of the classes, sorted.
        smoothing_: the smoothing in use.
    """
