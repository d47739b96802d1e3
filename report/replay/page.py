"""Scenes as one HTML file. Its template, style and scripts are in `web`."""

import base64
import gzip
import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from passerby.report.replay.faults import FALSE_TRACK
from passerby.report.replay.legend import COLOURS, SYMBOLS, layers_of
from passerby.report.replay.scene import Scene
from passerby.report.replay.timelines import Timeline
from passerby.report.replay.traces import TRAIL
from passerby.report.replay.traffic import LEVELS
from passerby.report.templates import render

_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=[ms]\b)")


def page_text(scenes: Sequence[Scene], title: str, speed: float) -> str:
    """The page that plays these scenes side by side."""
    style = {"colours": COLOURS, "symbols": SYMBOLS, "trail": TRAIL, "shades": LEVELS, "falseTrack": FALSE_TRACK.name}
    text = json.dumps(_plain({"scenes": scenes, "style": style}), separators=(",", ":"), allow_nan=False)
    return render(
        "replay/web/page.html",
        title=title,
        facts=[fact for fact in scenes[0].facts if all(fact in scene.facts for scene in scenes)],
        scenes=scenes,
        layers=layers_of(scenes),
        sources=dict.fromkeys(source for scene in scenes for source in scene.sources),
        colours=COLOURS,
        symbols=SYMBOLS,
        speed=speed,
        unbroken=partial(_BEFORE_A_UNIT.sub, "\N{NO-BREAK SPACE}"),
        data=base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode(),
    )


def _plain(value: Any) -> Any:
    """As JSON takes it, to the centimetre and the hundredth of a second. Named tuples keep their names."""
    if isinstance(value, float):  # rounded just as an array is, so that equal times stay equal
        return None if np.isnan(value) else round(value * 100) / 100
    if isinstance(value, np.ndarray):
        return value.round(2).tolist()
    if isinstance(value, Scene | Timeline) or hasattr(value, "_fields"):
        return {name: _plain(getattr(value, name)) for name in value.__match_args__}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
