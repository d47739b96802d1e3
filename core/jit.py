"""How inner loops are compiled and cached, and the records that they work on."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_path

from passerby.core.source_digest import source_digest

F = TypeVar("F", bound=Callable[..., Any])
Records = NDArray[Any]

# Compiled code allocates nothing, so it needs no reference counting, which would cost more than the
# arithmetic. It meets no NaN, and saying so lets complex * float drop its products with zero.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"nnan", "nsz", "arcp"}}


class Record:
    """Subclasses declare the fields of a NumPy record, which compiled code reads as attributes."""

    @classmethod
    def array(cls, length: int) -> Records:
        """That many records, all zero."""
        return np.zeros(length, np.dtype(list(cls.__annotations__.items()), align=True))


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk if it can be."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    # numba notices a change only in the kernel's own file, and not one of NUMBA_BOUNDSCHECK. The folder's name does.
    digest = source_digest(Path(function.__code__.co_filename)) + "-checked" * bool(config.BOUNDSCHECK)
    config.CACHE_DIR = str(Path(users_folder or user_cache_path("passerby")) / digest)
    with suppress(RuntimeError):  # raised when no folder is writable
        dispatcher.enable_caching()
    config.CACHE_DIR = users_folder
    return cast(F, dispatcher)


def jitable(function: F) -> F:
    """Let kernels call a function. From Python it stays plain Python."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def inline(function: F) -> F:
    """The same for a function in an inner loop, where passing the state would cost more than the work."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))
