"""Run jobs on this machine's cores or on a Dask cluster, and resume them after a kill."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed

from passerby.core.errors import InputError
from passerby.core.files.output import PathLike, staged
from passerby.core.threads import one_thread
from passerby.experiments.studies import Measures, Study

Job = Callable[[], dict[str, Any]]  # what it returns must fit in JSON
_CONNECT_WITHIN = 10  # s


class Outcome(NamedTuple):
    """The result of the job of this number. If its input did not allow it, `error` says why."""

    number: int
    measures: dict[str, Any]
    error: str = ""


def study_job(study: Study, seed: int) -> Job:
    """The job of running a study with one seed."""
    return partial(_measure, study, seed)


def outcomes(jobs: Sequence[Job], workers: int | None, scheduler: str | None = None) -> Iterator[Outcome]:
    """The jobs' results, in the order in which they finish. `workers` is all the cores by default."""
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("the number of workers must be 1 or more, and a cluster has its own")
    if scheduler and jobs:
        yield from _on_cluster(jobs, scheduler)
    elif jobs:
        parallel = Parallel(min(workers or cpu_count(), len(jobs)), return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(_run)(number, job) for number, job in enumerate(jobs))


def resumed(
    jobs: Sequence[Job],
    stamps: Sequence[str | None],
    journal: PathLike | None,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Outcome]:
    """As `outcomes`, but each result is kept in the folder `journal` under its job's stamp, and is not computed again.

    A job without a stamp is always run.
    """
    kept = {number: Path(journal, f"{stamp}.json") for number, stamp in enumerate(stamps) if journal and stamp}
    found = {number: measures for number, file in kept.items() if (measures := _restored(file)) is not None}
    yield from (Outcome(*item) for item in found.items())
    left = [number for number in range(len(jobs)) if number not in found]
    for outcome in outcomes([jobs[number] for number in left], workers, scheduler):
        if (number := left[outcome.number]) in kept and not outcome.error:
            with staged(kept[number], force=True, inputs=()) as draft:
                draft.write_text(json.dumps(outcome.measures), "utf-8")
        yield outcome._replace(number=number)


def stamp_of(*facts: Any) -> str:
    """A digest of all that a job's result depends on, and of Passerby's version."""
    return hashlib.sha256(json.dumps([version("passerby"), *facts]).encode()).hexdigest()[:24]


def file_states(path: Path) -> list[tuple[str, int, int]]:
    """Facts for `stamp_of` that change when the file, or a file in the folder, does."""
    files = sorted(file for file in (path, *path.rglob("*")) if file.is_file())
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _restored(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):  # not run yet, or cut short by a loss of power
        return None


def _measure(study: Study, seed: int) -> Measures:
    return {name: value if isinstance(value, str) else float(value) for name, value in study.measure(seed).items()}


def _run(number: int, job: Job) -> Outcome:
    try:
        with one_thread():  # sums then round alike, however many cores a worker has
            return Outcome(number, job())
    except InputError as error:
        return Outcome(number, {}, str(error))


def _on_cluster(jobs: Sequence[Job], address: str) -> Iterator[Outcome]:
    """The scheduler keeps each job, so it gives a lost worker's jobs to another."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("a scheduler needs Dask; install passerby[dask]") from error
    dask: Any = distributed  # its functions have no types
    try:
        client = dask.Client(address, timeout=_CONNECT_WITHIN, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        futures = client.map(_run, range(len(jobs)), jobs, pure=False)
        for future in dask.as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()  # or it would be run again when its worker is lost
