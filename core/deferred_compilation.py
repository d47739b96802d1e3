"""Compile the functions that kernels call only as a part of those kernels.

numba optimises each function and makes machine code of it, together with all that it calls, and then does the same
again for each of its callers. Ours are nested five deep, and only the kernels are ever run. So the other functions stop
at unoptimised LLVM code, and a kernel links and optimises each of them once. This uses numba's private interfaces.
"""

import gc
from typing import Any

from llvmlite import binding as llvm
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from passerby.core.lowering import ShortLowering, Typing

_UNUSED_PASSES = (  # for closures, `with`, numba's own inlining, array expressions and reference counts
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    untyped_passes.InlineInlinables,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
)


class _Part(JITCodeLibrary):
    """A function's own code, without that of the functions which it calls."""

    @property
    def codegen(self) -> "_Part":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """numba would store this in the machine code. It is for Python objects, which ours never touch."""

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):
    """A kernel with all that it calls."""

    _optimize_functions = _Part._optimize_functions

    def finalize(self) -> None:
        self._own = {function.name for function in self._final_module.functions if not function.is_declaration}
        self._linking_libraries = _callers_first(self._linking_libraries)
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._own:
                function.linkage = "internal"  # so LLVM may change how it is called, and drop it once it is inlined
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = True
        tuning.loop_interleaving = tuning.loop_unrolling = False  # they slow short loops, and the compiler
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


def _callers_first(libraries: list[Any]) -> list[Any]:
    """These libraries and all that they call. The linker takes a function only if a call of it is there already."""
    found: dict[Any, None] = {}

    def visit(library: Any) -> None:
        if library not in found:
            for called in library._linking_libraries if isinstance(library, _Part) else ():
                visit(called)
            found[library] = None

    for library in libraries:
        visit(library)
    return list(reversed(found))


class DeferredCompiler(Compiler):
    """A `pipeline_class` for functions that only other compiled functions call."""

    _library: type = _Part

    def compile_extra(self, function: Any) -> Any:
        """Garbage collection is paused, since it would search the compiler's many objects again and again."""
        self.state.library = self._library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.typingctx = Typing(self.state.typingctx)
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        """numba's own, without the passes that would find nothing to do."""
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (ShortLowering if step is typed_passes.NativeLowering else step, text)
            for step, text in pipeline.passes
            if step not in _UNUSED_PASSES
        ]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(DeferredCompiler):
    """A `pipeline_class` for functions that Python calls."""

    _library = _Whole
