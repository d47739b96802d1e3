"""Regression checks: named results with expected values, and what they measure now."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import yaml
from pydantic import BeforeValidator, Field

from passerby.core.errors import InputError, lookup, reading, suggest
from passerby.core.files.inputs import inputs_read
from passerby.core.files.output import PathLike, staged
from passerby.experiments.findings import Expectation, Findings, Result
from passerby.experiments.glossary.studies import STUDY_SUMMARIES
from passerby.experiments.runs import outcomes, study_job
from passerby.experiments.studies import Measures, Study
from passerby.experiments.studies.settings import NoData, Seeds, named_files, prepare, read_file, rebased, typed
from passerby.experiments.studies.summary import data_of, purpose_of
from passerby.scenarios.values import Section

BUILT_IN = Path(__file__).with_name("checks.yaml")
_WORTH_WORKERS = 10  # runs; fewer take no longer than starting the processes
Progress = Callable[[float], None] | None


class Check(Section):
    """A study, and what the means of its measures over the seeds should be."""

    about: str = ""
    study: str
    settings: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies each default)
    seeds: Seeds = [0]  # noqa: RUF012
    expect: dict[
        str, Annotated[Expectation, BeforeValidator(lambda v: v if isinstance(v, dict) else {"value": v})]
    ] = {}  # noqa: RUF012


class _ChecksFile(Section):
    checks: Annotated[dict[str, Check], Field(min_length=1)]


class Baseline:
    """A YAML file of regression checks.

    Args:
        path: the file. The default is Passerby's own.
        public: the folder that `$PASSERBY_DATA` stands for in the file.
    """

    def __init__(self, path: PathLike | None = None, *, public: PathLike | None = None) -> None:
        self.path, self._public = Path(path or BUILT_IN).absolute(), public
        if public is not None and not Path(public).is_dir():
            raise InputError(f"{public}: no such folder")
        self.checks = read_file(_ChecksFile, self.path).checks

    @property
    def names(self) -> list[str]:
        """The checks, in the file's order."""
        return list(self.checks)

    def check(self, *names: str, workers: int | None = 1, progress: Progress = None) -> Findings:
        """Run checks, and compare their results with the recorded values.

        Args:
            *names: the checks to run. By default all are run.
            workers: the number of processes. The default is 1, and None is all the cores.
            progress: called with the share of the work that is done, from 0 to 1.

        Returns:
            Each measured value beside the expected one.
        """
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
        return self._findings(results, skipped, list(measured))

    def record(
        self, out: PathLike, *names: str, force: bool = False, workers: int | None = 1, progress: Progress = None
    ) -> Findings:
        """Write a copy of the file, with what the checks measure now as their values.

        A check without `expect` gets all its measures. Tolerances and published values stay.

        Args:
            out: the file to write.
            *names: the checks to record. By default all are recorded.
            force: whether to replace an existing file. The default is not to.
            workers: the number of processes. The default is 1, and None is all the cores.
            progress: called with the share of the work that is done, from 0 to 1.

        Returns:
            The recorded values.
        """
        named = [path for check in self.checks.values() for path in named_files(check.settings, self.path.parent)]
        inputs = [*inputs_read(other_than="settings"), *named]
        with staged(out, force=force, inputs=inputs) as draft:
            text, findings = self._recorded(Path(out).parent, names, workers, progress)
            draft.write_text(text, "utf-8")
        return findings

    def _recorded(
        self, folder: Path, names: Sequence[str], workers: int | None, progress: Progress
    ) -> tuple[str, Findings]:
        """The text of the new file, whose paths count from `folder`."""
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
        written = {name: check.model_dump(exclude_defaults=True, exclude_none=True) for name, check in checks.items()}
        for entry in filter(lambda entry: "settings" in entry, written.values()):
            entry["settings"] = typed(rebased(entry["settings"], self.path.parent, folder))
        text = yaml.safe_dump(
            {"checks": written}, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120
        )
        return text, self._findings(results, skipped, list(measured))

    def _findings(self, results: list[Result], skipped: dict[str, str], names: list[str]) -> Findings:
        ours = [name for name in names if self.checks[name].study in STUDY_SUMMARIES]
        return Findings(results, skipped, {name: self._about(name) for name in names}, ours)

    def _about(self, name: str) -> str:
        check = self.checks[name]
        study = prepare(check.study, check.settings, self.path.parent, self._public)
        return " ".join([check.about, purpose_of(check.study, study), *data_of(study)])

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
        workers = 1 if workers is None and len(runs) < _WORTH_WORKERS else workers
        found: dict[str, dict[int, Measures]] = {name: {} for name in studies}
        for done, outcome in enumerate(outcomes([study_job(studies[name], seed) for name, seed in runs], workers), 1):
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
