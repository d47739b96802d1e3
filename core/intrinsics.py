"""What kernels can tell the compiler and the processor, so that they run faster. Only `clear` changes any value."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, type_callable
from numpy.typing import NDArray

from passerby.core.jit import inline
from passerby.core.memory import CACHE_LINE

VECTOR_WIDTH = 4  # doubles in a register of 256 bits
_MOST_PREFETCHED = 16384  # bytes; more would push what is in use out of the cache


@inline
def whole_vectors(count: int) -> int:
    """`count` rounded up to a multiple of `VECTOR_WIDTH`. A short loop of that length has no slow remainder."""
    return (count + (VECTOR_WIDTH - 1)) & -VECTOR_WIDTH


def clear(array: NDArray[Any]) -> None:
    """Set a contiguous array to zero, also one of records. Kernels can call this."""
    array.view(np.uint8)[...] = 0


@type_callable(clear)
def _type_clear(typing: Any) -> Any:
    return lambda array: types.none if array.is_c_contig else None


@lower_builtin(clear, types.Array)
def _lower_clear(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)
    return context.get_dummy_value()


def _unlikely(typing: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bit = values[0].type
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [values[0], bit(0)])

    return types.boolean(types.boolean), generate


def _prefetch(typing: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, option = context.make_array(block)(context, builder, values[0]), ir.IntType(32)
        word, kind = array.nitems.type, ir.FunctionType(ir.VoidType(), [array.data.type, *[option] * 3])
        hint, most = builder.module.declare_intrinsic("llvm.prefetch", [array.data.type], kind), word(_MOST_PREFETCHED)
        size = builder.select(builder.icmp_signed("<", array.nitems, most), array.nitems, most)
        with cgutils.for_range_slice(builder, word(0), size, word(CACHE_LINE)) as (offset, _):
            builder.call(hint, [builder.gep(array.data, [offset]), option(0), option(3), option(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.none(block), generate


# For a condition that is seldom true. The compiler then keeps the branch, and what follows need not wait for it.
unlikely: Callable[[bool], bool] = intrinsic(_unlikely)
prefetch: Callable[[NDArray[np.uint8]], None] = intrinsic(_prefetch)  # begin to load a block into the cache
