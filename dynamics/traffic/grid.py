"""The cells in which traffic is counted, and which of them can be seen from where."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse

from passerby.core.arrays import Floats, Ints, Points, offsets_of, owners, points
from passerby.core.errors import InputError
from passerby.core.geometry import crosses, dot, length, to_segment
from passerby.core.jit import kernel

SIDE = 0.5  # m; about the width of one lane of walkers
STEPS = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])  # to the next cell, in each direction of travel
HEADINGS = STEPS / np.abs(STEPS)
MAX_SIDE = 400.0  # m
_BATCH = 1 << 20  # cells of views at a time
_RIM = 2  # cells round all that the grid must cover
_OFF_WALLS = 0.013 + 0.007j  # m; so that a wall at round coordinates passes through no centre and no corner


@dataclass(frozen=True, eq=False)
class TrafficGrid:
    """Square cells of `SIDE`, numbered row by row.

    Points are given from `origin`, which is fixed by the first data, so nothing depends on the map's own origin.
    """

    origin: complex  # on the map
    first: complex  # the column and row of the first cell, counted from the origin
    shape: tuple[int, int]  # rows, columns
    walls: tuple[shapely.LineString, ...]  # on the map

    @classmethod
    def at(cls, origin: complex, walls: tuple[shapely.LineString, ...]) -> Self:
        """A grid of one cell, to be grown by `covering`."""
        return cls(origin - _OFF_WALLS, 0j, (1, 1), walls)

    def covering(self, local: Points) -> Self:
        """The grid with as many more cells as these points need."""
        cells = local / SIDE
        left = min(self.first.real, np.floor(cells.real.min(initial=np.inf)) - _RIM)
        bottom = min(self.first.imag, np.floor(cells.imag.min(initial=np.inf)) - _RIM)
        right = max(self.first.real + self.shape[1], np.ceil(cells.real.max(initial=-np.inf)) + _RIM)
        top = max(self.first.imag + self.shape[0], np.ceil(cells.imag.max(initial=-np.inf)) + _RIM)
        if (side := max(right - left, top - bottom) * SIDE) > MAX_SIDE:
            raise InputError(f"the data spread over {side:,.0f} m, past the limit of {MAX_SIDE:g} m")
        return replace(self, first=complex(left, bottom), shape=(int(top - bottom), int(right - left)))

    def __len__(self) -> int:
        return self.shape[0] * self.shape[1]

    def local(self, xy: Floats) -> Points:
        """Rows of x, y on the map as points from the origin, rounded to a micrometre."""
        return (points(xy) - self.origin).round(6)

    def on_map(self, local: Points) -> Floats:
        """Points from the origin as rows of x, y on the map."""
        return np.stack([local.real + self.origin.real, local.imag + self.origin.imag], axis=-1)

    @cached_property
    def centres(self) -> Points:
        """The centre of each cell."""
        rows, columns = np.divmod(np.arange(len(self)), self.shape[1])
        return np.asarray((self.first + columns + 0.5 + 1j * (rows + 0.5)) * SIDE)

    def cells(self, local: Points) -> Ints:
        """The cell of each point, or -1 outside the grid."""
        column, row = np.floor(local.real / SIDE) - self.first.real, np.floor(local.imag / SIDE) - self.first.imag
        inside = (column >= 0) & (column < self.shape[1]) & (row >= 0) & (row < self.shape[0])
        return np.where(inside, row * self.shape[1] + column, -1).astype(np.int64)

    def visible(
        self, at: Points, reach: float, forward: Points | None = None, field_of_view: float = math.tau
    ) -> sparse.csr_array:
        """A row for each viewpoint, with 1 at each cell whose centre is in reach (m), in view and behind no wall."""
        forward = np.ones_like(at) if forward is None else forward
        edge, corner = math.cos(min(field_of_view, math.tau) / 2) - 1e-9, self.first * SIDE
        at, walls = at - corner, self._segments - corner
        most = min(len(self), (int(2 * reach / SIDE) + 2) ** 2)  # cells in one view
        parts, counts, near = [np.empty(0, np.int32)], np.zeros(len(at), np.int64), np.empty_like(walls)
        found = np.empty(max(_BATCH, most), np.int32)
        for first in range(0, len(at), len(found) // most):
            views = slice(first, first + len(found) // most)
            _visible(at[views], forward[views], float(reach), edge, self.shape, walls, near, found, counts[views])
            parts.append(found[: counts[views].sum()].copy())
        cells = np.concatenate(parts)
        return sparse.csr_array((np.ones(len(cells), np.float32), cells, offsets_of(counts)), (len(at), len(self)))

    def hidden(self, a: complex, b: complex) -> bool:
        """Whether a wall lies between two points."""
        return bool(
            shapely.intersects(np.array(self.walls, object), shapely.LineString(self.on_map(np.array([a, b])))).any()
        )

    def within(self, at: Points, radius: float) -> sparse.csr_array:
        """A row for each point, with the area (m²) of each cell that lies within `radius` (m) and behind no wall."""
        near = self.visible(at, radius + SIDE / 2)
        apart = np.abs(self.centres[near.indices] - at[owners(np.diff(near.indptr))])
        near.data = np.clip((radius - apart) / SIDE + 0.5, 0, 1) * SIDE**2
        return near

    @cached_property
    def neighbours(self) -> Ints:
        """[direction, cell]: the next cell that way, or the cell itself where a wall or the rim is in between."""
        near = self.visible(self.centres, 1.5 * SIDE).tocoo()
        step = self.centres[near.col] - self.centres[near.row]
        found, moves = np.tile(np.arange(len(self)), (len(STEPS), 1)), step != 0
        found[direction_of(step[moves]), near.row[moves]] = near.col[moves]
        return found

    @cached_property
    def _segments(self) -> Points:
        ends = [pair for wall in self.walls for pair in pairwise(self.local(shapely.get_coordinates(wall)))]
        return np.array([(a, b) for a, b in ends if a != b], dtype=np.complex128).reshape(-1, 2)


def direction_of(velocity: Points) -> Ints:
    """The number of the nearest of the `HEADINGS`."""
    return np.rint(np.angle(velocity) * len(STEPS) / math.tau).astype(np.int64) % len(STEPS)


@kernel
def _visible(
    at: Points,
    forward: Points,
    reach: float,
    edge: float,
    shape: tuple[int, int],
    walls: Points,
    near: Points,
    found: NDArray[np.int32],
    counts: Ints,
) -> None:
    """Write each view's cells to `found`, and their number to `counts`. `near` is scratch space like `walls`."""
    (rows, columns), total = shape, 0
    for view in range(len(at)):
        here, in_reach, latest = at[view], 0, 0
        for wall in range(len(walls)):
            if length(to_segment(here, walls[wall, 0], walls[wall, 1] - walls[wall, 0])) < reach:
                near[in_reach, 0], near[in_reach, 1] = walls[wall, 0] - here, walls[wall, 1] - walls[wall, 0]
                in_reach += 1
        left, right = max(int((here.real - reach) / SIDE), 0), min(int((here.real + reach) / SIDE) + 1, columns)
        for row in range(max(int((here.imag - reach) / SIDE), 0), min(int((here.imag + reach) / SIDE) + 1, rows)):
            for column in range(left, right):
                sight = complex(column + 0.5, row + 0.5) * SIDE - here
                if dot(sight, sight) > reach**2 or dot(sight, forward[view]) < edge * length(sight):
                    continue
                for _ in range(in_reach):  # first the wall that hid the last cell, which probably hides this one
                    if crosses(sight, near[latest, 0], near[latest, 1]):
                        break
                    latest = latest + 1 if latest + 1 < in_reach else 0
                else:
                    found[total] = row * columns + column
                    counts[view] += 1
                    total += 1
