"""Figures of a behaviour model."""

import textwrap

import numpy as np
from matplotlib.axes import Axes

from passerby.qsr import BehaviourModel
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.report.maps import plot_tracks, plot_world
from passerby.report.style import INK, SEEN, literal
from passerby.tracks import Tracks


def plot_behaviour(ax: Axes, model: BehaviourModel, tracks: Tracks, behaviour: int) -> None:
    """Draw the tracks of one behaviour, titled with its description and its share of the training tracks.

    Args:
        ax: The Matplotlib axes to draw on.
        model: A fitted behaviour model.
        tracks: The tracks to choose from.
        behaviour: The behaviour's number, from 0.
    """
    plot_world(ax, model.world_, names=False)
    plot_tracks(ax, tracks[model.predict(tracks) == behaviour], most=80)
    share, words = model.sizes_[behaviour] / model.sizes_.sum(), textwrap.fill(model.descriptions_[behaviour], 42)
    ax.set_title(literal(f"Behaviour {behaviour}, {share:.0%}\n{words}"), size=7.5, color=INK, loc="left", pad=2, y=1)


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
