"""A scene as an animated GIF."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Polygon, Wedge
from matplotlib.path import Path as Outline
from PIL import Image

from passerby.core.arrays import Floats
from passerby.report.replay.scene import Clip, Scene, Trace
from passerby.report.replay.timelines import TimedPrediction, Timeline
from passerby.report.style import GREEN, INK, ROBOT, SEEN, figure, literal
from passerby.tracks import InputError

_FRAME = 0.08  # s; a GIF counts in hundredths
_DEFAULT_SECONDS, _MAX_SECONDS = 30.0, 80.0  # s that a GIF lasts at most by default, and at all
_ARROW = np.array([0.75, -0.54 + 0.45j, -0.25, -0.54 - 0.45j])  # on the robot, in its radii
_WIDTH, _DPI = 9.0, 100  # inches
_FLOOR, _FURNITURE, _PERSON, _SIGHT, _SOFT = "#f7f8fa", "#e3e6eb", "#9aa4b1", "#fde9c4", "#5f6b7a"  # as in replay.css


def write_gif(scene: Scene, out: Path, title: str, speed: float | None) -> None:
    """Draw each frame of the clips, with the featured timeline's prediction and target area."""
    length = sum(clip.end - clip.start for clip in scene.clips)
    speed = speed or max(2.0, round(length / _DEFAULT_SECONDS, 1))
    if length / speed > _MAX_SECONDS:
        raise InputError(
            f"that GIF would last {length / speed:.0f} s, and the limit is {_MAX_SECONDS:g}; raise the speed"
        )
    sizes = np.array([clip.box[2:] - clip.box[:2] for clip in scene.clips])
    with figure(_WIDTH, float(np.clip(_WIDTH * np.median(sizes[:, 1] / sizes[:, 0]), 2.5, 5.5)) + 0.7) as drawing:
        frames = _frames(drawing, scene, f"{title}, at {speed:g}\N{MULTIPLICATION SIGN}", _FRAME * speed)
        palette = _palette()
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(out, format="GIF", save_all=True, append_images=rest, duration=1000 * _FRAME, loop=0)


def _palette() -> Image.Image:
    """One for all frames, so that only what changes is stored: each colour, fading into each ground."""
    colours = to_rgba_array([INK, SEEN, ROBOT, GREEN, _PERSON, _SOFT, "white", _SIGHT])[:, None, None, :3]
    grounds = to_rgba_array([_FLOOR, _SIGHT, _FURNITURE])[:, None, :3]
    shares = np.array([0, 0.12, 0.27, 0.38, 0.47, 0.6, 0.7, 0.85, 1])[:, None]
    palette = Image.new("P", (1, 1))
    palette.putpalette((255 * (grounds + shares * (colours - grounds))).round().astype(np.uint8).tobytes())
    return palette


def _frames(drawing: Figure, scene: Scene, title: str, step: float) -> Iterator[Image.Image]:
    """What stands still is drawn once for each place, on a clear sheet that is laid over the robot's view."""
    drawing.set(dpi=_DPI, layout_engine="none", facecolor="none")
    canvas, band = FigureCanvasAgg(drawing), 0.35 / drawing.get_figheight()
    ax = drawing.add_axes((0, band, 1, 1 - 2 * band))
    _add_fixtures(ax, scene, title)
    clock = drawing.text(0.985, 1 - band / 2, "", ha="right", va="center", color=_SOFT, size=10, animated=True)
    caption = drawing.text(0.985, band / 2, "", ha="right", va="center", color=INK, size=10, animated=True)

    def sheet(artists: list[Artist]) -> Image.Image:
        canvas.get_renderer().clear()  # type: ignore[no-untyped-call]
        for artist in artists:
            drawing.draw_artist(artist)
            if artist.axes:
                artist.remove()
        return picture()

    def picture() -> Image.Image:
        return Image.fromarray(np.array(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]

    box, fixtures = None, Image.new("RGBA", (1, 1))
    for clip in scene.clips:
        if clip.box is not box:
            box = clip.box
            ax.set(xlim=box[::2], ylim=box[1::2])
            canvas.draw()  # type: ignore[no-untyped-call]
            fixtures = picture()
        for t in np.arange(clip.start, clip.end, step).tolist():
            timeline, prediction = _featured(scene, t)
            clock.set_text(_clock(clip, t))
            caption.set_text(literal(_caption(timeline, prediction, t)))
            frame = Image.new("RGBA", fixtures.size, _FLOOR)
            for layer in (
                sheet(_sight(ax, scene, t)),
                fixtures,
                sheet([*_bodies(ax, scene, t, prediction), clock, caption]),
            ):
                frame.alpha_composite(layer)
            yield frame.convert("RGB")


def _add_fixtures(ax: Axes, scene: Scene, title: str) -> None:
    ax.set(aspect="equal", autoscale_on=False)
    ax.set_axis_off()
    ax.add_collection(PolyCollection(scene.furniture, fc=_FURNITURE, ec=_PERSON, lw=0.3))
    ax.add_collection(LineCollection(scene.walls, colors=INK, lw=1.5, capstyle="round"))
    for name, x, y in scene.landmarks:
        ax.plot(x, y, "s", ms=2.5, color=_SOFT)
        ax.annotate(literal(name), (x, y), (0, 6), textcoords="offset points", size=6.5, ha="center", color=_SOFT)
    shown = {
        "robot": scene.robot and Line2D([], [], marker="o", ls="", color=ROBOT),
        "its view": scene.sensor and Patch(color=_SIGHT),
        "true person": scene.people and Line2D([], [], marker="o", ls="", color=_PERSON),
        "seen track": Line2D([], [], marker="o", ls="", mfc="none", mec=SEEN, mew=1.6),
        "target area": any(one.area for timeline in scene.timelines for one in timeline.predictions)
        and Patch(color=GREEN, alpha=0.47),
    }
    handles = {name: handle for name, handle in shown.items() if isinstance(handle, Artist)}
    spacing = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 1}
    ax.figure.legend(handles.values(), handles, loc="lower left", ncols=5, fontsize=8, labelcolor=_SOFT, **spacing)
    ax.figure.text(
        0.015,
        (1 + ax.get_position(original=True).y1) / 2,
        literal(title),
        va="center",
        size=11,
        weight="bold",
        color=INK,
    )


def _sight(ax: Axes, scene: Scene, t: float) -> list[Artist]:
    """The sensor's sector, with each wall's shadow over it in the floor's colour."""
    poses = [path[-1] for path in _trails(scene.robot, t, 0)]
    if not (scene.sensor and poses and len(poses[0]) > 2):
        return []
    (reach, field), (x, y, heading) = scene.sensor, poses[0]
    sector = Wedge((x, y), reach, *np.degrees([heading - field / 2, heading + field / 2]), fc=_SIGHT, lw=0)
    ends = np.concatenate([np.empty((0, 2, 2)), *(np.stack([wall[:-1], wall[1:]], axis=1) for wall in scene.walls)])
    ends = ends[shapely.dwithin(shapely.linestrings(ends), shapely.Point(x, y), reach)] @ [1, 1j] - complex(x, y)
    ways, far = np.sign(ends), 2 * np.abs(ends).max(initial=reach)
    corners = np.c_[ends, far * ways[:, 1], far * np.sign(ways.sum(axis=1)), far * ways[:, 0]] + complex(x, y)
    shadows = PolyCollection(list(np.stack([corners.real, corners.imag], axis=-1)), fc=_FLOOR, ec=_FLOOR, lw=0.5)
    return [ax.add_artist(sector), ax.add_collection(shadows, autolim=False)]


def _bodies(ax: Axes, scene: Scene, t: float, prediction: TimedPrediction | None) -> list[Artist]:
    artists: list[Artist] = []
    for rings in filter(None, prediction.area if prediction else ()):
        outline = Outline.make_compound_path(*(Outline(ring, closed=True) for ring in rings))
        artists.append(ax.add_artist(PathPatch(outline, fc=GREEN, alpha=0.27, lw=0)))
    least = 0.004 * np.ptp(ax.get_xlim())
    person, robot = (max(radius, least) for radius in scene.radii)
    for traces, colour, radius, fill in (
        (scene.people, _PERSON, person, _PERSON),
        (scene.robot, ROBOT, robot, ROBOT),
        (scene.tracks, SEEN, person, "none"),
    ):
        if trails := [path[:, :2] for path in _trails(traces, t, scene.trail)]:
            here = np.reshape([path[-1, :2] for path in _trails(traces, t, 0)], (-1, 2))
            places = {"offsets": here, "offset_transform": ax.transData}
            discs = EllipseCollection(
                2 * radius, 2 * radius, 0, units="xy", fc=fill, ec=colour, lw=1.6 * (fill == "none"), **places
            )
            lines = LineCollection(trails, colors=colour, lw=1.5, alpha=0.6, capstyle="round")
            artists += [ax.add_collection(one, autolim=False) for one in (lines, discs)[: 1 + bool(len(here))]]
    for x, y, *heading in (path[-1] for path in _trails(scene.robot, t, 0)):
        for angle in heading:
            arrow = complex(x, y) + robot * np.exp(1j * angle) * _ARROW
            artists.append(ax.add_artist(Polygon(np.c_[arrow.real, arrow.imag], fc="white", lw=0)))
    return artists


def _trails(traces: list[Trace], t: float, seconds: float) -> Iterator[Floats]:
    """What there is of each path in the `seconds` up to `t`."""
    for trace in traces:
        if trace.t[0] <= t <= trace.t[-1] + seconds:
            times = np.linspace(t - seconds, t, int(10 * seconds) + 1)
            yield np.transpose([np.interp(times, trace.t, column) for column in trace.at.T])


def _featured(scene: Scene, t: float) -> tuple[Timeline | None, TimedPrediction | None]:
    begun = bisect_right(scene.featured, t, key=lambda one: one[0])
    if not begun or t > (timeline := scene.timelines[scene.featured[begun - 1][1]]).end + 1:
        return None, None
    return timeline, next((prediction for prediction in reversed(timeline.predictions) if prediction.t <= t), None)


def _caption(timeline: Timeline | None, prediction: TimedPrediction | None, t: float) -> str:
    parts = [f"QTC {state}" for since, state in (timeline.states if timeline else ()) if since <= t][-1:]
    if timeline and prediction:
        name, probability = max(prediction.probabilities, key=lambda one: one[1])
        parts.append(
            f"{'bound for ' * (timeline.kind == 'track')}{name}"
            + f" ({probability:.0%})" * bool(np.isfinite(probability))
        )
    return "   ".join(parts)


def _clock(clip: Clip, t: float) -> str:
    return f"{clip.day}, {t // 3600 % 24:02.0f}:{t // 60 % 60:02.0f}:{t // 1 % 60:02.0f}" if clip.day else f"{t:.1f} s"
