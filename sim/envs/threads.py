"""Step worlds side by side."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

from passerby.sim.envs.batch import EnvBatch
from passerby.sim.envs.stepping import step_envs


class Threads:
    """Each takes a share of the batch. A forked process inherits no threads, so it starts its own, as a copy does."""

    def __init__(self, batch: EnvBatch, count: int) -> None:
        edges = [len(batch.each) * n // count for n in range(count + 1)]
        self._worlds, self._shares = batch, [batch.pinned.bind(step_envs, slice(*pair)) for pair in pairwise(edges)]
        self._start()

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self._worlds, len(self._shares))

    def step(self) -> None:
        """Step every world once."""
        if self._process != os.getpid():
            self._start()
        others = [self._pool.submit(share) for share in self._shares[1:]]
        self._shares[0]()
        for other in others:
            other.result()

    def close(self) -> None:
        """End those of this process."""
        if self._process == os.getpid():
            self._pool.shutdown()

    def _start(self) -> None:
        self._process, self._pool = os.getpid(), ThreadPoolExecutor(len(self._shares))
