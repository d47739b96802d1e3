"""The study of the traffic model."""

from typing import Annotated

from pydantic import Field

from passerby.experiments.studies.base import Measures, OnData
from passerby.experiments.traffic.baselines import MODEL, SHUFFLED
from passerby.experiments.traffic.evaluation import evaluate_traffic

_QUARTER = 0.25


class TrafficStudy(OnData):
    """As `traffic evaluate`. Each measure compares two methods on the same later data."""

    trips: Annotated[int, Field(ge=0, le=10_000)] = 20

    def measure(self, seed: int) -> Measures:
        """The model's lead over each baseline, the traffic in its quietest moments, and its routes."""
        results = evaluate_traffic(self.dataset(seed), trips=self.trips, seed=seed)
        leads = results.likelihoods.query("measure != 'log-likelihood'").set_index("method")["mean"].drop(MODEL)
        quiet = results.curves[results.curves["share"] == _QUARTER].set_index("method")["mean"]
        measures: Measures = {f"log-likelihood minus {name}'s": lead for name, lead in leads.items()}
        measures |= {f"quietest quarter, {name}": quiet[name] for name in (MODEL, SHUFFLED)}
        for name, measure, mean in [] if results.routes is None else results.routes.iloc[:, :3].to_numpy():
            measures[f"route {measure}, {name}"] = mean
        return measures
