"""Regression checks: named results with expected values, and what they measure now."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from unittest import SkipTest

import pandas as pd
import yaml
from pydantic import BeforeValidator, Field, field_serializer

from passerby.experiments.runs import outcomes
from passerby.experiments.studies import Measures, Study
from passerby.experiments.studies.settings import NoData, Seeds, prepare, read_file, rebased, typed
from passerby.scenarios.values import NonNegative, Section
from passerby.tracks.errors import InputError, lookup, reading, suggest
from passerby.tracks.output import PathLike, check_free, staged

BUILT_IN = Path(__file__).with_name("checks.yaml")
RECORDED_WITHIN = 0.02  # of a value, where it has no tolerance yet
_DIGITS = 4
Progress = Callable[[float], None] | None
Value = Annotated[float | str, Field(union_mode="left_to_right")]


class Expectation(Section):
    """`value` is our own recorded result. Without one, the result is held against `published`."""

    value: Value | None = None
    published: Value | None = None
    within: NonNegative | None = None

    @field_serializer("value", "published", "within")
    def _counts_are_whole(self, value: float | str | None) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @property
    def target(self) -> float | str | None:
        """What the result is held against."""
        return self.published if self.value is None else self.value

    def admits(self, measured: float | str | None) -> bool:
        """Whether a result is as expected. One that is missing or NaN never is."""
        if isinstance(measured, float) and isinstance(self.target, float):
            return abs(measured - self.target) <= (self.within or 0) + 1e-9 * max(abs(self.target), 1)
        return measured == self.target

    def recorded(self, measured: float | str) -> "Expectation":
        """With this as its value, unless it is held against a published one."""
        if self.value is None and self.published is not None:
            return self
        if isinstance(measured, str):
            return self.model_copy(update={"value": measured})
        within = float(f"{RECORDED_WITHIN * abs(measured):.2g}") if self.within is None else self.within
        short = float(f"{measured:.{_DIGITS}g}")
        value = short if abs(short - measured) <= within / 10 and not measured.is_integer() else measured
        return self.model_copy(update={"value": value, "within": within})


class Check(Section):
    """A study, and what the means of its measures over the seeds should be."""

    about: str = ""
    study: str
    settings: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies each default)
    seeds: Seeds = [0]  # noqa: RUF012
    expect: dict[
        str, Annotated[Expectation, BeforeValidator(lambda v: v if isinstance(v, dict) else {"value": v})]
    ] = {}  # noqa: RUF012


class _File(Section):
    checks: Annotated[dict[str, Check], Field(min_length=1)]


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
    """Of a run of checks. As text, it has each measured value beside the expected one."""

    results: list[Result]
    skipped: dict[str, str]  # each check that lacks public data, and which

    @property
    def drifted(self) -> list[Result]:
        """The results that are not as expected."""
        return [result for result in self.results if not result.passed]

    def require(self) -> None:
        """For a test: fail on drift, and otherwise skip if a check was skipped."""
        __tracebackhide__ = True  # pytest then shows the caller's line
        if self.drifted:
            raise AssertionError(str(Findings(self.drifted, self.skipped)))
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
        lines = []
        for name in dict.fromkeys(result.check for result in self.results):
            lines += [name, *(str(result) for result in self.results if result.check == name)]
        lines += [f"skipped {name}: {why}" for name, why in self.skipped.items()]
        counts = f"{len(self.drifted)} of {len(self.results)} results drifted"
        return "\n".join(
            [*lines, counts + f"; {len(self.skipped)} checks skipped for lack of data" * bool(self.skipped)]
        )


class Baseline:
    """A YAML file of checks; by default Passerby's own. `public` is the folder that `$PASSERBY_DATA` stands for."""

    def __init__(self, path: PathLike | None = None, *, public: PathLike | None = None) -> None:
        self.path, self._public = Path(path or BUILT_IN).absolute(), public
        if public is not None and not Path(public).is_dir():
            raise InputError(f"{public}: no such folder")
        self.checks = read_file(_File, self.path).checks

    @property
    def names(self) -> list[str]:
        """The checks, in the file's order."""
        return list(self.checks)

    def check(self, *names: str, workers: int | None = 1, progress: Progress = None) -> Findings:
        """Run these checks, or all. `workers=None` is all the cores."""
        for name in names or self.checks:
            expect = lookup("check", name, self.checks).expect
            if not expect or any(one.target is None for one in expect.values()):
                raise InputError(f"{self.path}: {name}: a value is not recorded yet; record it with --record")
        measured, errors, skipped = self._measure(names, workers, progress)
        results = []
        for name, found in measured.items():
            for measure, expected in self.checks[name].expect.items():
                note = "" if measure in found else errors.get(name) or suggest(measure, found)
                results.append(Result(name, measure, expected, found.get(measure), note))
        return Findings(results, skipped)

    def record(
        self, out: PathLike, *names: str, force: bool = False, workers: int | None = 1, progress: Progress = None
    ) -> Findings:
        """Write the file to `out`, with what these checks, or all, measure now as their values.

        A check without `expect` gets all its measures. Tolerances and published values stay.
        """
        check_free(out, force)
        measured, errors, skipped = self._measure(names, workers, progress)
        checks, results = dict(self.checks), list[Result]()
        for name, found in measured.items():
            found = {key: value for key, value in found.items() if isinstance(value, str) or math.isfinite(value)}
            with reading(f"{self.path}: {name}"):
                if name in errors:
                    raise InputError(errors[name])
                expect = checks[name].expect or dict.fromkeys(found, Expectation())
                expect = {key: one.recorded(lookup("measure", key, found)) for key, one in expect.items()}
            checks[name] = checks[name].model_copy(update={"expect": expect})
            results += [Result(name, key, one, found[key]) for key, one in expect.items()]
        written = {name: check.model_dump(exclude_defaults=True) for name, check in checks.items()}
        for entry in filter(lambda entry: "settings" in entry, written.values()):
            entry["settings"] = typed(rebased(entry["settings"], self.path.parent, Path(out).parent))
        text = yaml.safe_dump(
            {"checks": written}, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120
        )
        with staged(out, force=force) as partial:
            partial.write_text(text, "utf-8")
        return Findings(results, skipped)

    def _measure(
        self, names: Sequence[str], workers: int | None, progress: Progress
    ) -> tuple[dict[str, Measures], dict[str, str], dict[str, str]]:
        """By check: the measures, why the study could not finish, and why it was skipped."""
        studies, errors, skipped = dict[str, Study](), dict[str, str](), dict[str, str]()
        for name in names or self.checks:
            check = lookup("check", name, self.checks)
            with reading(f"{self.path}: {name}"):
                try:
                    studies[name] = prepare(check.study, check.settings, self.path.parent, self._public)
                except NoData as lack:
                    skipped[name] = str(lack)
        runs = [(name, seed) for name in studies for seed in self.checks[name].seeds]
        found: dict[str, dict[int, Measures]] = {name: {} for name in studies}
        for done, outcome in enumerate(outcomes([(studies[name], seed) for name, seed in runs], workers), 1):
            name, seed = runs[outcome.number]
            found[name][seed] = outcome.measures
            errors |= {name: outcome.error} if outcome.error else {}
            if progress:
                progress(done / len(runs))
        return {name: _means([own[seed] for seed in sorted(own)]) for name, own in found.items()}, errors, skipped


def _means(runs: list[Measures]) -> Measures:
    """Of the measures that every seed gave. Texts that differ between seeds are joined."""
    table = pd.DataFrame(runs).dropna(axis=1)
    return {name: float(own.mean()) if own.dtype == float else " | ".join(own.unique()) for name, own in table.items()}


def _text(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{_DIGITS}g}"
    return "nothing" if value is None else f'"{value}"'
