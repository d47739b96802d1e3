"""How fast people walk in a table, which shows a wrong unit or a wrong column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from passerby.core.errors import InputError
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import PER_METRE, PER_SECOND

PLAUSIBLE = (0.1, 5.0)  # m/s
PLAUSIBLE_IN_WHOLE_SECONDS = (0.25, 3.5)  # narrower, since whole numbers are more often frames than seconds
_USUAL = 1.2  # m/s; an ordinary walk, against which the likeliest cause is chosen
_LEG = 1.0  # m; far above a tracker's noise
_LEAST_LEGS = 3  # the fewest whose median ignores one jump
_ROUNDING = 1e-3  # frames
_SHORTER = 0.5  # two people are usually more than twice as far apart as one person's successive poses
_WINDOWS, _WINDOW = 100, 2000  # rows looked at, in a long table


def walking_speed(tracks: Tracks) -> float | None:
    """The median speed over each metre walked, or None if people hardly move.

    Unlike the median over steps, this is not lowered by people who stand, nor raised by noise or single jumps.
    """
    speeds, starts = [], set(tracks.first.tolist())
    for start in range(0, len(tracks.t), max(len(tracks.t) // _WINDOWS, _WINDOW)):
        rows, since, origin = slice(start, start + _WINDOW), 0.0, 0j
        poses = zip(tracks.t[rows].tolist(), (tracks.xy[rows] @ [1, 1j]).tolist(), strict=True)
        for row, (t, at) in enumerate(poses, start):
            if row == start or row in starts:
                since, origin = t, at
            elif abs(at - origin) >= _LEG:
                speeds.append(abs(at - origin) / (t - since))
                since, origin = t, at
    return float(np.median(speeds)) if len(speeds) >= _LEAST_LEGS else None


def refuse_absurd_speed(tracks: Tracks) -> None:
    """Raise, with the likely cause, if nobody walks like this."""
    speed, whole = walking_speed(tracks), bool((tracks.t[:_WINDOW] % 1 == 0).all())
    least, most = PLAUSIBLE_IN_WHOLE_SECONDS if whole else PLAUSIBLE
    if speed is not None and not least <= speed <= most:
        raise InputError(
            f"the median walking speed is {speed:.3g} m/s, so probably {_cause(speed, whole)}. "
            "`passerby import` takes these options, and --any-speed if the data are right as they are"
        )


def refuse_wrong_unit(tracks: Tracks, metres_per_unit: float) -> None:
    """Raise if people hardly move in the unit that the user gave, but walk normally if the numbers are metres."""
    least, most = PLAUSIBLE
    if metres_per_unit >= 1 or (walking_speed(tracks) or 0.0) >= least:
        return
    speed = walking_speed(replace(tracks, xy=tracks.xy / metres_per_unit))
    if speed is not None and least <= speed <= most:
        raise InputError(
            f"people hardly move in that unit, but their median walking speed is {speed:.3g} m/s if the positions are "
            "in metres. Leave out --unit, or give `passerby import` --any-speed if the data are right as they are"
        )


def refuse_standstill(tracks: Tracks) -> None:
    """Raise if no position ever changes, as when the columns hold a placeholder."""
    if len(tracks.t) > len(tracks) and not (tracks.xy != np.repeat(tracks.xy[tracks.first], tracks.lengths, 0)).any():
        raise InputError(
            f"nobody moves: each track keeps one position, such as {tracks.xy[0, 0]:g}, {tracks.xy[0, 1]:g}. Are x "
            "and y the right columns? `passerby import` takes --any-speed if the data are right as they are"
        )


def refuse_swapped_ids(table: pd.DataFrame, header: Sequence[str], fps: float | None) -> None:
    """Raise if the ids of a table without a header are really its frames, and its frames the ids."""
    frames = table["t"] * (fps or 1)
    if not pd.api.types.is_integer_dtype(table["track"]) or (frames - frames.round()).abs().max() > _ROUNDING:
        return
    ids = np.unique(table["track"])
    if len(ids) < 2 or (np.diff(ids).min() == 1 and len(ids) <= frames.nunique()):  # as ids usually are
        return
    if 0 < _usual_stride(table, "t", "track") < _usual_stride(table, "track", "t") * _SHORTER:
        other = {"track": "frame", "frame": "track", "t": "track"}
        raise InputError(
            "the ids seem to be frames, and the times ids: people take far shorter steps when read that way. Try "
            f"--header {','.join(other.get(name, name) for name in header)} with --fps RATE, "
            "or --any-speed if the data are right as they are"
        )


def _usual_stride(table: pd.DataFrame, track: str, time: str) -> float:
    steps = table.sort_values(time).groupby(track)[["x", "y"]].diff().dropna()
    return float(np.median(np.hypot(steps["x"], steps["y"]))) if len(steps) else np.nan


def _cause(speed: float, whole: bool) -> str:
    frames = "the times are frame numbers (--fps RATE)"
    causes = {  # each with the factor by which it raises the speed
        "the positions are in centimetres (--unit cm), or in pixels (--unit METRES_PER_PIXEL)": PER_METRE["cm"],
        "the positions are in millimetres (--unit mm)": PER_METRE["mm"],
        "the positions are in feet (--unit ft), or in pixels (--unit METRES_PER_PIXEL)": PER_METRE["ft"],
        "the times are a spreadsheet's dates, in days (--time-unit d)": 1 / PER_SECOND["d"],
        "the times are in milliseconds (--time-unit ms)": 1 / PER_SECOND["ms"],
        "the times are in microseconds (--time-unit us)": 1 / PER_SECOND["us"],
        "the times are in nanoseconds (--time-unit ns)": 1 / PER_SECOND["ns"],
        frames: 1 / 25,
    }
    if whole:
        causes[f"{frames} and the positions are in centimetres (--unit cm) or pixels"] = PER_METRE["cm"] / 25
    return min(causes, key=lambda cause: abs(np.log(speed / _USUAL / causes[cause])))
