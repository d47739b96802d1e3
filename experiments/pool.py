"""Share some seconds of work between this process and others.

A worker spends a second on its imports. With joblib's `Parallel`, the caller would wait for that and do nothing itself.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from itertools import chain, islice
from typing import Any, Self, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from passerby.core.errors import InputError
from passerby.core.garbage import collect_garbage_rarely
from passerby.core.threads import one_thread

T = TypeVar("T")
_MOST = 4  # processes by default; an evaluation has few jobs, and each process holds its own copy of the data
_IDLE = 60  # s after which a worker without a job ends, so that none outlives a killed run for long


class WorkerPool:
    """Starts worker processes at once, and ends them when its `with` block ends.

    Args:
        workers: The number of processes, with this one. By default one for each core, up to 4.
        module: What the workers import while they wait for jobs. By default nothing more.
    """

    def __init__(self, workers: int | None = None, module: str = __name__) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"the number of workers must be 1 or more, not {workers}")
        others = (workers or min(cpu_count(), _MOST)) - 1
        self._executors = [ProcessPoolExecutor(1, timeout=_IDLE) for _ in range(others)]
        self._started = [executor.submit(_prepare, module) for executor in self._executors]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for executor in self._executors:
            executor.shutdown(kill_workers=True)

    def run(self, jobs: Sequence[Callable[[], T]], progress: Callable[[float], None] | None = None) -> list[T]:
        """Run each job in whichever process is free first. The first job runs in this process.

        Args:
            jobs: Functions that can be pickled. It is quickest to list the longest first.
            progress: Called with the share of the jobs that are done, from 0 to 1.

        Returns:
            The results, in the order of the jobs.
        """
        waiting, results, over = deque(enumerate(jobs)), dict[int, T](), Future[None]()

        def feed(executor: Any, started: Future[None]) -> None:
            wait([started, over], return_when=FIRST_COMPLETED)
            try:
                for number, job in _taken(waiting):
                    results[number] = executor.submit(_on_one_thread, job).result()
            finally:
                waiting.clear()  # after an error, so that it is raised soon

        mine = _taken(waiting)
        first = list(islice(mine, 1))
        feeders = ThreadPoolExecutor(len(self._executors) or 1)
        fed = [feeders.submit(feed, *worker) for worker in zip(self._executors, self._started, strict=True)]
        try:
            for number, job in chain(first, mine):
                results[number] = _on_one_thread(job)
                if progress:
                    progress(len(results) / len(jobs))
        finally:
            waiting.clear()
            over.set_result(None)
            feeders.shutdown(wait=False)
        for feeder in fed:
            feeder.result()
        if progress:
            progress(1.0)
        return [results[number] for number in range(len(jobs))]


def _taken(waiting: deque[T]) -> Iterator[T]:
    """Several threads may take from one queue."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _prepare(module: str) -> None:
    collect_garbage_rarely()
    import_module(module)


def _on_one_thread(job: Callable[[], T]) -> T:
    with one_thread():  # the cores are taken, and sums then round alike in every process
        return job()
