"""Hand a large state to compiled code once, instead of at every call.

Packing each array of a whole world costs more than a step of it. So the packed form is kept in memory, and a kernel is
given only its address.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numba
import numpy as np
from numba.extending import intrinsic

from passerby.core.references import packed


class Pinned:
    """Tuples of one `by_reference` type. What is in their arrays may change, but other arrays take a `replace`."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values, self._kind = list(values), numba.typeof(values[0])  # the references keep the arrays alive
        self._slots = np.array([np.frombuffer(packed(value), np.int64) for value in values])
        self._addresses = self._slots.ctypes.data + self._slots.strides[0] * np.arange(len(values))
        self._entries: dict[Callable[..., None], Callable[..., None]] = {}

    def replace(self, number: int, value: Any) -> None:
        """Put another value of the same type in the place of one. Calls that are bound already fetch the new one."""
        self._slots[number], self._values[number] = np.frombuffer(packed(value), np.int64), value

    def __reduce__(self) -> NoReturn:
        raise TypeError("pinned values cannot be copied, since the copy would point at the original's memory")

    def bind(self, function: Any, which: Any = slice(None)) -> Callable[[], None]:
        """A call of the kernel `function(kind, addresses)`, which may `fetch` the values that `which` indexes."""
        arguments = self._kind, self._addresses[which]
        if function not in self._entries:  # as compiled, so that the types are not worked out at each call
            self._entries[function] = function.compile(tuple(map(numba.typeof, arguments)))
        call = partial(self._entries[function], *arguments)
        vars(call)["owner"] = self
        return call


def _fetch(typing: Any, kind: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[1], context.get_value_type(signature.return_type))

    return kind.instance_type(kind, address), generate


fetch: Callable[[Any, int], Any] = intrinsic(_fetch)
