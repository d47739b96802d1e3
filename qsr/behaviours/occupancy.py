"""Occupancy grids: where each behaviour is expected on the map, and the target area that follows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from passerby.core.arrays import Bools, Floats, Ints, Points, changes, points
from passerby.core.errors import InputError
from passerby.dynamics.flow import Samples
from passerby.qsr.calculi.base import ROUNDING, Codes, Frames
from passerby.qsr.graphlets.codes import Graphlet
from passerby.qsr.graphlets.encoder import Encoder
from passerby.qsr.qdc import QDC
from passerby.tracks.world import World

MAX_VALUES = 400_000_000  # cells in one grid, which is 1.6 GB
_RING_CELL, _LEAST_WEIGHT = 0.05, 0.01  # m, and a graphlet's share of a centre; as in the authors' software
_EDGE = 1e-5  # m; a cell whose centre is on the very edge of a wall is blocked, however the sums round
_CELL, _HEADINGS, _BLUR = 0.25, 8, 0.3  # m, sectors and m; tuned by hand
_HEADING_BLUR = 0.6  # sectors, so that a heading near the edge of a sector also counts in the next
_RING_MARGIN, _HEADING_MARGIN = 2.0, 1.5  # m of grid around all that was seen


@dataclass(frozen=True, eq=False)
class OccupancyGrid:
    """Values on square cells of the floor.

    Attributes:
        origin: the lower left corner as x + iy, in metres.
        cell: the side of a cell, in metres.
        values: indexed as `[..., row, column]`. Rows go along y, and columns along x.
    """

    origin: complex
    cell: float
    values: NDArray[np.floating[Any]]

    @classmethod
    def covering(cls, at: Points, margin: float, cell: float, layers: tuple[int, ...] = ()) -> "OccupancyGrid":
        """Make a grid of zeros over some points.

        Args:
            at: the points as x + iy, in metres.
            margin: metres to add on each side.
            cell: the side of a cell, in metres.
            layers: the sizes of any leading axes. By default there are none.

        Returns:
            The grid.
        """
        low = complex(at.real.min() - margin, at.imag.min() - margin)
        sides = (axis.max() + margin + ROUNDING for axis in ((at - low).imag, (at - low).real))
        shape = (*layers, *(int(side / cell) + 1 for side in sides))
        if np.prod(shape, dtype=float) > MAX_VALUES:
            size = f"{shape[-1] * cell:,.0f} by {shape[-2] * cell:,.0f} m"
            raise InputError(f"a grid of {size} is past the limit; is a coordinate wrong, or not in metres?")
        return cls(low, cell, np.zeros(shape, dtype=np.float32))

    @property
    def centres(self) -> Points:
        """The centre of each cell."""
        rows, columns = np.indices(self.values.shape[-2:])
        return np.asarray(self.origin + (columns + 0.5 + 1j * (rows + 0.5)) * self.cell)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top, as matplotlib's `imshow` takes them."""
        rows, columns = self.values.shape[-2:]
        left, bottom = self.origin.real, self.origin.imag
        return left, left + columns * self.cell, bottom, bottom + rows * self.cell

    def cells(self, at: Points) -> tuple[Ints, Ints, Bools]:
        """Find the cells of points.

        Args:
            at: the points as x + iy, in metres.

        Returns:
            Each point's row, its column, and whether it is on the grid. Off the grid, the row and column are 0.
        """
        offset = (at - self.origin + ROUNDING * (1 + 1j)) / self.cell
        row, column = np.floor(offset.imag).astype(np.int64), np.floor(offset.real).astype(np.int64)
        inside = (row >= 0) & (row < self.values.shape[-2]) & (column >= 0) & (column < self.values.shape[-1])
        return row * inside, column * inside, inside

    def area(self, level: float = 0.5) -> shapely.Geometry:
        """Outline the best cells of a grid that has one layer.

        Args:
            level: the share of the greatest value that a cell must reach. The default is 0.5.

        Returns:
            A shapely geometry, in metres.
        """
        row, column = np.nonzero((self.values >= level * self.values.max()) & (self.values > 0))
        cells = shapely.union_all(shapely.box(column, row, column + 1, row + 1))  # whole numbers leave no slivers
        return shapely.transform(cells, lambda xy: xy * self.cell + [self.origin.real, self.origin.imag])


def ring_grids(
    centres: Floats, graphlets: list[Graphlet], encoder: Encoder, world: World, seen: Points
) -> OccupancyGrid:
    """The paper's grids [behaviour, row, column]: each graphlet adds its episodes' distance rings."""
    if QDC not in encoder.calculi:
        raise InputError("occupancy grids are drawn from distance rings, so the calculi must include qdc")
    weights = np.zeros((len(centres), len(encoder.objects), len(QDC.labels)), dtype=np.float32)
    for behaviour, column in np.argwhere(centres > _LEAST_WEIGHT):
        graphlet = graphlets[column]
        for relations in graphlet.episodes:
            band = QDC.labels.index(relations[encoder.calculi.index(QDC)])
            weights[behaviour, encoder.objects.index(graphlet.object), band] += centres[behaviour, column]
    weights[..., QDC.labels.index("ignore")] = 0  # it has no outer edge to draw

    outline = points(shapely.get_coordinates(list(world.walls))) if world.walls else np.append(seen, encoder.points)
    grid = OccupancyGrid.covering(outline, 0.0 if world.walls else _RING_MARGIN, _RING_CELL, (len(centres),))
    rings = _rings(
        grid.origin, grid.values.shape[1:], tuple(encoder.points), tuple(world.walls), tuple(world.furniture)
    )
    values = np.zeros((len(centres), len(rings.lengths)), np.float32)
    for bands, word in zip(rings.bands, encoder.object_of, strict=True):
        if weights[:, word].any():
            values += weights[:, word][:, bands]
    values *= rings.free
    values /= values.max(axis=1, keepdims=True).clip(1e-12)
    return replace(grid, values=values.repeat(rings.lengths, axis=1).reshape(grid.values.shape))


class _Rings(NamedTuple):
    """A grid's cells, row after row, in runs that lie in the same ring of every landmark."""

    lengths: Ints
    free: Bools
    bands: list[Codes]  # of each run, for each landmark


@lru_cache(maxsize=1)  # the models of an evaluation are all of one place
def _rings(
    origin: complex,
    shape: tuple[int, ...],
    landmarks: tuple[complex, ...],
    walls: tuple[shapely.LineString, ...],
    furniture: tuple[shapely.Polygon, ...],
) -> _Rings:
    cells = OccupancyGrid(origin, _RING_CELL, np.empty(shape, np.float32)).centres.ravel()
    free = np.ones(len(cells), dtype=bool)
    if walls:
        lines = shapely.MultiLineString(walls)
        blocked = shapely.union_all([lines.buffer(_RING_CELL / 2), *furniture])
        free = shapely.contains_xy((lines.convex_hull - blocked).buffer(-_EDGE), cells.real, cells.imag)

    def bands(at: Points) -> Iterator[Codes]:
        return (QDC.relate(Frames(at, landmark, at, landmark)) for landmark in np.array(landmarks)[:, None])

    first = np.flatnonzero(reduce(np.logical_or, map(changes, bands(cells)), changes(free)))
    return _Rings(np.diff(first, append=len(cells)), free[first], list(bands(cells[first])))


def heading_grids(samples: Samples, behaviours: Ints, count: int) -> OccupancyGrid:
    """Grids [behaviour, heading, row, column] of where each behaviour's own samples were, and which way bound."""
    grid = OccupancyGrid.covering(samples.at, _HEADING_MARGIN, _CELL, (count, _HEADINGS))
    row, column, _ = grid.cells(samples.at)
    np.add.at(grid.values, (behaviours, heading_sector(samples), row, column), 1.0)
    blur = (0, _HEADING_BLUR, _BLUR / _CELL, _BLUR / _CELL)
    ndimage.gaussian_filter(grid.values, blur, output=grid.values, mode=["constant", "wrap", "constant", "constant"])
    grid.values[:] /= grid.values.max()
    return grid


def heading_sector(samples: Samples) -> Ints:
    """Each sample's layer in `heading_grids`."""
    return np.asarray(np.rint(np.angle(samples.trend) / (2 * np.pi) * _HEADINGS).astype(np.int64) % _HEADINGS)
