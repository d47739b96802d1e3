"""Let a policy call a function without reaching what that function holds."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

T = TypeVar("T")


class Sealed(Generic[T]):
    """Calls a function without holding it. It may hold the simulator, and a policy must not be handed that."""

    def __init__(self, function: Callable[[], T]) -> None:
        _FUNCTIONS[self] = function

    def __call__(self) -> T:
        return cast(T, _FUNCTIONS[self]())

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds the result."""
        return partial, (copy, self())


_FUNCTIONS: WeakKeyDictionary[Sealed[Any], Callable[[], Any]] = WeakKeyDictionary()
