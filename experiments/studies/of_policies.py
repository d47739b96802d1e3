"""The study of a robot's policy."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from passerby.experiments.policies.evaluation import MAX_DAYS, evaluate_policies, scenarios_for
from passerby.experiments.policies.loading import POLICIES
from passerby.experiments.studies.study import InScenario, Measures
from passerby.tracks.errors import lookup


class Policy(InScenario):
    """One built-in policy on a task, as by `policies evaluate`. A seed gives every policy the same episodes."""

    task: str
    policy: str
    episodes: int = 200
    days: Annotated[int, Field(ge=0, le=MAX_DAYS)] = 5

    @model_validator(mode="after")
    def _possible(self) -> Self:
        lookup("built-in policy", self.policy, POLICIES)  # a module's name in a file would run its code
        scenarios_for(self.task, self.scenario, self.overrides, self.episodes, 0)
        return self

    def measure(self, seed: int) -> Measures:
        """Each metric's mean over the episodes."""
        results = evaluate_policies(
            self.task,
            [self.policy],
            episodes=self.episodes,
            seed=seed,
            scenario=self.scenario,
            overrides=self.overrides,
            days=self.days,
            workers=1,
        )
        return dict(results.summary.set_index("metric")["mean"])
