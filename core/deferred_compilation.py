"""Compile the functions that kernels call only as a part of those kernels.

numba optimises each function and makes machine code of it, together with all that it calls, and then does the same
again for each of its callers. Ours are nested five deep, and only the kernels are ever run. So this pipeline stops
at unoptimised LLVM code, which saves about a fifth of the compile time. It uses numba's private interfaces.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class DeferredCompiler(Compiler):
    """A `pipeline_class` for functions that only other compiled functions call."""

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, library or _LinkedOnly(target.codegen(), "deferred"), *others)


class _LinkedOnly(JITCodeLibrary):
    @property
    def codegen(self) -> "_LinkedOnly":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """numba would store this in the machine code. It is for Python objects, which ours never touch."""

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
