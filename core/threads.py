"""A limit on the threads that BLAS and OpenMP start by themselves."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread(kind: str | None = None) -> AbstractContextManager[object]:
    """Within the block, the libraries of this kind use one thread. It is "blas" or "openmp", and by default both."""
    limit: AbstractContextManager[object] = _controller(len(sys.modules)).limit(limits=1, user_api=kind)
    return limit


@lru_cache(maxsize=1)
def _controller(modules: int) -> ThreadpoolController:
    """Finding the libraries takes longer than many a job, so it is done again only after further imports."""
    return ThreadpoolController()
