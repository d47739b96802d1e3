"""Vector instructions, for compiled code that does the same sums for several cases at once, one in each lane.

numba does not vectorise so short a loop by itself. Each argument of these functions is a `Vector`, a contiguous row of
`LANES` numbers, or one number for all the lanes.
"""

from collections.abc import Callable
from typing import Any, NewType

import numba
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

from passerby.core.arrays import Floats

LANES = 8  # doubles in the widest registers; LLVM splits them up for a processor with narrower ones
Vector = NewType("Vector", object)  # a number for each lane, in a register
Operand = Vector | Floats | float

_IN_LLVM = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(numba.types.Type):  # type: ignore[misc]
    pass


_VECTOR, _ROW = _VectorType("lanes"), numba.float64[::1]
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IN_LLVM))


def _address(context: Any, builder: Any, row: Any) -> Any:
    return builder.bitcast(context.make_array(_ROW)(context, builder, row).data, _IN_LLVM.as_pointer())


def _as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _ROW:
        return builder.load(_address(context, builder, value), align=8)
    if kind == _VECTOR:
        return value
    number = context.cast(builder, value, kind, numba.float64)
    first = builder.insert_element(_IN_LLVM(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _vector(typing: Any, value: Any) -> Any:
    return _VECTOR(value), lambda context, builder, _, values: _as_vector(context, builder, value, values[0])


def _add_product(typing: Any, total: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        before, *factors = (_as_vector(context, builder, *each) for each in zip(signature.args, values, strict=True))
        return builder.fadd(before, builder.fmul(*factors, flags=["contract"]), flags=["contract"])

    return _VECTOR(total, a, b), generate


def _store(typing: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(_as_vector(context, builder, value, values[1]), _address(context, builder, values[0]), align=8)
        return context.get_dummy_value()

    return numba.void(_ROW, value), generate


vector: Callable[[Operand], Vector] = intrinsic(_vector)
add_product: Callable[[Operand, Operand, Operand], Vector] = intrinsic(_add_product)  # total + a * b
store: Callable[[Floats, Operand], None] = intrinsic(_store)  # row[:] = value
