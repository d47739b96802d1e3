"""Figures of a traffic model. Each draws on the axis that it is given."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, PowerNorm

from passerby.core.arrays import Bools, Floats
from passerby.dynamics.traffic.clock import Moment
from passerby.dynamics.traffic.grid import HEADINGS
from passerby.dynamics.traffic.model import TrafficModel
from passerby.report.maps import plot_world
from passerby.report.style import GREY, INK

_ARROWS = 45  # along the longer side of the map, at most
_LEAST_ARROW = 0.05  # of the busiest direction's traffic, below which no arrow is drawn
_UNWATCHED = "#e4e4e4"


def plot_traffic(ax: Axes, model: TrafficModel, time: Moment = None) -> None:
    """Draw the expected walkers as colour, and their main directions as arrows. What was never watched is grey.

    Args:
        ax: The Matplotlib axes to draw on.
        model: A model of tracks.
        time: When, as for the model's methods. By default the mean over all times.
    """
    centres, rates = model.density_grid(time)
    shown = _watched(model) > 0
    total = rates.sum(axis=2)
    norm = PowerNorm(0.5, 0, np.quantile(total[shown], 0.995))
    _plot_cells(ax, model, total, shown, "walkers in a square metre", cmap="YlOrBr", norm=norm)
    size = -(-max(shown.shape) // _ARROWS)
    rows, columns = (length // size for length in shown.shape)
    middles, flows = (
        values[: rows * size, : columns * size].reshape(rows, size, columns, size, -1).mean(axis=(1, 3))
        for values in (centres, rates * shown[..., None])
    )
    peaks = (flows >= np.roll(flows, 1, axis=2)) & (flows > np.roll(flows, -1, axis=2))
    strength = np.sqrt(flows / np.quantile(flows[flows > 0], 0.995)).clip(max=1) if flows.any() else flows
    row, column, way = np.nonzero(peaks & (strength**2 > _LEAST_ARROW))
    arrows = HEADINGS[way] * strength[row, column, way] * size * 0.35
    ax.quiver(*middles[row, column].T, arrows.real, arrows.imag, color=INK, scale=1, scale_units="xy", width=0.0018)


def plot_watched(ax: Axes, model: TrafficModel) -> None:
    """Draw for how long each place was in view. What was never watched is grey.

    Args:
        ax: The Matplotlib axes to draw on.
        model: A model of tracks.
    """
    minutes = _watched(model) / 60
    norm = LogNorm(min(0.1, minutes.max() / 10), minutes.max())
    _plot_cells(ax, model, minutes, minutes > 0, "minutes in view", cmap="GnBu", norm=norm)


def _watched(model: TrafficModel) -> Floats:
    return (model.observations_.exposure() * model.site.on_floor).reshape(model.grid.shape)


def _plot_cells(ax: Axes, model: TrafficModel, values: Floats, shown: Bools, label: str, **colours: Any) -> None:
    x, y = model.density_grid()[0].transpose(2, 0, 1)
    ax.set_facecolor(_UNWATCHED)
    mesh = ax.pcolormesh(x, y, np.ma.array(values, mask=~shown), rasterized=True, **colours)
    ax.figure.colorbar(mesh, ax=ax, label=label, shrink=0.8)
    plot_world(ax, model.site.world, names=False)
    for edge in shapely.get_parts(model.site.floor.boundary) if model.site.floor else ():
        ax.plot(*edge.xy, color=GREY, lw=0.6)
    ax.set_axis_on()
    ax.set(xlabel="x (m)", ylabel="y (m)")
