"""Run studies, on this machine's cores or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from passerby.core.errors import InputError
from passerby.experiments.studies import Measures, Study

_CONNECT_WITHIN = 10  # s


class Outcome(NamedTuple):
    """The result of one study with one seed. If the data did not allow it, `error` says why."""

    number: int
    measures: Measures
    error: str = ""


def outcomes(runs: Sequence[tuple[Study, int]], workers: int | None, scheduler: str | None = None) -> Iterator[Outcome]:
    """Each study with its seed, in the order in which they finish. `workers` is all the cores by default."""
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("the number of workers must be 1 or more, and a cluster has its own")
    if scheduler and runs:
        yield from _on_cluster(runs, scheduler)
    elif runs:
        parallel = Parallel(min(workers or cpu_count(), len(runs)), return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(_run)(number, *run) for number, run in enumerate(runs))


def _run(number: int, study: Study, seed: int) -> Outcome:
    try:
        with threadpool_limits(1):  # sums then round alike, however many cores a worker has
            measures = study.measure(seed)
    except InputError as error:
        return Outcome(number, {}, str(error))
    return Outcome(number, {name: v if isinstance(v, str) else float(v) for name, v in measures.items()})


def _on_cluster(runs: Sequence[tuple[Study, int]], address: str) -> Iterator[Outcome]:
    """The scheduler keeps each run's arguments, so it gives a lost worker's runs to another."""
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
        futures = client.map(_run, range(len(runs)), *zip(*runs, strict=True), pure=False)
        for future in dask.as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()  # or it would be run again when its worker is lost
