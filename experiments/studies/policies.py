"""The study of a robot's policy."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from passerby.core.errors import lookup
from passerby.experiments.policies.evaluation import evaluate_policies
from passerby.experiments.policies.loading import POLICIES
from passerby.experiments.policies.places import MAX_DAYS, scenarios_for
from passerby.experiments.studies.base import InScenario, Measures, gains


class PolicyStudy(InScenario):
    """One built-in policy on a task, as by `policies evaluate`. A seed gives every policy the same episodes."""

    task: str
    policy: str
    baseline: str | None = None  # another policy, for paired differences
    episodes: int = 200
    days: Annotated[int, Field(ge=0, le=MAX_DAYS)] | None = None
    experience: Path | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        for name in self._policies:
            lookup("built-in policy", name, POLICIES)  # a module's name in a file would run its code
        scenarios_for(self.task, self.scenario, self.overrides, self.episodes, 0, self.days)
        return self

    def files(self) -> list[Path]:
        """The experience, and the recording that is replayed."""
        recording = self.scenario and self.scenario.recording
        return [*super().files(), *([Path(recording)] if recording else [])]

    @property
    def _policies(self) -> list[str]:
        return [self.policy, *([self.baseline] if self.baseline else [])]

    def measure(self, seed: int) -> Measures:
        """Each metric's mean over the episodes, and its difference from the baseline's."""
        results = evaluate_policies(
            self.task,
            self._policies,
            episodes=self.episodes,
            seed=seed,
            scenario=self.scenario,
            overrides=self.overrides,
            days=self.days,
            experience=self.experience,
            workers=1,
        )
        means = {name: dict(rows[["metric", "mean"]].to_numpy()) for name, rows in results.summary.groupby("policy")}
        own = means[self.policy]
        return own | (gains(own, means[self.baseline], self.baseline) if self.baseline else {})
