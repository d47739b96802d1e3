"""Lay arrays out for the processor's cache."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
_ALIGNMENT = 16  # bytes, which suits every type


def aligned(length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """So many zeros, which begin at a cache line."""
    spare = np.zeros(length * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(spare.data, dtype, length, -spare.ctypes.data % CACHE_LINE)


def side_by_side(arrays: Iterable[NDArray[Any]]) -> tuple[NDArray[np.uint8], list[NDArray[Any]]]:
    """One block of memory, and a copy of each array in it."""
    starts, size = [], 0
    for array in (arrays := list(arrays)):
        starts.append(size + -size % (CACHE_LINE if array.itemsize % CACHE_LINE == 0 else _ALIGNMENT))
        size = starts[-1] + array.nbytes
    block, copies = aligned(size, np.dtype(np.uint8)), []
    for array, start in zip(arrays, starts, strict=True):
        copies.append(np.frombuffer(block.data, array.dtype, array.size, start).reshape(array.shape))
        copies[-1][...] = array
    return block, copies
