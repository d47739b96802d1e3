"""Run a scenario for days on end, into a dataset."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from itertools import count, repeat
from pathlib import Path
from typing import Any

import pyarrow as pa
from joblib import Parallel, cpu_count, delayed

from passerby.core.errors import InputError, reading
from passerby.core.files.output import PathLike, remove, staged, unfinished
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.values import whole_number
from passerby.sim.day import simulate_day
from passerby.sim.output.shards import Shard, ShardInMemory, ShardOnDisk, joined, write_tables
from passerby.sim.output.tables import Batch
from passerby.sim.sensing.tracker import in_steps
from passerby.sim.staging import stage_day
from passerby.sim.unused_settings import IN_DATASETS, IN_STAGED_DATASETS, refuse_unused
from passerby.sim.validation import checked_site
from passerby.tracks.dataset import Dataset, write_description

Progress = Callable[[float], None]  # is told the share of the work that is done
_BARREN_DAYS = 50  # without one encounter, after which there will be none


def simulate(
    scenario: Scenario | PathLike,
    *,
    days: int | None = None,
    seconds: float | None = None,
    encounters: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Simulate people and a patrolling robot, and return what the robot saw together with the truth.

    Args:
        scenario: The name of a built-in scenario, a YAML file, or a scenario.
        days: The number of working days. Give at most one of `days`, `seconds` and `encounters`. Without any, the
            scenario's own `run` decides the length.
        seconds: The working time to simulate (s).
        encounters: The number of encounters after which to stop.
        seed: With the scenario, it fixes the data. Default 0.
        overrides: New settings by dotted keys, such as `{"sensor.range": 5}`. By default none.
        out: A folder to write. The memory that is needed then stays flat, and an interrupted run resumes.
            By default the dataset is in memory.
        force: Whether to replace an existing output. Default False.
        workers: The number of threads, which does not change the data. By default one for each core.
        progress: A function that is called with the share of the work that is done.

    Returns:
        The dataset, with the tracks, the robot's poses, the truth and the labels.
    """
    length = {"days": days, "seconds": seconds, "encounters": encounters}
    overrides = dict(overrides or {})
    if any(value is not None for value in length.values()):
        overrides["run"] = length
    source, scenario = scenario, load_scenario(scenario, overrides)
    if scenario.recording:
        raise InputError("a recording cannot be simulated; `observe` passes it through the robot's sensor")
    refuse_unused(overrides, IN_DATASETS | (IN_STAGED_DATASETS if scenario.staging else {}))
    seed, workers = whole_number("seed", seed, 0), None if workers is None else whole_number("workers", workers, 1)
    with reading("scenario" if isinstance(source, Scenario) else source):
        site = None if scenario.staging else checked_site(scenario)

    def batches(day: int, steps: int) -> Iterator[Batch]:
        return simulate_day(scenario, site, seed, day, steps) if site else stage_day(scenario, seed, day)

    manifest = {"source": "simulation", "seed": seed, "scenario": scenario.model_dump(mode="json")}
    world, limit, threads = scenario.world.geometry(), scenario.run.encounters, workers or cpu_count()

    if out is None:
        parts = _run_days(scenario, lambda *day: ShardInMemory(batches(*day)), threads, progress)
        tables = {name: pa.concat_tables(joined(parts, name, limit)).to_pandas() for name in parts[0].names}
        return Dataset(tables, world, manifest)

    with unfinished(out, "days") as finished, staged(out, force=force, inputs=()) as folder:
        _resume(finished, manifest)

        def run_day(day: int, steps: int) -> Shard:
            return ShardOnDisk(finished / str(day), batches(day, steps))

        try:
            parts = _run_days(scenario, run_day, threads, progress)
        except InputError:  # the same run would fail again, so there is nothing to resume
            remove(finished)
            raise
        folder.mkdir()
        if len(parts) == 1 and not limit:
            for file in finished.glob("0/*.parquet"):
                file.replace(folder / file.name)
        else:
            Parallel(threads, backend="threading")(
                delayed(write_tables)(zip(repeat(name), joined(parts, name, limit)), folder)
                for name in reversed(parts[0].names)
            )
        write_description(folder, world, manifest)
    return Dataset.open(out)


def _resume(finished: Path, manifest: Mapping[str, Any]) -> None:
    """Empty the folder of finished days, unless they belong to this very run."""
    stamp, run = finished / "run.json", json.dumps([manifest, version("passerby")]).encode()
    if not (stamp.is_file() and stamp.read_bytes() == run):
        remove(finished)
        finished.mkdir()
        stamp.write_bytes(run)


def _run_days(
    scenario: Scenario, run_day: Callable[[int, int], Shard], threads: int, progress: Progress | None
) -> list[Shard]:
    """The step releases the GIL, so threads run days side by side and share one site."""
    parts: list[Shard] = []
    run, found = scenario.run, 0
    with Parallel(threads, backend="threading", return_as="generator") as parallel:
        for days in _rounds(scenario, threads):
            for part in parallel(delayed(run_day)(*day) for day in days):
                if not run.encounters or found < run.encounters:
                    parts.append(part)
                    found += part.counts.get("encounter", 0)
                if progress:
                    progress(min(found / run.encounters, 1.0) if run.encounters else len(parts) / len(days))
            if found >= (run.encounters or 0):
                break
            if not found and len(parts) >= _BARREN_DAYS:
                raise InputError(f"no encounter in {len(parts)} days: do both pass through encounters.region?")
    return parts


def _rounds(scenario: Scenario, threads: int) -> Iterator[list[tuple[int, int]]]:
    """Each day's number and steps: all at once, or a few at a time while encounters are counted."""
    run, full = scenario.run, scenario.clock.steps
    if run.encounters:
        yield from ([(day, full) for day in range(first, first + threads)] for first in count(0, threads))
    steps = max(math.ceil(in_steps(run.seconds, scenario.clock.step)), 1) if run.seconds else full * (run.days or 1)
    yield [(day, min(full, steps - done)) for day, done in enumerate(range(0, steps, full))]
