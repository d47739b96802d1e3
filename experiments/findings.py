"""The expected values of regression checks, and how the measured values compare with them."""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple
from unittest import SkipTest

from pydantic import Field, field_serializer

from passerby.experiments.glossary.measures import definitions
from passerby.scenarios.values import NonNegative, Section

RECORDED_WITHIN = 0.02  # of a value, where it has no tolerance yet
_DIGITS = 4
_WIDTH = 100  # characters in a line of explanation
_INTRODUCTION = (
    "Each check runs a study again, and compares what it measures with the expected value. A result has drifted if it "
    "is further from that than the tolerance after the ±, even if it has become better."
)
Value = Annotated[float | str, Field(union_mode="left_to_right")]


class Expectation(Section):
    """`value` is our own recorded result. Without one, the result is compared with `published`."""

    value: Value | None = None
    published: Value | None = None
    within: NonNegative | None = None

    @field_serializer("value", "published", "within")
    def _counts_are_whole(self, value: float | str | None) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @property
    def target(self) -> float | str | None:
        """The value that the result is compared with."""
        return self.published if self.value is None else self.value

    def admits(self, measured: float | str | None) -> bool:
        """Whether a result is as expected. One that is missing or NaN never is."""
        if isinstance(measured, float) and isinstance(self.target, float):
            return abs(measured - self.target) <= (self.within or 0) + 1e-9 * max(abs(self.target), 1)
        return measured == self.target

    def recorded(self, measured: float | str) -> "Expectation":
        """A copy with the measured value recorded, unless it is compared only with a published value."""
        if self.value is None and self.published is not None:
            return self
        if isinstance(measured, str):
            return self.model_copy(update={"value": measured})
        within = float(f"{RECORDED_WITHIN * abs(measured):.2g}") if self.within is None else self.within
        short = float(f"{measured:.{_DIGITS}g}")
        value = short if abs(short - measured) <= within / 10 and not measured.is_integer() else measured
        return self.model_copy(update={"value": value, "within": within})


class Result(NamedTuple):
    """One measure of one check."""

    check: str
    measure: str
    expected: Expectation
    measured: float | str | None  # None if the study did not give it
    note: str = ""

    @property
    def passed(self) -> bool:
        """Whether it is within its tolerance."""
        return self.expected.admits(self.measured)

    def __str__(self) -> str:
        value, within, published = self.expected.value, self.expected.within, self.expected.published
        expected = _text(self.expected.target) + (f" ± {within:g}" if within else "")
        source = "" if published is None else " (published)" if value is None else f" (published: {_text(published)})"
        line = f"{self.measure}: measured {_text(self.measured)}, expected {expected}{source}"
        return f"  {'ok   ' if self.passed else 'DRIFT'} {line}{self.note and '; ' + self.note}"


@dataclass(frozen=True)
class Findings:
    """The outcome of a run of checks. As text, it has each measured value beside the expected one.

    Attributes:
        results: one for each measure of each check.
        skipped: the reason for each check that was skipped for lack of public data.
        about: for each check that was run, what it does and on which data.
        in_glossary: the checks whose studies are Passerby's, so that its glossary defines their measures.
    """

    results: list[Result]
    skipped: dict[str, str]  # each check that lacks public data, and which
    about: dict[str, str] = field(default_factory=dict)
    in_glossary: Collection[str] = ()

    @property
    def drifted(self) -> list[Result]:
        """The results that are not as expected."""
        return [result for result in self.results if not result.passed]

    def require(self) -> None:
        """For a test: fail on drift, and otherwise skip if a check was skipped."""
        __tracebackhide__ = True  # pytest then shows the caller's line
        if self.drifted:
            raise AssertionError(str(self))
        if self.skipped:
            raise SkipTest("; ".join(f"{name}: {why}" for name, why in self.skipped.items()))

    def summary(self) -> dict[str, Any]:
        """As plain data."""
        rows = [
            {"check": one.check, "measure": one.measure, "expected": one.expected.target}
            | {"within": one.expected.within or 0.0, "published": one.expected.published}
            | {"measured": one.measured, "passed": one.passed}
            for one in self.results
        ]
        return {"passed": not self.drifted, "drifted": len(self.drifted), "results": rows, "skipped": self.skipped}

    def __str__(self) -> str:
        lines = [_wrapped(_INTRODUCTION, ""), *self._definitions(), ""]
        for name in dict.fromkeys(result.check for result in self.results):
            lines += [name, *([_wrapped(self.about[name], "  ")] if name in self.about else [])]
            lines += [str(result) for result in self.results if result.check == name]
        lines += [f"skipped {name}: {why}" for name, why in self.skipped.items()]
        counts = f"{len(self.drifted)} of {len(self.results)} results drifted"
        return "\n".join(
            [*lines, counts + f"; {len(self.skipped)} checks skipped for lack of data" * bool(self.skipped)]
        )

    def _definitions(self) -> list[str]:
        names = [result.measure for result in self.results if result.check in self.in_glossary]
        entries = dict.fromkeys(entry for name in names for entry in definitions(name))
        lines = [_wrapped(f"{one.label}: {one.meaning} {one.note}", "  ", "      ") for one in entries]
        return ["", "What the measures mean:", *lines] if lines else []


def _wrapped(text: str, indent: str, further: str | None = None) -> str:
    return textwrap.fill(text.strip(), _WIDTH, initial_indent=indent, subsequent_indent=further or indent)


def _text(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{_DIGITS}g}"
    return "nothing" if value is None else f'"{value}"'
