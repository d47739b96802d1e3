"""A dataset as one HTML file that plays offline, or as a GIF."""

from pathlib import Path
from typing import Any

import numpy as np

from passerby.core.files.output import PathLike, staged
from passerby.dynamics import TrafficModel
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.report.replay.excerpt import Excerpt, is_episode
from passerby.report.replay.page import page_text
from passerby.report.replay.scene import Scene, side_by_side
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
    traffic: TrafficModel | None = None,
    beside: Dataset | None = None,
    fit: bool = True,
    speed: float | None = None,
    title: str = "Replay",
    force: bool = False,
) -> dict[str, Any]:
    """Write a replay of a dataset, as an interactive page or a GIF.

    Unless both `start` and `end` are given, it plays ten minutes of movement (40 s in a GIF): from the start, up to
    the end, or where the robot saw most. Times in which nothing moves are skipped. An episode plays whole.

    Args:
        dataset: The data to replay.
        out: The file to write, ending in `.html` or `.gif`.
        start: The first time, on the data's own clock (s). By default it is chosen as described above.
        end: The last time, on the same clock (s). By default it is chosen as described above.
        behaviours: A fitted behaviour model, whose predictions are shown. By default none.
        encounters: A fitted encounter classifier, whose predictions are shown. By default none.
        traffic: A fitted traffic model, which is shown as a layer of the map. By default none.
        beside: Another policy's run of the same episode, which plays side by side with it. By default none.
        fit: Whether to learn a behaviour or encounter model that is not given, if there are enough data besides those
            that it then classifies. By default it is learned.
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
    if beside is not None:
        _check_same_episode(dataset, beside)
    with staged(out, force=force) as partial:
        seconds, fit = _GIF_WINDOW if suffix == ".gif" else None, fit and "episode" not in dataset.manifest
        excerpts = [Excerpt.of(one, start, end, seconds) for one in (dataset, beside) if one is not None]
        scenes = [Scene.of(excerpt, behaviours, encounters, fit, traffic) for excerpt in excerpts]
        scenes = side_by_side(scenes) if beside is not None else scenes
        if suffix == ".gif":
            from passerby.report.replay.gif import write_gif

            write_gif(scenes, partial, title, speed)
        else:
            partial.write_text(page_text(scenes, title, speed or 1.0), encoding="utf-8")
    clips, kinds = scenes[0].clips, [timeline.kind for timeline in scenes[0].timelines]
    return {
        "start": clips[0].start,
        "end": clips[-1].end,
        "seconds": max(excerpt.seconds for excerpt in excerpts),
        "tracks": kinds.count("track"),
        "encounters": kinds.count("encounter"),
        "models": scenes[0].sources,
    }


def _check_same_episode(*datasets: Dataset) -> None:
    if not all(map(is_episode, datasets)):
        raise InputError("only recorded episodes can be played side by side, such as those of `PolicyResults.replays`")
    first, second = (dataset.table("robot", ["t", "x", "y"]).sort_values("t").to_numpy()[:1] for dataset in datasets)
    if not np.array_equal(first, second):
        raise InputError("these are not runs of the same episode: the robot starts at another time or place")
