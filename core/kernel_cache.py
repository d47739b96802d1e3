"""numba's cache of compiled code, without the set-up that only compiling needs. It uses numba's private interfaces."""

from typing import Any

from numba.core.caching import FunctionCache


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Before it loads anything, numba imports all that it can compile. That takes longer than many a whole job."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
