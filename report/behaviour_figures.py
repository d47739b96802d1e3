"""Figures of a behaviour model."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from passerby.core.arrays import owners, points
from passerby.qsr import BehaviourModel
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.report.maps import plot_tracks, plot_world
from passerby.report.style import INK, SEEN, literal
from passerby.tracks import Tracks

TITLE_WIDTH = 44  # characters in a line of a description
_ARROWS_ACROSS = 11  # squares along the longer side of the picture, each of which may hold an arrow
_ARROW_LENGTH = 0.85  # of a square's side, so that arrows do not touch
_LEAST_TRAFFIC = 0.25  # of the busiest square's, for a square to get an arrow


def plot_behaviour(ax: Axes, model: BehaviourModel, tracks: Tracks, behaviour: int) -> None:
    """Draw one behaviour's tracks with arrows for their direction, titled with its description and its share.

    Args:
        ax: The Matplotlib axes to draw on.
        model: A fitted behaviour model.
        tracks: The tracks to choose from.
        behaviour: The behaviour's number, from 0.
    """
    plot_members(ax, model, tracks[model.predict(tracks) == behaviour], behaviour)


def plot_members(ax: Axes, model: BehaviourModel, own: Tracks, behaviour: int) -> None:
    """`plot_behaviour`, for tracks that are known to be of this behaviour."""
    plot_world(ax, model.world_, names=False)
    plot_tracks(ax, own, most=80)
    _plot_arrows(ax, own)
    share = model.sizes_[behaviour] / model.sizes_.sum()
    words = textwrap.fill(model.descriptions_[behaviour], TITLE_WIDTH)
    ax.set_title(literal(f"Behaviour {behaviour}, {share:.0%}\n{words}"), size=7.5, color=INK, loc="left", pad=2, y=1)


def _plot_arrows(ax: Axes, tracks: Tracks) -> None:
    """An arrow in the mean direction of the steps, in each square that many of the tracks cross."""
    at, within = points(tracks.xy), np.diff(owners(tracks.lengths)) == 0
    if not within.any():
        return
    at, steps, side = at[:-1][within], np.diff(at)[within], max(ax.dataLim.size) / _ARROWS_ACROSS
    square = np.unique(((at - at.mean()) / side).round(), return_inverse=True)[1]
    ways, places = np.zeros((2, square.max() + 1), np.complex128)
    np.add.at(ways, square, steps)
    np.add.at(places, square, at)
    busy = np.abs(ways) > _LEAST_TRAFFIC * np.abs(ways).max()
    places, ways = (places / np.bincount(square))[busy], _ARROW_LENGTH * side * np.sign(ways[busy])
    style: dict[str, Any] = {"color": INK, "edgecolor": "white", "linewidth": 0.4, "width": 0.009, "zorder": 6}
    ax.quiver(
        places.real, places.imag, ways.real, ways.imag, angles="xy", scale_units="xy", scale=1, pivot="mid", **style
    )


def plot_target_area(ax: Axes, model: BehaviourModel, track: Tracks, grid: OccupancyGrid) -> None:
    """Draw one track, and where its person is expected to go.

    Args:
        ax: The Matplotlib axes to draw on.
        model: A fitted behaviour model.
        track: The one track seen so far.
        grid: The occupancy that is predicted for it.
    """
    plot_world(ax, model.world_, names=False)
    shown = np.ma.masked_less(grid.values / grid.values.max().clip(1e-12), 0.03)
    limits = ax.axis()
    ax.imshow(shown, origin="lower", extent=grid.extent, cmap="YlOrRd", vmin=0, vmax=1, interpolation="nearest")
    ax.plot(*track.xy.T, color=SEEN, lw=2)
    ax.scatter(track.xy[-1, 0], track.xy[-1, 1], color=SEEN, s=18, zorder=5)
    ax.axis(limits)
