"""Figures of a behaviour model and of its scores."""

import math
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from passerby.qsr import BehaviourModel
from passerby.qsr.occupancy import Grid
from passerby.report.maps import plot_tracks, plot_world
from passerby.report.style import GREY, INK, literal
from passerby.tracks import Tracks
from passerby.tracks.arrays import Floats

_COLOURS = {
    "default": "C0",
    "paper": "C1",
    "paper, QDC only": "C3",
    "k-means on coordinates": "C2",
    "EM on trajectories": "C4",
    "forest on angle, speeds and distance": "C2",
}


def plot_behaviours(figure: FigureBase, model: BehaviourModel, tracks: Tracks, columns: int = 4) -> None:
    """A panel for each behaviour."""
    labels = model.predict(tracks)
    for behaviour in range(model.n_behaviours_):
        ax = figure.add_subplot(math.ceil(model.n_behaviours_ / columns), columns, behaviour + 1)
        _plot_members(ax, model, tracks[labels == behaviour], behaviour)


def plot_target_area(ax: Axes, model: BehaviourModel, track: Tracks, grid: Grid) -> None:
    """One track, and the grid of where its person is expected."""
    plot_world(ax, model.world_, names=False)
    shown = np.ma.masked_less(grid.values / grid.values.max().clip(1e-12), 0.03)
    limits = ax.axis()
    ax.imshow(shown, origin="lower", extent=grid.extent, cmap="YlOrRd", vmin=0, vmax=1, interpolation="nearest")
    ax.plot(*track.xy.T, color="C0", lw=2)
    ax.scatter(track.xy[-1, 0], track.xy[-1, 1], color="C0", s=18, zorder=5)
    ax.axis(limits)


def plot_curves(ax: Axes, scores: pd.DataFrame, along: str = "seen") -> None:
    """A line for each method, from rows of `method,mean,low,high`, with its interval shaded."""
    for method, rows in scores.groupby("method", sort=False):
        rows, colour = rows.sort_values(along), _COLOURS.get(method, GREY)
        if len(rows) > 1:
            ax.plot(rows[along], rows["mean"], color=colour, label=method)
            ax.fill_between(
                rows[along], rows["low"].clip(0), rows["high"].clip(upper=1), color=colour, alpha=0.15, lw=0
            )


def plot_hit_rates(ax: Axes, areas: Mapping[str, Floats]) -> None:
    """How many of the people a target area holds, against its size."""
    sizes = np.geomspace(0.1, 500, 100)
    for method, needed in areas.items():
        ax.plot(sizes, (needed <= sizes[:, None]).mean(axis=1), color=_COLOURS.get(method, GREY), label=method)
    ax.set(xscale="log", xlabel="size of the target area (m²)", ylabel="hit rate", ylim=(0, 1))


def _plot_members(ax: Axes, model: BehaviourModel, members: Tracks, behaviour: int) -> None:
    plot_world(ax, model.world_, names=False)
    plot_tracks(ax, members, most=80)
    title = f"{behaviour}: {model.descriptions_[behaviour]} ({model.sizes_[behaviour] / model.sizes_.sum():.0%})"
    ax.set_title(literal(textwrap.fill(title, 40)), size=7.5, color=INK)
