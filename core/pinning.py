"""Hand a large state to compiled code once, instead of at every call.

numba unpacks each array of a named tuple whenever Python passes it, which for a whole world costs more than a
step of it. So the unpacked form is kept in memory, and a kernel is given only its address.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from passerby.core.jit import kernel


class Pinned:
    """Named tuples of one type. What is in their arrays may change, but other arrays take a `replace`."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values, self._kind = list(values), numba.typeof(values[0])  # the references keep the arrays alive
        context = cpu_target.target_context
        words = context.get_abi_sizeof(context.get_data_type(self._kind)) // 8 + 1
        self._slots = np.zeros((len(values), words), dtype=np.int64)
        self._addresses = self._slots.ctypes.data + self._slots.strides[0] * np.arange(len(values))
        self._pin = _entry(_pin, values[0], 0)
        for number, value in enumerate(values):
            self.replace(number, value)

    def replace(self, number: int, value: Any) -> None:
        """Put another value of the same type in the place of one. Calls that are bound already fetch the new one."""
        self._pin(value, int(self._addresses[number]))
        self._values[number] = value

    def __reduce__(self) -> NoReturn:
        raise TypeError("pinned values cannot be copied, since the copy would point at the original's memory")

    def bind(self, function: Callable[..., None], which: Any = slice(None)) -> Callable[[], None]:
        """A call of the kernel `function(kind, addresses)`, which may `fetch` the values that `which` indexes."""
        arguments = self._kind, self._addresses[which]
        call = partial(_entry(function, *arguments), *arguments)
        vars(call)["owner"] = self
        return call


def _entry(function: Any, *arguments: Any) -> Any:
    """The kernel as compiled for arguments like these, so that their types are not worked out at each call."""
    return function.compile(tuple(map(numba.typeof, arguments)))


def _pointer(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    return builder.inttoptr(address, context.get_data_type(kind).as_pointer())


def _fetch(typing: Any, kind: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own = signature.return_type
        return context.unpack_value(builder, own, _pointer(context, builder, own, arguments[1]))

    return kind.instance_type(kind, address), generate


def _store(typing: Any, value: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.pack_value(builder, value, arguments[0], _pointer(context, builder, value, arguments[1]))
        return context.get_dummy_value()

    return numba.void(value, address), generate


fetch: Callable[[Any, int], Any] = intrinsic(_fetch)
_put: Callable[[Any, int], None] = intrinsic(_store)


@kernel
def _pin(value: Any, address: int) -> None:
    _put(value, address)
