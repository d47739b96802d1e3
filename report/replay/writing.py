"""A dataset as one HTML file that plays offline, or as a GIF."""

import base64
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np

from passerby.core.files.output import PathLike, staged
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.scene import Scene
from passerby.report.replay.timelines import Timeline
from passerby.report.templates import render, setting_text
from passerby.tracks import Dataset, InputError

_GIF_WINDOW = 40.0  # s of movement by default


def write_replay(
    dataset: Dataset,
    out: PathLike,
    *,
    start: float | None = None,
    end: float | None = None,
    behaviours: BehaviourModel | None = None,
    encounters: EncounterClassifier | None = None,
    fit: bool = True,
    speed: float | None = None,
    title: str = "Replay",
    force: bool = False,
) -> dict[str, Any]:
    """Write a replay of a dataset, as an interactive page or a GIF.

    Unless both `start` and `end` are given, it plays ten minutes of movement (40 s in a GIF): from the start, up to
    the end, or where the robot saw most. Times in which nothing moves are skipped.

    Args:
        dataset: The data to replay.
        out: The file to write, ending in `.html` or `.gif`.
        start: The first time, on the data's own clock (s). By default it is chosen as described above.
        end: The last time, on the same clock (s). By default it is chosen as described above.
        behaviours: A fitted behaviour model, whose predictions are shown. By default none.
        encounters: A fitted encounter classifier, whose predictions are shown. By default none.
        fit: Whether to learn a model that is not given, if there are enough data besides those that it then
            classifies. By default it is learned.
        speed: Times real time. By default 1 for a page; a GIF plays at 2, or faster so as to last 30 s.
        title: The heading. By default "Replay".
        force: Whether to replace an existing file. By default it is refused.

    Returns:
        The `start`, `end` and length in `seconds`, the numbers of `tracks` and `encounters`, and where the `models`
        came from.
    """
    suffix = Path(out).suffix.lower()
    if suffix not in (".html", ".htm", ".gif"):
        raise InputError(f"{out}: a replay's name must end in .html or .gif")
    if speed is not None and not 0.1 <= speed <= 1000:
        raise InputError(f"the speed must be from 0.1 to 1000, not {speed:g}")
    with staged(out, force=force) as partial:
        excerpt = Excerpt.of(dataset, start, end, _GIF_WINDOW if suffix == ".gif" else None)
        scene = Scene.of(excerpt, behaviours, encounters, fit and "episode" not in dataset.manifest)
        if suffix == ".gif":
            from passerby.report.replay.gif import write_gif

            write_gif(scene, partial, title, speed)
        else:
            partial.write_text(_page(scene, dataset, title, speed or 1.0), encoding="utf-8")
    kinds = [timeline.kind for timeline in scene.timelines]
    return {
        "start": scene.clips[0].start,
        "end": scene.clips[-1].end,
        "seconds": float(np.diff(excerpt.clips).sum()),
        "tracks": kinds.count("track"),
        "encounters": kinds.count("encounter"),
        "models": scene.sources,
    }


def _page(scene: Scene, dataset: Dataset, title: str, speed: float) -> str:
    manifest = dataset.manifest
    facts = manifest.get("episode") or {key: manifest[key] for key in ("source", "seed") if key in manifest}
    text = json.dumps(_plain(scene), separators=(",", ":"), allow_nan=False)
    return render(
        "replay/web/page.html",
        title=title,
        facts={
            name: setting_text(round(value, 2) if isinstance(value, float) else value) for name, value in facts.items()
        },
        scene=scene,
        speed=speed,
        data=base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode(),
    )


def _plain(value: Any) -> Any:
    """As JSON takes it, to the centimetre and the hundredth of a second. Named tuples keep their names."""
    if isinstance(value, float):
        return None if np.isnan(value) else round(float(value), 2)
    if isinstance(value, np.ndarray):
        return value.round(2).tolist()
    if isinstance(value, Scene | Timeline) or hasattr(value, "_fields"):
        return {name: _plain(getattr(value, name)) for name in value.__match_args__}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
