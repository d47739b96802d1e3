"""TrajNet++: JSON lines, each a pose (`track`) or a window to predict in (`scene`). L-CAS comes in this form."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, changes
from passerby.core.errors import InputError
from passerby.core.files.json_input import SUFFIXES, documents, opening
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import files_in, frame_step, in_turn
from passerby.tracks.formats.trajnet_categories import OBSERVED, PREDICTED, scene_tags
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.cells import names

USUAL_FPS = 2.5
SCENE_FRAMES = OBSERVED + PREDICTED
MAX_FRAMES = 10**8
_DECIMALS = 7  # of a metre or a second; far finer than any sensor
_ON_FRAME = 0.01  # of a frame; a pose this near counts as taken at it


def files(path: Path) -> list[Path]:
    """The files of scenes or poses."""
    return [file for file in files_in(path, *SUFFIXES) if re.search(r'\{\s*"(scene|track)"\s*:\s*\{', opening(file))]


def read(path: Path, *, fps: float | None = None) -> Dataset:
    """One file, or a folder's in turn. `fps` is poses a second, as in the scenes, whatever the step in `f`."""
    table = in_turn(files(path) if path.is_dir() else [path], partial(_read_file, fps=fps))
    predicted = table.pop("predicted")
    return Dataset.from_table(table[~predicted], dropped={"prediction": int(predicted.sum())})


def write(dataset: Dataset, file: Path, *, fps: float | None = None) -> int:
    """Write the tracks at `fps`, by default their own rate, and return the number of poses.

    Each unbroken run of 21 frames is a scene, tagged with its category.
    A track whose id is not an integer is numbered, and has a `name`.
    """
    tracks = as_paths(dataset, Tracks)
    step = _usual_step(tracks)
    fps = fps or float(f"{1 / step:.7g}")
    if tracks.durations.clip(max=tracks.lengths * 1.5 * step).sum() * fps > MAX_FRAMES:
        raise InputError(f"at {fps:g} frames a second, the tracks are past the limit of {MAX_FRAMES:,} poses")
    origin, reach = tracks.t.min(), 1.5 * max(step * fps, 1.0)
    framed = [_on_frames((track.t - origin) * fps, track.xy, reach) for track in tracks]
    owner = np.repeat(np.arange(len(tracks)), [len(part) for part in framed])
    f, x, y = np.concatenate(framed).T
    ids = pd.Series(tracks.ids[owner]).infer_objects()
    numbered = pd.api.types.is_integer_dtype(ids)
    poses = pd.DataFrame(
        {"f": f.astype(np.int64) + round(origin * fps), "p": ids if numbered else owner, "x": x, "y": y}
    )
    scenes = _scenes(poses)
    with file.open("w", encoding="utf-8", newline="") as stream:
        for kind, rows in [
            ("scene", scenes.assign(fps=fps, tag=scene_tags(scenes, poses.round(_DECIMALS)))),
            ("track", (poses if numbered else poses.assign(name=ids)).sort_values("f", kind="stable")),
        ]:
            for start in range(0, len(rows), 100_000):
                lines = rows.iloc[start : start + 100_000].to_json(
                    orient="records", lines=True, double_precision=_DECIMALS
                )
                stream.writelines(f'{{"{kind}":{line}}}\n' for line in lines.splitlines())
    return len(poses)


def _read_file(file: Path, fps: float | None) -> pd.DataFrame:
    poses, rates = [], set[float]()
    for line, document in documents(file):
        try:
            if (pose := document.get("track")) is None:
                rates |= {float(rate)} if (rate := document["scene"].get("fps")) else set()
                continue
            x, y, person = pose["x"], pose["y"], pose["name"] if "name" in pose else pose["p"]
            position = (np.nan, np.nan) if x is None or y is None else (float(x), float(y))
            predicted = pose.get("prediction_number") is not None
            poses.append((None if person is None else str(person), float(pose["f"]), *position, predicted))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"line {line}: expected a scene, or a track with the numbers f, p, x and y") from error
    if not poses:
        raise InputError('no tracks: there is no line such as {"track": {"f": 0, "p": 1, "x": 2.0, "y": 3.0}}')
    if not fps and (len(rates) > 1 or not all(0 < rate < np.inf for rate in rates)):
        raise InputError(f"the scenes have the frame rates {sorted(rates)[:5]}; choose one with --fps")
    table = pd.DataFrame(poses, columns=["track", "frame", "x", "y", "predicted"])
    t = table["frame"] / (frame_step(table) * (fps or max(rates, default=USUAL_FPS)))
    return table.assign(track=names(table["track"]), t=t)[[*Tracks.columns(), "predicted"]]


def _usual_step(tracks: Tracks) -> float:
    steps = np.delete(np.diff(tracks.t), tracks.last[:-1])
    if not len(steps):
        raise InputError("no track has two poses, so there is no frame rate")
    median = np.quantile(steps, 0.5, method="lower")
    return float(steps[np.abs(steps / median - 1) < 0.1].mean())  # the mean cancels the rounding of large times


def _on_frames(frames: Floats, xy: Floats, reach: float) -> Floats:
    """Rows of a whole frame number, x and y; none between poses that are more than `reach` frames apart."""
    breaks = np.flatnonzero(np.diff(frames) > reach)
    firsts, lasts = np.ceil(frames[[0, *breaks + 1]] - _ON_FRAME), np.floor(frames[[*breaks, -1]] + _ON_FRAME)
    whole = np.concatenate([np.arange(first, last + 1) for first, last in zip(firsts, lasts, strict=True)])
    whole = whole if len(whole) else frames[:1].round()  # a track between two frames is kept, at the nearer
    return np.column_stack([whole, *(np.interp(whole, frames, axis) for axis in xy.T)])


def _scenes(poses: pd.DataFrame) -> pd.DataFrame:
    """If no run is long enough, the longest is the one scene, since only a scene can state the frame rate."""
    run = changes(poses["p"].to_numpy(), poses["f"].to_numpy() - np.arange(len(poses))).cumsum()
    windows = poses.groupby([run, poses.groupby(run).cumcount() // SCENE_FRAMES])
    scenes = windows.agg(p=("p", "first"), s=("f", "first"), e=("f", "last"))
    length = scenes["e"] - scenes["s"] + 1
    scenes = scenes[length == SCENE_FRAMES] if length.max() == SCENE_FRAMES else scenes.iloc[[length.argmax()]]
    return scenes.reset_index(drop=True).reset_index(names="id")


READER = Reader("trajnet", files, read, aliases=("lcas",), has_own_syntax=True)
