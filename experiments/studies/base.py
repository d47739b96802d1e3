"""What a study is, and where its data come from."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from passerby.scenarios import Scenario
from passerby.scenarios.values import Section
from passerby.sim import simulate
from passerby.tracks import Dataset, load

Measures = dict[str, float | str]


class Study(Section):
    """The base class of what `check` and `sweep` run. Its fields are settings; those of type `Path` are files."""

    def measure(self, seed: int) -> Measures:
        """Run the study once. The results must depend only on the settings, the files and the seed.

        Args:
            seed: the seed of everything random.

        Returns:
            Each result, a number or a text, by name.
        """
        raise NotImplementedError

    def files(self) -> list[Path]:
        """List the inputs of the study.

        Returns:
            The files and folders that it reads.
        """
        return [value for _, value in self if isinstance(value, Path)]


def gains(measures: Measures, baseline: Measures, name: str) -> Measures:
    """Each measure minus that of the baseline of this name, on the same cases.

    What the cases share cancels, so a gain needs a far smaller tolerance than the measure itself. It is exactly
    zero once a method has decayed into its baseline.
    """
    return {f"{key} minus {name}'s": float(measures[key]) - float(baseline[key]) for key in measures if key in baseline}


class InScenario(Study):
    """A `scenario` has the settings' changes in it already. Without one, they are left in `overrides`."""

    scenario: Scenario | None = None
    overrides: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies each default)


class OnData(InScenario):
    """A study of `data`, or else of a simulation of `scenario`."""

    data: Path | None = None
    landmarks: Path | None = None

    @property
    def observes(self) -> bool:
        """Whether the scenario is the robot through whose sensor the data pass."""
        return False

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.data is None and (self.scenario is None or self.landmarks):
            raise ValueError("give a scenario to simulate, or data; only data take a file of landmarks")
        if self.data and (self.scenario or self.overrides) and not self.observes:
            raise ValueError(f"{next(iter(self.overrides), 'a scenario')} would have no effect on recorded data")
        return self

    def dataset(self, seed: int) -> Dataset:
        """Load the data, or else simulate the scenario with this seed."""
        if self.data:
            return load(self.data, landmarks=self.landmarks)
        return _simulated(self.model_dump_json(include={"scenario"}), seed)


@lru_cache(maxsize=1)  # runs that differ only in their model follow each other
def _simulated(source: str, seed: int) -> Dataset:
    return simulate(InScenario.model_validate_json(source).scenario or Scenario(), seed=seed, workers=1)
