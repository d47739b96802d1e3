"""The study of walking models on recorded encounters."""

from typing import Annotated

from pydantic import Field

from passerby.experiments.encounters.reenactment import OURS, ROBOT_RADIUS, reenact
from passerby.experiments.studies.base import Measures, OnData, gains


class ReenactmentStudy(OnData):
    """How far `anticipatory` people are from the real ones, as by `encounters reenact`."""

    robot_radius: Annotated[float, Field(ge=0.2, le=1)] = ROBOT_RADIUS

    def measure(self, seed: int) -> Measures:
        """Its mean errors, and each minus that of every other model on the same walks."""
        scores = reenact(self.dataset(seed), robot_radius=self.robot_radius).scores
        means = {str(model): dict(rows.set_index("measure")["mean"]) for model, rows in scores.groupby("model")}
        ours: Measures = means.pop(OURS)
        return ours | {key: gain for name, other in means.items() for key, gain in gains(ours, other, name).items()}
