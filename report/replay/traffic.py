"""A traffic model as a layer of the map."""

from typing import NamedTuple, Self

import numpy as np
import shapely

from passerby.core.arrays import Floats, Ints
from passerby.dynamics import TrafficModel
from passerby.dynamics.traffic.grid import SIDE
from passerby.report.replay.excerpt import Excerpt, is_episode
from passerby.tracks import InputError

LEVELS = 20  # of shade; the eye tells no more apart, and few levels keep the page small
_PEAK = 0.995  # the quantile of the cells that gets the darkest shade, so that one doorway does not bleach the rest
_MAIN = 0.2  # of a cell's walkers, that must go one way for it to get an arrow
_TIMES = 50  # in the window, over which the traffic is averaged
_SAME_WALLS = 0.5  # of each map's walls that the other must have too, within a cell; an edited map passes


class TrafficLayer(NamedTuple):
    """The walkers that a model expects during a replay. The rows of cells go up the map."""

    box: Floats  # left, bottom, right and top
    shades: Ints  # from 0 to `LEVELS`, by the square root of the density; 0 where the model never watched
    ways: Ints  # a bit for each of the eight directions, anticlockwise from x, in which many walk
    peak: str  # the walkers in a square metre that have the darkest shade

    @classmethod
    def of(cls, model: TrafficModel, excerpt: Excerpt) -> Self:
        """Raises InputError if the model is of another place."""
        centres, rates = model.density_grid(excerpt.time_at(np.linspace(0, excerpt.seconds, _TIMES)))
        box = np.append(centres[0, 0] - SIDE / 2, centres[-1, -1] + SIDE / 2)
        _check_place(model, excerpt, box)
        watched = (model.watched(centres.reshape(-1, 2)) * model.site.on_floor > 0).reshape(model.grid.shape)
        density = rates.sum(axis=2) * watched
        peak = float(np.quantile(density[density > 0], _PEAK)) if density.any() else 1.0
        shades = (LEVELS * np.sqrt(density / peak).clip(max=1)).round().astype(np.int64)
        is_main = (rates >= np.roll(rates, 1, axis=2)) & (rates > np.roll(rates, -1, axis=2))
        is_main &= (rates > _MAIN * density[..., None]) & (shades > LEVELS / 4)[..., None]
        return cls(box, shades, is_main @ (1 << np.arange(rates.shape[2])), f"{peak:.2g}")


def _check_place(model: TrafficModel, excerpt: Excerpt, box: Floats) -> None:
    if excerpt.apart:
        raise InputError("a traffic model cannot be shown on these data: each encounter was recorded in its own place")
    own, learned = (shapely.MultiLineString(list(world.walls)) for world in (excerpt.dataset.world, model.site.world))
    if (
        own.length
        and learned.length
        and (own & learned.buffer(SIDE)).length < _SAME_WALLS * max(own.length, learned.length)
    ):
        raise InputError("the traffic model is of another place: its walls are not those of these data")
    xy = excerpt.tracks.xy
    if len(xy) and not is_episode(excerpt.dataset) and not ((box[:2] <= xy) & (xy <= box[2:])).all(axis=1).any():
        raise InputError("the traffic model is of another place: no track of these data lies on its map")
