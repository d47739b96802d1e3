"""Studies of encounters."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from passerby.core.errors import lookup
from passerby.experiments.comparison import Habits, compare
from passerby.experiments.encounters.evaluation import held_out, trained_and_tested
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.paper_protocol import paper_recalls
from passerby.experiments.encounters.scores import BALANCED, DEFAULT, METHODS, answers, recalls
from passerby.experiments.studies.base import Measures, OnData
from passerby.qsr import Smoothing
from passerby.scenarios.values import NonNegative, Section
from passerby.tracks import load
from passerby.tracks.passing import with_encounters

Seconds = Annotated[float, Field(ge=0.01)]
Labels = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Pools = Annotated[
    dict[str, Labels],
    BeforeValidator(lambda value: {str(name): name for name in value} if isinstance(value, list) else value),
]


class SmoothingSettings(Section):
    """Changes to the paper's `Smoothing`."""

    window: Seconds | None = None
    step: Seconds | None = None
    threshold: NonNegative | None = None

    def smoothing(self) -> Smoothing:
        """With those changes."""
        return replace(Smoothing(), **self.model_dump(exclude_none=True))


class _OfClasses(OnData):
    classes: Pools | None = None
    label_column: str = "label"
    model: SmoothingSettings = SmoothingSettings()


class Classification(_OfClasses):
    """One method, cross-validated as by `encounters evaluate`; or trained on all the data and scored on `test`."""

    method: str = DEFAULT
    test: Path | None = None
    seen: Annotated[float, Field(gt=0, le=1)] = 1.0

    @model_validator(mode="after")
    def _known_method(self) -> Self:
        lookup("method", self.method, _METHODS)
        return self

    def measure(self, seed: int) -> Measures:
        """The balanced accuracy, and each class's recall."""
        test = with_encounters(load(self.test)) if self.test else None
        data, tested = trained_and_tested(with_encounters(self.dataset(seed)), test, self.classes, self.label_column)
        splits = [(data, tested.without_failures())] if self.test else held_out(data, seed)
        found = answers(splits, [self.seen], seed, methods=[_METHODS[self.method]], smoothing=self.model.smoothing())
        scores = recalls(found).set_index("class")["mean"]
        return {BALANCED: scores.pop(BALANCED), **scores.add_prefix("recall of ")}


class PaperProtocol(_OfClasses):
    """The second paper's method under its own protocol, by default on its two classes."""

    def measure(self, seed: int) -> Measures:
        """Each class's recall, and the illegal transitions in the raw sequences."""
        classes = self.classes or (PAPER_CLASSES if self.label_column == "label" else None)
        data = Labelled.of(with_encounters(self.dataset(seed)), classes, self.label_column).without_failures()
        table = paper_recalls(data, self.model.smoothing(), seed).set_index("class")
        return {**table["mean"].add_prefix("recall of "), "illegal transitions": table["illegal transitions"].iloc[0]}


class Gaps(OnData):
    """How far the data are from `test`, as by `compare`."""

    test: Path
    label: str | None = None

    def measure(self, seed: int) -> Measures:
        """The gaps in speed, passing distance, avoidance and QTC states."""
        habits = {"data": Habits.of(self.dataset(seed), self.label), "test": Habits.of(load(self.test), self.label)}
        return dict(compare(habits, seed).set_index("measure")["mean"])


_METHODS = {method.split()[0]: method for method in METHODS}  # default, paper, angle and forest
