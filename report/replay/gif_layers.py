"""The layers of a GIF's map, as matplotlib artists. They look like those of the page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Polygon, Wedge
from matplotlib.path import Path as Outline

from passerby.core.arrays import Floats
from passerby.report.replay.episode import RecordedEpisode
from passerby.report.replay.faults import FALSE_TRACK
from passerby.report.replay.legend import COLOURS, SYMBOLS
from passerby.report.replay.scene import Clip, Scene
from passerby.report.replay.timelines import TimedPrediction
from passerby.report.replay.traces import TRAIL, Trace, present
from passerby.report.replay.traffic import LEVELS
from passerby.report.style import literal

_ARROW = np.array([0.75, -0.54 + 0.45j, -0.25, -0.54 - 0.45j])  # on the robot, in its radii
_LEAST_RADIUS = 0.004  # of the map's width, so that a body stays visible in a large building
_DARKEST_TRAFFIC = 0.47  # its opacity
_DISCS: dict[str, dict[str, Any]] = {
    "robot": {"fc": COLOURS["robot"], "lw": 0},
    "people": {"fc": COLOURS["person"], "lw": 0},
    "tracks": {"fc": "none", "ec": COLOURS["seen"], "lw": 1.6},
    "false": {"fc": "none", "ec": COLOURS["ink"], "lw": 1.2, "ls": ":"},
    "zone": {"fc": "none", "ec": COLOURS["zone"], "lw": 0.9},
    "goal": {"fc": "none", "ec": COLOURS["goal"], "lw": 2},
    "target": {"fc": "none", "ec": COLOURS["goal"], "lw": 2},
}
_LINES: dict[str, dict[str, Any]] = {
    "path": {"color": COLOURS["robot"], "lw": 2.4, "ls": (0, (1, 1))},
    "forecasts": {"color": COLOURS["seen"], "lw": 1, "ls": (0, (4, 3))},
}
_FILLS = {"view": (COLOURS["sight"], 1), "area": (COLOURS["goal"], 0.47), "traffic": (COLOURS["traffic"], 0.47)}


def swatch(layer: str) -> Artist:
    """A layer's sample for the legend."""
    if layer in SYMBOLS:
        return _symbol(layer, np.zeros(2))
    if layer in _LINES:
        return Line2D([], [], **_LINES[layer])
    if layer in _FILLS:
        return Patch(fc=_FILLS[layer][0], alpha=_FILLS[layer][1])
    disc = _DISCS[layer]
    if layer == "false":  # a marker's edge cannot be dotted
        return Line2D([], [], ls="", marker="$\N{DOTTED CIRCLE}$", ms=8, color=disc["ec"], mew=0.4)
    return Line2D([], [], ls="", marker="o", mfc=disc["fc"], mec=disc.get("ec", "none"), mew=disc["lw"])


def add_fixtures(ax: Axes, scene: Scene) -> None:
    """Add what never moves."""
    ax.set(autoscale_on=False)
    ax.set_axis_off()
    if scene.traffic:
        picture = np.tile(to_rgba_array(COLOURS["traffic"]), (*scene.traffic.shades.shape, 1))
        picture[..., 3] = _DARKEST_TRAFFIC * scene.traffic.shades / LEVELS
        extent = tuple(scene.traffic.box[[0, 2, 1, 3]])
        ax.imshow(picture, origin="lower", extent=extent, aspect="auto", interpolation="bilinear")
    ax.add_collection(PolyCollection(scene.furniture, fc=COLOURS["furniture"], ec=COLOURS["person"], lw=0.3))
    ax.add_collection(LineCollection(scene.walls, colors=COLOURS["ink"], lw=1.5, capstyle="round"))
    for name, x, y in scene.landmarks:
        ax.plot(x, y, "s", ms=2.5, color=COLOURS["soft"])
        style: dict[str, Any] = {"size": 6.5, "ha": "center", "color": COLOURS["soft"], "clip_on": True}
        ax.annotate(literal(name), (x, y), (0, 6), textcoords="offset points", **style)


def fill_with(ax: Axes, box: Floats) -> None:
    """Show all of the box, and as much around it as fills the axes at one scale."""
    middle, half = (box[:2] + box[2:]) / 2, ax.bbox.size * ((box[2:] - box[:2]) / ax.bbox.size).max() / 2
    ax.set(xlim=middle[0] + half[0] * np.array([-1, 1]), ylim=middle[1] + half[1] * np.array([-1, 1]))


def sight(ax: Axes, scene: Scene, t: float) -> list[Artist]:
    """The sensor's sector, with each wall's shadow over it in the floor's colour."""
    poses = [trace.pose(t) for trace in present(scene.robot, t)]
    if not (scene.sensor and poses and len(poses[0]) > 2):
        return []
    (reach, field), (x, y, heading), floor = scene.sensor, poses[0], COLOURS["floor"]
    sector = Wedge((x, y), reach, *np.degrees([heading - field / 2, heading + field / 2]), fc=COLOURS["sight"], lw=0)
    ends = np.concatenate([np.empty((0, 2, 2)), *(np.stack([wall[:-1], wall[1:]], axis=1) for wall in scene.walls)])
    ends = ends[shapely.dwithin(shapely.linestrings(ends), shapely.Point(x, y), reach)] @ [1, 1j] - complex(x, y)
    ways, far = np.sign(ends), 2 * np.abs(ends).max(initial=reach)
    corners = np.c_[ends, far * ways[:, 1], far * np.sign(ways.sum(axis=1)), far * ways[:, 0]] + complex(x, y)
    shadows = PolyCollection(list(np.stack([corners.real, corners.imag], axis=-1)), fc=floor, ec=floor, lw=0.5)
    return [ax.add_artist(sector), ax.add_artist(shadows)]


def moving(ax: Axes, scene: Scene, clip: Clip, t: float, prediction: TimedPrediction | None) -> list[Artist]:
    """All that lies above the fixtures at one time, from the floor up."""
    artists: list[Artist] = []
    for rings in filter(None, prediction.area if prediction else ()):
        outline = Outline.make_compound_path(*(Outline(ring, closed=True) for ring in rings))
        artists.append(PathPatch(outline, fc=COLOURS["goal"], alpha=0.27, lw=0))
    if scene.zone:
        artists += _discs(ax, _positions(scene.robot, t), scene.zone, _DISCS["zone"])
    if scene.episode:
        artists += _episode(ax, scene, scene.episode, t)
    return [ax.add_artist(artist) for artist in (*artists, *_bodies(ax, scene, clip, t))]


def _episode(ax: Axes, scene: Scene, episode: RecordedEpisode, t: float) -> Iterator[Artist]:
    if scene.zone and any(one.kind == "intrusion" and one.start <= t <= one.end for one in episode.events):
        yield from _discs(ax, _positions(scene.robot, t), scene.zone, {"fc": COLOURS["zone"], "alpha": 0.16, "lw": 0})
    for goal in [goal for goal in episode.goals if goal.t <= t][-1:]:
        yield from _discs(ax, [goal.at], goal.radius, _DISCS["goal"])
    if episode.target >= 0:
        yield from _discs(ax, _positions([scene.people[episode.target]], t), 1.6 * scene.radii[0], _DISCS["target"])
    for decision in [one for one in episode.decisions if one.t <= t <= one.end][-1:]:
        for probability, line in decision.forecasts:
            yield Line2D(*line.T, alpha=min(0.15 + 0.7 * probability, 1), **_LINES["forecasts"])
        yield Line2D(*decision.path.T, **_LINES["path"])
    yield from (_symbol(event.kind, event.at) for event in episode.events if event.t <= t)


def _bodies(ax: Axes, scene: Scene, clip: Clip, t: float) -> Iterator[Artist]:
    false = [track for track in scene.tracks if scene.timelines[track.timeline].fault == FALSE_TRACK]
    real = [track for track in scene.tracks if scene.timelines[track.timeline].fault != FALSE_TRACK]
    person, robot = (max(radius, _LEAST_RADIUS * np.ptp(ax.get_xlim())) for radius in scene.radii)
    times = np.linspace(t - TRAIL, t, int(10 * TRAIL) + 1)
    for layer, traces, colour, radius in (
        ("people", scene.people, "person", person),
        ("robot", scene.robot, "robot", robot),
        ("tracks", real, "seen", person),
    ):
        trails = [one.pose(times)[:, :2] for one in traces if one.t[0] <= t and one.t[-1] >= max(times[0], clip.start)]
        yield LineCollection(trails, colors=COLOURS[colour], lw=1.5, alpha=0.6, capstyle="round")
        yield from _discs(ax, _positions(traces, t), radius, _DISCS[layer])
    yield from _discs(ax, _positions(false, t), person, _DISCS["false"])
    for x, y, *heading in (trace.pose(t) for trace in present(scene.robot, t)):
        for angle in heading:
            arrow = complex(x, y) + robot * np.exp(1j * angle) * _ARROW
            yield Polygon(np.c_[arrow.real, arrow.imag], fc="white", lw=0)


def _positions(traces: list[Trace], t: float) -> list[Floats]:
    return [trace.pose(t)[:2] for trace in present(traces, t)]


def _discs(ax: Axes, centres: list[Floats], radius: float, style: dict[str, Any]) -> Iterator[Artist]:
    if centres:
        places = {"offsets": centres, "offset_transform": ax.transData}
        yield EllipseCollection(2 * radius, 2 * radius, 0, units="xy", **places, **style)


def _symbol(kind: str, at: Floats) -> Line2D:
    colour, corners, _ = SYMBOLS[kind]
    outline = Outline([*corners, corners[0]], closed=True)
    return Line2D(*at[:, None], ls="", marker=outline, ms=8, mfc=COLOURS[colour], mew=0)
