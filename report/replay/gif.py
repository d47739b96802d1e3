"""Scenes as an animated GIF: its layout, its frames and its palette. `gif_layers.py` draws the map."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from passerby.report.replay import gif_layers as layers
from passerby.report.replay.featuring import NOTHING
from passerby.report.replay.legend import COLOURS, layers_of
from passerby.report.replay.scene import Clip, Scene
from passerby.report.replay.timelines import TimedPrediction, Timeline
from passerby.report.style import figure, literal
from passerby.tracks import InputError

_FRAME = 0.08  # s; a GIF counts in hundredths
_HOLD = 1.5  # s for which the last frame of an episode stays, so that its end can be seen
_DEFAULT_SECONDS, _MAX_SECONDS = 30.0, 80.0  # s that a GIF lasts at most by default, and at all
_WIDTH, _DPI = 9.0, 100  # inches
_TITLE, _CAPTION, _LEGEND_ROW, _INDENT = 0.35, 0.26, 0.2, 0.14  # inches
_MAP_HEIGHTS = (2.5, 5.5)  # inches, the least and the most for all maps together
_FLAT = 0.5  # of its width; maps that are less high are clearly larger in a column than in a row
_LEGEND_COLUMNS = 8


def write_gif(scenes: Sequence[Scene], out: Path, title: str, speed: float | None) -> None:
    """Draw each frame of the clips, with the scenes side by side."""
    length = sum(clip.end - clip.start for clip in scenes[0].clips)
    speed = speed or max(2.0, round(length / _DEFAULT_SECONDS, 1))
    if length / speed > _MAX_SECONDS:
        raise InputError(
            f"that GIF would last {length / speed:.0f} s, and the limit is {_MAX_SECONDS:g}; raise the speed"
        )
    with figure(_WIDTH, _WIDTH) as drawing:
        axes = _lay_out(drawing, scenes, f"{title}, at {speed:g}\N{MULTIPLICATION SIGN}")
        palette, frames = _palette(), _frames(drawing, axes, scenes, _FRAME * speed)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [1000 * seconds for seconds in (*[_FRAME] * len(rest), _HOLD if scenes[0].episode else _FRAME)]
    first.save(
        out, format="GIF", save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0
    )


def _lay_out(drawing: Figure, scenes: Sequence[Scene], title: str) -> list[Axes]:
    """Size the figure, and add all that stands still. Flat maps go in a column, and others in a row."""
    names = {layer.name: layer.words for layer in layers_of(scenes)}
    sizes = np.array([clip.box[2:] - clip.box[:2] for clip in scenes[0].clips])
    aspect = float(np.median(sizes[:, 1] / sizes[:, 0]))
    rows, columns = (len(scenes), 1) if aspect < _FLAT else (1, len(scenes))
    width = (_WIDTH - _INDENT * (columns - 1)) / columns
    height = float(np.clip(rows * width * aspect, *_MAP_HEIGHTS)) / rows
    legend = _LEGEND_ROW * ceil(len(names) / _LEGEND_COLUMNS) + _INDENT
    top = legend + rows * (height + _CAPTION)
    drawing.set(dpi=_DPI, layout_engine="none", facecolor="none", figheight=top + _TITLE)
    _text(drawing, _INDENT, top + _TITLE / 2, literal(title), size=11, weight="bold", color=COLOURS["ink"])
    style = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1, "labelspacing": 0.3, "fontsize": 8}
    handles, labels = [layers.swatch(name) for name in names], list(names.values())
    drawing.legend(handles, labels, loc="lower left", ncols=_LEGEND_COLUMNS, labelcolor=COLOURS["soft"], **style)
    axes = []
    for number, scene in enumerate(scenes):
        left, bottom = (width + _INDENT) * (number % columns), top - (height + _CAPTION) * (number // columns + 1)
        share = np.array([left, bottom, width, height]) / np.tile(drawing.get_size_inches(), 2)
        axes.append(ax := drawing.add_axes(tuple(share)))
        layers.add_fixtures(ax, scene)
        words, colour = _heading(scene) if scene.episode or len(scenes) > 1 else ("", "ink")
        _text(drawing, left + _INDENT, bottom + height + _CAPTION / 2, literal(words), size=9, color=COLOURS[colour])
    return axes


def _text(drawing: Figure, x: float, y: float, words: str, **style: Any) -> Text:
    return drawing.text(x, y, words, transform=drawing.dpi_scale_trans, va="center", **style)


def _palette() -> Image.Image:
    """One for all frames, so that only what changes is stored: each colour, fading into each ground."""
    inks = [COLOURS[name] for name in ("ink", "seen", "robot", "goal", "person", "zone", "alarm", "traffic")]
    grounds = to_rgba_array([COLOURS[name] for name in ("floor", "sight", "furniture")])[:, :3]
    shares = np.array([0.08, 0.16, 0.27, 0.38, 0.47, 0.6, 0.7, 0.85, 1])[:, None, None, None]
    blends = grounds + shares * (to_rgba_array(inks)[:, None, :3] - grounds)
    plain = [grounds, grounds[:2].mean(axis=0), to_rgba_array(["white", COLOURS["soft"]])[:, :3]]
    palette = Image.new("P", (1, 1))
    palette.putpalette((255 * np.vstack([*plain, blends.reshape(-1, 3)])).round().astype(np.uint8).tobytes())
    return palette


def _frames(drawing: Figure, axes: list[Axes], scenes: Sequence[Scene], step: float) -> Iterator[Image.Image]:
    """What stands still is drawn once for each place, on a clear sheet that is laid over the robot's view."""
    canvas, right, top = FigureCanvasAgg(drawing), _WIDTH - _INDENT, drawing.get_figheight() - _TITLE
    clock = _text(drawing, right, top + _TITLE / 2, "", ha="right", color=COLOURS["soft"], size=10, animated=True)
    caption = _text(drawing, right, top - _CAPTION / 2, "", ha="right", color=COLOURS["ink"], size=10, animated=True)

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
    for clip in scenes[0].clips:
        if clip.box is not box:
            box = clip.box
            for ax in axes:
                layers.fill_with(ax, box)
            canvas.draw()  # type: ignore[no-untyped-call]
            fixtures = picture()
        for t in [*np.arange(clip.start, clip.end, step).tolist(), *[clip.end] * bool(scenes[0].episode)]:
            clock.set_text(_clock(scenes[0], clip, t))
            caption.set_text("" if scenes[0].zone else literal(_caption(*_featured(scenes[0], t), t)))
            below, above = list[Artist](), list[Artist]([clock, caption])
            for ax, scene in zip(axes, scenes, strict=True):
                own = min(t, scene.end)
                below += layers.sight(ax, scene, own)
                above += layers.moving(ax, scene, clip, own, _featured(scene, own)[1])
            frame = Image.new("RGBA", fixtures.size, COLOURS["floor"])
            for layer in sheet(below), fixtures, sheet(above):
                frame.alpha_composite(layer)
            yield frame.convert("RGB")


def _featured(scene: Scene, t: float) -> tuple[Timeline | None, TimedPrediction | None]:
    begun = bisect_right(scene.featured, t, key=lambda one: one[0])
    if not begun or (number := scene.featured[begun - 1][1]) == NOTHING:
        return None, None
    timeline = scene.timelines[number]
    return timeline, next((prediction for prediction in reversed(timeline.predictions) if prediction.t <= t), None)


def _heading(scene: Scene) -> tuple[str, str]:
    """The words above a map, and their colour."""
    if not scene.episode:
        return scene.name, "ink"
    outcome = scene.episode.outcome
    words = f"{scene.name} {outcome.verdict}"
    return (f"{words} ({outcome.scores})", "ink") if outcome.success else (words, "alarm")


def _caption(timeline: Timeline | None, prediction: TimedPrediction | None, t: float) -> str:
    if timeline is None:
        return ""
    parts = [timeline.fault.name] if timeline.fault else []
    parts += [f"QTC {state}" for since, state in timeline.states if since <= t][-1:]
    if prediction:
        name, probability = max(prediction.probabilities, key=lambda one: one[1])
        share = f" ({probability:.0%})" if np.isfinite(probability) else ""
        parts.append(f"{'bound for ' * (timeline.kind == 'track')}{name}{share}")
    return "   ".join(parts)


def _clock(scene: Scene, clip: Clip, t: float) -> str:
    if clip.day:
        return f"{clip.day}, {t // 3600 % 24:02.0f}:{t // 60 % 60:02.0f}:{t // 1 % 60:02.0f}"
    return f"{t - (scene.episode.start if scene.episode else 0):.1f} s"
