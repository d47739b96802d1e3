"""Named tuples that compiled code passes by address.

numba passes a named tuple as all its fields, with seven numbers for each array. For the simulator's state that is
hundreds of arguments to each function, which are slow to compile and to run. Here Python writes the fields into a block
of memory once, and compiled code reads a field from there when it needs it.
"""

import hashlib
import struct
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

T = TypeVar("T", bound=type)
_WORD = ir.IntType(64)
_INTEGER, _FLOAT = struct.Struct("q"), struct.Struct("d")


def by_reference(cls: T) -> T:
    """Have compiled code pass this named tuple by address. There it can only read the fields, by their names.

    A field may be a number, a contiguous array, or another named tuple of those.
    """
    typeof_impl.register(cls)(lambda value, _: Reference(cls, tuple(map(numba.typeof, value))))
    return cls


def packed(value: Any) -> bytes:
    """The block of memory for a value. It holds the addresses of the arrays, so they must outlive it."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("the arrays of a tuple that is passed by reference must be contiguous")
        return struct.pack(f"P{value.ndim}q", value.ctypes.data, *value.shape)
    if isinstance(value, tuple):
        return b"".join(map(packed, value))
    if isinstance(value, complex):
        return _FLOAT.pack(value.real) + _FLOAT.pack(value.imag)
    return _FLOAT.pack(value) if isinstance(value, float) else _INTEGER.pack(int(value))


class Reference(types.Type):
    """numba's type for such a tuple."""

    def __init__(self, cls: Any, kinds: tuple[Any, ...]) -> None:
        self.types, self.fields = kinds, cls._fields
        super().__init__(f"{cls.__name__}_{hashlib.sha256(str((self.fields, kinds)).encode()).hexdigest()[:12]}")


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.types[kind.fields.index(name)] if name in kind.fields else None


@unbox(Reference)
def _unbox(kind: Reference, value: Any, unboxing: Any) -> Any:
    """Pack a tuple that Python passes, for the length of the call."""
    python, builder = unboxing.pyapi, unboxing.builder
    pack = python.unserialize(python.serialize_object(packed))
    block, address = python.call_function_objargs(pack, [value]), builder.alloca(_WORD.as_pointer())
    python.decref(pack)
    failed = builder.icmp_unsigned("==", block, block.type(None))
    with builder.if_then(builder.not_(failed)):
        builder.store(builder.bitcast(python.bytes_as_string(block), _WORD.as_pointer()), address)
    return NativeValue(builder.load(address), is_error=failed, cleanup=lambda: python.decref(block))


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, kind: Reference, block: Any, name: str) -> Any:
    position = kind.fields.index(name)
    return _read(context, builder, kind.types[position], block, list(_offsets(kind))[position])


def _offsets(kind: Any) -> Iterator[int]:
    """In words: where each field of a tuple begins, and where the last one ends."""
    return accumulate(map(_words, kind.types), initial=0)


def _words(kind: Any) -> int:
    if isinstance(kind, Reference | types.BaseNamedTuple):
        return max(_offsets(kind))
    return int(1 + kind.ndim) if isinstance(kind, types.Array) else 1 + isinstance(kind, types.Complex)


def _read(context: Any, builder: Any, kind: Any, block: Any, offset: int) -> Any:
    def load(word: int, held: Any = _WORD) -> Any:
        value = builder.load(builder.bitcast(builder.gep(block, [_WORD(offset + word)]), held.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # no store to an array changes it
        return value

    own = context.get_value_type(kind)
    if isinstance(kind, Reference):
        return builder.gep(block, [_WORD(offset)])
    if isinstance(kind, types.BaseNamedTuple):
        fields = [_read(context, builder, one, block, offset + at) for one, at in zip(kind.types, _offsets(kind))]  # noqa: B905
        return context.make_tuple(builder, kind, fields)
    if isinstance(kind, types.Complex):
        parts = [load(word, ir.DoubleType()) for word in range(2)]
        return builder.insert_value(builder.insert_value(own(None), parts[0], 0), parts[1], 1)
    if isinstance(kind, types.Float):
        return load(0, own)
    if not isinstance(kind, types.Array):
        return context.cast(builder, load(0), types.int64, kind)

    position = context.data_model_manager[kind].get_field_position
    array, stride = own(None), _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    array = builder.insert_value(array, load(0, own.elements[position("data")]), position("data"))
    array, items = builder.insert_value(array, stride, position("itemsize")), _WORD(1)
    for axis in reversed(range(kind.ndim)):
        size = load(1 + axis)
        array = builder.insert_value(array, size, [position("shape"), axis])
        array = builder.insert_value(array, builder.mul(stride, items), [position("strides"), axis])
        items = builder.mul(items, size)
    return builder.insert_value(array, items, position("nitems"))
