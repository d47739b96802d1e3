"""How inner loops are compiled and cached, and the records that they work on."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.typing.templates import infer_global
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray
from platformdirs import user_cache_path

from passerby.core.deferred_compilation import DeferredCompiler, KernelCompiler
from passerby.core.kernel_cache import KernelCache
from passerby.core.lazy_binding import bind_lazily
from passerby.core.memory import CACHE_LINE, aligned
from passerby.core.source_digest import source_digest

F = TypeVar("F", bound=Callable[..., Any])
Records = NDArray[Any]

# Compiled code allocates nothing, so it needs no reference counting, which would cost more than the
# arithmetic. It meets no NaN, and saying so lets complex * float drop its products with zero.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"nnan", "nsz", "arcp"}}
_KERNEL = {**_OPTIONS, "no_cfunc_wrapper": True, "nogil": True, "pipeline_class": KernelCompiler}
_CALLED = {**_OPTIONS, "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "pipeline_class": DeferredCompiler}


class Record:
    """Subclasses declare the fields of a NumPy record, which compiled code reads as attributes."""

    @classmethod
    def array(cls, length: int) -> Records:
        """That many records, all zero."""
        return aligned(length, _dtype(cls))  # type: ignore[arg-type]


@cache
def _dtype(record: type) -> np.dtype[Any]:
    """A large record fills whole cache lines, so that fields which share a line in one record do so in all."""
    plain: Any = np.dtype(list(get_type_hints(record).items()), align=True)
    size = plain.itemsize + (-plain.itemsize % CACHE_LINE if plain.itemsize > 4 * CACHE_LINE else 0)
    return np.dtype(
        {"names": plain.names, "formats": [plain[name] for name in plain.names], "itemsize": size}, align=True
    )


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk if it can be."""
    dispatcher = numba.njit(**_KERNEL, **options)(function)
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    # numba notices a change only in the kernel's own file, and not one of NUMBA_BOUNDSCHECK. The folder's name does.
    digest = source_digest(Path(function.__code__.co_filename)) + "-checked" * bool(config.BOUNDSCHECK)
    config.CACHE_DIR = str(Path(users_folder or user_cache_path("passerby")) / digest)
    with suppress(RuntimeError):  # raised when no folder is writable
        dispatcher._cache = KernelCache(function)
    config.CACHE_DIR = users_folder
    return cast(F, dispatcher)


def on_demand(function: F) -> F:
    """Let kernels call a function that many runs never reach. It is compiled by itself, when it is first called.

    Its result must be annotated as None or a number. It may be a kernel, whose compiled code is then shared.
    """
    plain = getattr(function, "py_func", function)
    bind_lazily(plain, kernel(function, no_cpython_wrapper=True) if plain is function else function)
    return cast(F, plain)


def jitable(function: F) -> F:
    """Let kernels call a function. From Python it stays plain Python."""
    infer_global(function, _Called(function, forceinline=False))
    return function


def inline(function: F) -> F:
    """The same for a function in an inner loop, where the call would cost more than the work."""
    infer_global(function, _Called(function, forceinline=True))
    return function


class _Called(types.Dispatcher):
    """numba's type for such a function. It is compiled once for all the constants that it is given."""

    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        self._function, self._forceinline = function, forceinline
        types.Type.__init__(self, f"{function.__module__}.{function.__qualname__}")

    key = property(lambda self: self._function)
    __eq__, __hash__ = types.Type.__eq__, types.Type.__hash__

    @cached_property
    def dispatcher(self) -> Any:
        return numba.njit(forceinline=self._forceinline, **_CALLED)(self._function)

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), keywords)


register_model(_Called)(models.OpaqueModel)


def switch(functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """Let kernels choose among compiled functions of one signature, such as the entries of a registry.

    Args:
        functions: The `jitable` or `inline` functions.

    Returns:
        A function `call(number, *arguments)`, which calls the one at that position.
    """

    def typed(typing: Any, number: Any, *arguments: Any) -> Any:
        kinds = [typing.resolve_value_type(function) for function in functions]
        signatures = [typing.resolve_function_type(kind, arguments, {}) for kind in kinds]
        result = typing.unify_types(*(signature.return_type for signature in signatures))

        def generate(context: Any, builder: Any, own: Any, values: Any) -> Any:
            slot, given = (
                cgutils.alloca_once(builder, context.get_value_type(result)),
                cgutils.unpack_tuple(builder, values[1]),
            )
            for position, (kind, signature) in enumerate(zip(kinds, signatures, strict=True)):
                with builder.if_then(builder.icmp_signed("==", values[0], values[0].type(position))):
                    cast_ = [
                        context.cast(builder, *each) for each in zip(given, arguments, signature.args, strict=True)
                    ]
                    value = context.get_function(kind, signature)(builder, cast_)
                    builder.store(context.cast(builder, value, signature.return_type, result), slot)
            return builder.load(slot)

        return result(numba.int64, numba.types.StarArgTuple(arguments)), generate

    # A chain of compiled functions would do too, but numba would optimise each entry again for each link.
    return cast(Callable[..., Any], intrinsic(typed))
