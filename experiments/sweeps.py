"""A grid of settings by seeds, through one study, into one tidy table."""

import json
import math
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from passerby.core.errors import InputError, reading
from passerby.core.files.output import PathLike
from passerby.experiments.runs import Outcome, file_states, resumed, stamp_of, study_job
from passerby.experiments.studies import Study
from passerby.experiments.studies.settings import Seeds, prepare, read_file, typed
from passerby.scenarios.values import Section

MAX_POINTS, MAX_RUNS = 10_000, 100_000


class _SweepFile(Section):
    study: str
    settings: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies each default)
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}  # noqa: RUF012
    seeds: Seeds = [0]  # noqa: RUF012


class Sweep:
    """A YAML file with a `study`, its fixed `settings`, a `grid` of others, and `seeds`. All of it is checked at once.

    Args:
        path: the YAML file.
        public: the folder that `$PASSERBY_DATA` stands for in the file.
    """

    def __init__(self, path: PathLike, *, public: PathLike | None = None) -> None:
        self.path = Path(path)
        file = read_file(_SweepFile, self.path)
        self.study, self.settings, self.seeds = file.study, file.settings, file.seeds
        with reading(path):
            points = math.prod(map(len, file.grid.values()))
            if points > MAX_POINTS or points * len(self.seeds) > MAX_RUNS:
                raise InputError(f"the grid is past the limits of {MAX_POINTS:,} points and {MAX_RUNS:,} runs")
            if both := [key for key in file.grid if key in file.settings]:
                raise InputError(f"{both[0]} is both among the settings and in the grid")
            self.grid = {key: _cells(key, values) for key, values in file.grid.items()}
            self.studies = [
                prepare(self.study, self.settings | dict(zip(file.grid, point, strict=True)), self.path.parent, public)
                for point in product(*file.grid.values())
            ]

    def run(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        journal: PathLike | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> pd.DataFrame:
        """Run the study for each combination of settings and each seed. The result does not depend on the workers.

        A run that its data do not allow has one row, with the `error`. A run in the journal is not run
        again while its settings, its files and Passerby's version stay the same.

        Args:
            workers: the number of processes. The default is all the cores.
            scheduler: the address of a Dask cluster to use instead.
            journal: a folder that keeps each finished run. By default none is kept.
            progress: called with the share of the work that is done, from 0 to 1.

        Returns:
            A table with a column for each key of the grid, and then `seed,measure,value,error`.
        """
        runs = [(point, seed) for seed in self.seeds for point in range(len(self.studies))]
        jobs, found = [study_job(self.studies[point], seed) for point, seed in runs], dict[tuple[int, int], Outcome]()
        digests = _stamps(self.studies) if journal else []
        stamps = [f"{digests[point]}-{seed}" for point, seed in runs] if journal else []
        for outcome in resumed(jobs, stamps, journal, workers, scheduler):
            found[runs[outcome.number]] = outcome
            if progress:
                progress(len(found) / len(runs))
        if all(outcome.error for outcome in found.values()):
            raise InputError(f"{self.path}: every run failed; the first because {found[runs[0]].error}")

        points, rows = list(product(*self.grid.values())), list[tuple[Any, ...]]()
        for (point, seed), (_, measures, error) in sorted(found.items()):
            rows += [(*points[point], seed, *item, None) for item in measures.items() if not isinstance(item[1], str)]
            rows += [(*points[point], seed, None, math.nan, error)] * bool(error)
        table = pd.DataFrame(rows, columns=[*self.grid, "seed", "measure", "value", "error"])
        return table.astype({"measure": "str", "error": "str"})


def _cells(key: str, values: list[Any]) -> list[Any]:
    """A key's values as the table has them: all numbers, or else all text."""
    cells: list[Any] = typed(values)
    if not all(isinstance(cell, int | float) for cell in cells):
        cells = [v if isinstance(v, str) else json.dumps(typed(v), ensure_ascii=False).replace('"', "") for v in values]
    if len(set(cells)) < len(cells):
        raise InputError(f"grid.{key}: a value appears twice")
    return cells


def _stamps(studies: list[Study]) -> list[str]:
    """For each study, a digest of all that its results depend on, but for the seed."""
    states = {path: file_states(path) for path in {path for study in studies for path in study.files()}}
    return [stamp_of(type(one).__name__, one.model_dump_json(), *map(states.get, one.files())) for one in studies]
