"""The cheapest path over a grid of costs. A node is given as its column + i row."""

import math

import numpy as np

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.geometry import length
from passerby.core.jit import inline, jitable, kernel

_MOVES = np.array([(r, c) for r in range(-2, 3) for c in range(-2, 3) if math.gcd(r, c) == 1])  # rows, columns
_STRAIGHTEN = 1.002  # a straight line replaces a part of a path if it costs at most this much more
_UNSEEN, _DONE = -1, -2  # in place of a node's position in the heap


def cheapest_path(costs: Floats, start: int, goal: int) -> Points:
    """Search by A* over 16 neighbours. The path is empty if there is none.

    Args:
        costs: Of a step of length 1 through each node: 1 or more, and infinite on the two outer rows and columns.
        start: A position in the flattened grid.
        goal: The same.

    Returns:
        The nodes from the start to the goal.
    """
    columns, links = costs.shape[1], np.empty((3, costs.size), np.int64)
    links[1] = _UNSEEN
    steps, halves = _MOVES @ [columns, 1], _MOVES // 2 @ [columns, 1]
    count = _search(
        costs.ravel(), columns, start, goal, steps, halves, np.hypot(*_MOVES.T), np.empty((2, costs.size)), links
    )
    rows, columns = np.divmod(links[0, :count][::-1], columns)
    return np.asarray(columns + 1j * rows)


def straightened(costs: Floats, path: Points) -> Points:
    """The path without each node that a straight line can skip at no more cost."""
    corners = path.copy()
    return corners[: _straighten(costs, corners)]


@kernel
def _search(
    costs: Floats,
    columns: int,
    start: int,
    goal: int,
    steps: Ints,
    halves: Ints,
    lengths: Floats,
    sums: Floats,
    links: Ints,
) -> int:
    """Leave the path backwards in `links[0]`, and return its number of nodes."""
    best, keys, heap, position, before = sums[0], sums[1], links[0], links[1], links[2]
    best[start], heap[0], size, target = 0.0, start, 1, complex(goal % columns, goal // columns)
    while size and heap[0] != goal:
        node, size = heap[0], size - 1
        _sink(heap, keys, position, size)
        position[node] = _DONE
        for move in range(len(steps)):
            other = node + steps[move]
            if position[other] == _DONE or costs[other] == np.inf:
                continue
            if lengths[move] > 2 and costs[node + halves[move]] + costs[other - halves[move]] == np.inf:
                continue  # a knight's move passes between these two
            cost = best[node] + lengths[move] * (costs[node] + costs[other]) / 2
            if position[other] == _UNSEEN:
                position[other], size = size, size + 1
            elif cost >= best[other]:
                continue
            best[other], before[other] = cost, node
            _rise(heap, keys, position, other, cost + length(complex(other % columns, other // columns) - target))
    count = min(size, 1)
    while count and heap[count - 1] != start:
        heap[count] = before[heap[count - 1]]
        count += 1
    return count


@inline
def _rise(heap: Ints, keys: Floats, position: Ints, node: int, key: float) -> None:
    """Move a node up the binary heap to where its new key belongs."""
    at = position[node]
    while at and keys[(at - 1) // 2] > key:
        parent = (at - 1) // 2
        heap[at], keys[at] = heap[parent], keys[parent]
        position[heap[at]], at = at, parent
    heap[at], keys[at], position[node] = node, key, at


@inline
def _sink(heap: Ints, keys: Floats, position: Ints, size: int) -> None:
    """Fill the top of the heap, which now has this size, by sinking the node that was last."""
    node, key, at = heap[size], keys[size], 0
    while 2 * at + 1 < size:
        left = 2 * at + 1
        child = left + 1 if left + 1 < size and keys[left + 1] < keys[left] else left
        if keys[child] >= key:
            break
        heap[at], keys[at] = heap[child], keys[child]
        position[heap[at]], at = at, child
    heap[at], keys[at], position[node] = node, key, at


@kernel
def _straighten(costs: Floats, path: Points) -> int:
    """Move the corners to the front of the path, and return their number."""
    kept, previous, along = 1, path[0], 0.0
    for n in range(1, len(path)):
        here, step = path[n], _line_cost(costs, previous, path[n])
        along += step
        if n > 1 and not _line_cost(costs, path[kept - 1], here) <= along * _STRAIGHTEN < np.inf:
            path[kept], along = previous, step
            kept += 1
        previous = here
    path[min(kept, len(path) - 1)] = previous
    return min(kept + 1, len(path))


@jitable
def _line_cost(costs: Floats, start: complex, end: complex) -> float:
    samples, total = int(2 * length(end - start)) + 1, 0.0
    for sample in range(samples):
        point = start + (end - start) * ((sample + 0.5) / samples)
        total += costs[int(point.imag + 0.5), int(point.real + 0.5)]
    return total * length(end - start) / samples
