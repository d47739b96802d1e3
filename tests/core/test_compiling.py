"""Our changes to numba's compiler must give what plain Python gives."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.core.intrinsics import clear, prefetch, unlikely, whole_vectors
from passerby.core.jit import Record, kernel, on_demand
from passerby.core.memory import CACHE_LINE, side_by_side
from passerby.core.references import by_reference

reals, wholes = st.floats(-1e6, 1e6), st.integers(-1000, 1000)
points = st.builds(complex, reals, reals)


class Thing(Record):
    flag: bool
    count: int
    size: float
    at: complex


class Inner(NamedTuple):
    on: bool
    at: complex


@by_reference
class Middle(NamedTuple):
    scale: float
    grid: np.ndarray


@by_reference
class Outer(NamedTuple):
    count: int
    inner: Inner
    middle: Middle
    things: np.ndarray


@kernel
def arithmetic(a, b, x, n):
    return a + b, a - x, n - b, a * b, a * x, x**2, n**2, min(x, n, a.real), max(n, 3), max(x, b.imag), int(x), int(n)


@kernel
def overwrite(things, same, grid, row, column):
    first, second = things[row], same[row]
    first.size, first.count = 1.5, 7
    second.size += first.count
    second.flag, second.at = first.size > 8, first.size
    grid[row, column] = first.size
    grid[row][column] += 1
    return first.flag, first.at, grid[row, column]


@kernel
def read(outer):
    outer.things[-1].count = outer.count
    grid = outer.middle.grid
    return outer.inner.on, outer.inner.at * outer.middle.scale, grid.shape, grid[1, 2], grid[1][0]


@kernel
def halve(n: int) -> float:
    if n % 2:
        raise ValueError("odd")
    return n / 2


lazy_halve = on_demand(halve)


@kernel
def halve_if_large(n):
    return lazy_halve(n) if n > 9 else 0.0


@on_demand
def broken(n: int) -> None:
    n.no_such_field = 1


@kernel
def call_broken(n):
    broken(n)


@kernel
def clear_if(condition, things, block):
    prefetch(block)
    if unlikely(condition):
        clear(things[1:3])
    return whole_vectors(len(block))


@given(points, points, reals, wholes)
def test_arithmetic_equals_pythons(a, b, x, n):
    assert arithmetic(a, b, x, n) == pytest.approx(arithmetic.py_func(a, b, x, n), rel=1e-15)


@given(st.integers(-3, 2), st.integers(-4, 3))
def test_a_write_is_seen_through_every_name_of_that_memory(row, column):
    things, grid, expected = Thing.array(3), np.zeros((3, 4), np.float32), np.zeros((3, 4))
    expected[row, column] = 9.5
    assert overwrite(things, things, grid, row, column) == (True, 8.5, 9.5)
    assert things[row].tolist() == (True, 7, 8.5, 8.5)
    assert things["count"].sum() == 7
    assert np.array_equal(grid, expected)


@given(wholes, st.booleans(), points)
def test_a_tuple_by_reference_has_its_fields(count, on, at):
    outer = Outer(count, Inner(on, at), Middle(2.0, np.arange(6, dtype=np.int16).reshape(2, 3)), Thing.array(2))
    assert read(outer) == (on, 2 * at, (2, 3), 5, 3)
    assert outer.things["count"].tolist() == [0, count]


def test_a_tuple_by_reference_refuses_an_array_with_gaps():
    with pytest.raises(TypeError, match="contiguous"):
        read(Outer(0, Inner(True, 0j), Middle(2.0, np.zeros((2, 6))[:, ::2]), Thing.array(2)))


def test_a_function_on_demand_is_compiled_when_threads_first_reach_it():
    assert halve_if_large(2) == 0
    assert not halve.signatures
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(halve_if_large, [10, 12, 14, 16])) == [5, 6, 7, 8]
    assert len(halve.signatures) == 1
    with pytest.raises(ValueError, match="odd"):
        halve_if_large(11)


def test_a_function_on_demand_that_cannot_be_compiled_raises():
    with pytest.raises(Exception, match="no_such_field"):
        call_broken(1)


@pytest.mark.parametrize(("size", "rounded"), [(0, 0), (1, 4), (4, 4), (100_001, 100_004)])
def test_the_intrinsics(size, rounded):
    things, block = Thing.array(4), np.zeros(size, np.uint8)
    things["at"] = 1j
    assert clear_if(False, things, block) == rounded
    assert things["at"].tolist() == [1j] * 4
    clear_if(True, things, block)
    assert things["at"].tolist() == [1j, 0, 0, 1j]


def test_arrays_side_by_side_are_separate_aligned_copies():
    arrays = [np.ones(3, bool), np.arange(6.0).reshape(2, 3), Thing.array(2), np.zeros(0)]
    block, copies = side_by_side(arrays)
    assert block.ctypes.data % CACHE_LINE == 0
    for array, copy in zip(arrays, copies, strict=True):
        assert np.array_equal(array, copy)
        assert copy.flags.aligned
        assert np.shares_memory(copy, block) == bool(array.size)
