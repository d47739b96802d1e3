"""Figures of a world, and of the paths in it. Each draws on the axis that it is given."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap

from passerby.core.arrays import changes
from passerby.core.errors import reading
from passerby.core.files.output import PathLike, staged
from passerby.report.style import GREY, INK, ROBOT, SEEN, START, TRUTH, figure, literal
from passerby.tracks import Dataset, Tracks, World, as_paths
from passerby.tracks.paths import MAX_GAP

if TYPE_CHECKING:
    from passerby.scenarios import Scenario

_SHADES = 7  # along a track
_BEHIND = {"boxstyle": "round,pad=0.1", "fc": "white", "alpha": 0.75, "lw": 0}  # a name, so that paths do not hide it


def plot_world(ax: Axes, world: World, *, names: bool = True, regions: bool = False) -> None:
    """Draw walls, furniture and landmarks to scale.

    Args:
        ax: The Matplotlib axes to draw on.
        world: The place to draw.
        names: Whether to label the landmarks. By default they are labelled.
        regions: Whether to draw the regions too. By default not.
    """
    ax.add_collection(
        PolyCollection(list(map(shapely.get_coordinates, world.furniture)), fc="#dcdcdc", ec=GREY, lw=0.4)
    )
    ax.add_collection(
        LineCollection(list(map(shapely.get_coordinates, world.walls)), colors=INK, lw=1.1 if names else 0.6)
    )
    for name, area in world.regions.items() if regions else ():
        ax.plot(*area.exterior.xy, color=GREY, lw=0.6, ls=":")
        ax.text(area.centroid.x, area.centroid.y, literal(name), color=GREY, size=7, ha="center", style="italic")
    marks = world.landmarks
    ax.scatter(marks["x"], marks["y"], s=14 if names else 3, marker="s", color=INK, zorder=4, lw=0)
    for name, x, y in marks[["name", "x", "y"]].to_numpy() if names else ():
        ax.annotate(
            literal(name), (x, y), (0, 4), textcoords="offset points", size=6.5, ha="center", zorder=5, bbox=_BEHIND
        )
    ax.set_aspect("equal")
    ax.autoscale_view()
    if names:
        ax.set(xlabel="x (m)", ylabel="y (m)")
    else:
        ax.set_axis_off()


def plot_tracks(ax: Axes, tracks: Tracks, *, most: int = 150) -> None:
    """Draw tracks, each orange at its start and blue at its end.

    Args:
        ax: The Matplotlib axes to draw on.
        tracks: The tracks to draw.
        most: The greatest number to draw, chosen evenly. By default 150.
    """
    tracks = tracks[:: len(tracks) // most + 1]
    rows = tracks.first[:, None] + np.outer(tracks.lengths - 1, np.linspace(0, 1, 3 * _SHADES + 1)).round().astype(int)
    shades = LinearSegmentedColormap.from_list("direction", [START, SEEN], _SHADES)
    for shade in range(_SHADES):  # one broken line for each, which a PDF or an SVG takes far faster than many pieces
        pieces = np.insert(tracks.xy[rows[:, 3 * shade : 3 * shade + 4]], 4, np.nan, axis=1)
        ax.plot(*pieces.reshape(-1, 2).T, color=shades(shade), lw=0.8, solid_capstyle="butt")


def plot_true_and_seen(ax: Axes, dataset: Dataset, *, seconds: float = 7200.0) -> None:
    """Draw where people walked, what the robot saw of them, and where it drove.

    Args:
        ax: The Matplotlib axes to draw on.
        dataset: The data to draw.
        seconds: How much to draw, from the first track (s). By default 7,200.
    """
    plot_world(ax, dataset.world)
    tracks = as_paths(dataset, Tracks)
    until = tracks.t.min(initial=np.inf) + seconds
    if "truth" in dataset:
        _plot_paths(ax, dataset.truth, "person", until, color=TRUTH, lw=0.6, label="true paths")
    if "robot" in dataset:
        _plot_paths(ax, dataset.robot.assign(robot=0), "robot", until, color=ROBOT, lw=0.7, label="robot")
    _plot_paths(ax, tracks.to_table(), "track", until, color=SEEN, lw=1.0, label="seen tracks")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def plot_scenario(ax: Axes, scenario: "Scenario") -> None:
    """Draw a scenario's world, with the robot's numbered waypoints and its charger.

    Args:
        ax: The Matplotlib axes to draw on.
        scenario: The scenario to draw.
    """
    plot_world(ax, scenario.world.geometry(), regions=True)
    ax.locator_params(nbins=20, steps=[1, 2, 5])
    ax.grid(color=TRUTH, lw=0.3)  # for reading off coordinates
    stops = {str(number): waypoint for number, waypoint in enumerate(scenario.robot.patrol)}
    for name, stop in (stops | ({"C": scenario.robot.charger} if scenario.robot.charger else {})).items():
        ax.scatter(*stop.at, s=90, color=ROBOT, zorder=3, lw=0)
        ax.text(*stop.at, name, color="white", size=6.5, ha="center", va="center_baseline")
        if stop.heading is not None:
            ax.plot(*(stop.at + np.outer([0, 0.9], [np.cos(stop.heading), np.sin(stop.heading)])).T, color=ROBOT)


def _plot_paths(ax: Axes, poses: pd.DataFrame, key: str, until: float, **style: object) -> None:
    poses = poses[poses["t"] <= until].sort_values([key, "t"])
    breaks = np.flatnonzero(changes(pd.factorize(poses[key])[0]) | (poses["t"].diff() > MAX_GAP).to_numpy())
    x, y = (np.insert(poses[axis].to_numpy(), breaks, np.nan) for axis in "xy")
    ax.plot(x, y, **style)  # type: ignore[arg-type]


def save_scenario_picture(scenario: "Scenario", out: PathLike, *, force: bool = False) -> None:
    """Write `plot_scenario` as a picture, in the format that the file's suffix names."""
    with staged(out, force=force) as partial, figure(12, 10) as drawing, reading(out, ValueError):
        plot_scenario(drawing.subplots(), scenario)
        drawing.savefig(partial, format=Path(out).suffix[1:] or "png")
