"""The study of forecasts."""

from passerby.experiments.forecasts.evaluation import evaluate_forecasts
from passerby.experiments.forecasts.loading import CONSTANT_VELOCITY, DEFAULT, PREDICTORS
from passerby.experiments.forecasts.scores import MEASURES
from passerby.experiments.studies.base import Measures, OnData, gains
from passerby.scenarios.values import Positive


class Forecasts(OnData):
    """The forecaster learns from the earliest 70% of the tracks, and is scored on the rest beside the baselines."""

    fragments: bool = False
    observed: Positive | None = None
    seconds: Positive | None = None
    step: Positive | None = None

    def measure(self, seed: int) -> Measures:
        """Those of `forecasts evaluate`, and the gain in ADE over each learning baseline on the same windows."""
        options = self.model_dump(include={"fragments", "observed", "seconds", "step"})
        found = evaluate_forecasts(self.dataset(seed), seed=seed, **options).summary()["predictors"]
        own: Measures = {MEASURES[key]: score["mean"] for key, score in found[DEFAULT].items()}
        for baseline in sorted(PREDICTORS.keys() - {DEFAULT, CONSTANT_VELOCITY}):
            own |= gains(own, {MEASURES["ade"]: found[baseline]["ade"]["mean"]}, baseline)
        return own
