"""The real walks that can be re-enacted, and how far a simulated walk is from one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from passerby.core.arrays import Floats, Points
from passerby.sim.reenactment import STEP, Script
from passerby.tracks import Dataset, Encounters, InputError, as_paths
from passerby.tracks.passing import REACH, with_encounters
from passerby.tracks.paths import MAX_GAP, MIN_DISPLACEMENT

_WILD = 1.0  # m from the median of a pose and its two neighbours, beyond which that median replaces it
_SPIKE = 9  # steps of a median filter, which removes smaller glitches that last under 0.2 s
_SMOOTHING = 13  # steps: half a second, about one footstep, so that sway and noise do not count as speed
_STANDING = 0.15  # m from the first or last position, within which the walk has not begun or is over
_FASTEST = 5.0  # m/s; what is faster after smoothing is a jump of the tracker
_SHORTEST, _LONGEST = 1.0, 300.0  # s
_FURTHEST = 100.0  # m from start to end, which limits the size of the floor

FAILED = "the tracker lost the person or jumped"
STOOD = f"the person ended less than {MIN_DISPLACEMENT:g} m from their start"
BRIEF = f"the walk took less than {_SHORTEST:g} s"
LONG = f"the recording is longer than {_LONGEST:g} s or {_FURTHEST:g} m"
FAR = f"the person never walked within {REACH:g} m of the robot"


@dataclass(frozen=True, eq=False)
class RealWalks:
    """Encounters, from when the person sets out until they arrive.

    Attributes:
        details: A row for each walk: `encounter`, `label`, `group`, and `in_company` if others met the robot too.
        paths: Where each person was at every step of the simulator.
        scripts: What the simulator is told of each.
        left_out: The other encounters: `encounter,reason`.
    """

    details: pd.DataFrame
    paths: list[Points]
    scripts: list[Script]
    left_out: pd.DataFrame

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """The walks of a dataset that has encounters, or the robot's poses to find them with."""
        dataset = with_encounters(dataset)
        encounters = as_paths(dataset, Encounters)
        table = dataset.encounters.drop_duplicates("encounter").set_index("encounter").loc[encounters.ids]
        table = table.reindex(columns=["label", "group", "tracker_failure"]).rename_axis("encounter").reset_index()
        found = [
            FAILED if failed else _walk(one.t - one.t[0], one.xy)
            for one, failed in zip(encounters, table.pop("tracker_failure").eq(True), strict=True)
        ]
        reasons = pd.Series([one if isinstance(one, str) else None for one in found])
        walks = [one for one in found if not isinstance(one, str)]
        if not walks:
            causes = "; ".join(f"in {count}, {reason}" for reason, count in reasons.value_counts().items())
            raise InputError(f"no encounter can be re-enacted: {causes}")
        details = table.assign(in_company=_in_company(encounters))[reasons.isna()].reset_index(drop=True)
        left_out = table[["encounter"]].assign(reason=reasons).dropna()
        return cls(details, [path for path, _ in walks], [script for _, script in walks], left_out)

    def compared(self, paths: Sequence[Points]) -> pd.DataFrame:
        """A row for each walk and its simulated path: both passing distances, and the three errors."""
        lengths = np.array([len(path) for path in self.paths])
        first, robot = np.cumsum(lengths) - lengths, np.concatenate([script.robot for script in self.scripts])
        real, simulated = np.concatenate(self.paths) - robot, np.concatenate(paths) - robot
        real_distance, distance = (np.minimum.reduceat(abs(offsets), first) for offsets in (real, simulated))
        # The side is the way in which the line from the robot to the person turns, over the whole walk.
        turns = np.angle([offsets * np.roll(offsets, 1).conj() for offsets in (real, simulated)])
        turns[:, first] = 0.0
        real_side, side = np.add.reduceat(turns, first, axis=1) > 0
        return pd.DataFrame(
            {
                "real_passing_distance": real_distance,
                "passing_distance": distance,
                "passing_distance_error": abs(distance - real_distance),
                "side_error": (side != real_side).astype(float),
                "path_error": np.add.reduceat(abs(simulated - real), first) / lengths,
            }
        )


def _walk(t: Floats, xy: Floats) -> tuple[Points, Script] | str:
    """One encounter's real path and its script, or the reason for which it has none."""
    if not _SHORTEST <= t[-1] <= _LONGEST:
        return BRIEF if t[-1] < _SHORTEST else LONG
    middle = median_filter(xy, (3, 1), mode="nearest")
    xy = np.where(abs(xy - middle) > _WILD, middle, xy)
    steps = np.arange(round(t[-1] / STEP) + 1) * STEP
    even = np.array([median_filter(np.interp(steps, t, column), _SPIKE, mode="nearest") for column in xy.T])
    smooth = savgol_filter(even, _SMOOTHING, 1)
    human, robot = smooth[::2] + 1j * smooth[1::2]
    if np.diff(t).max() > MAX_GAP or abs(np.diff([human, robot])).max() > _FASTEST * STEP:
        return FAILED
    if not MIN_DISPLACEMENT <= abs(human[-1] - human[0]) <= _FURTHEST:
        return STOOD if abs(human[-1] - human[0]) < MIN_DISPLACEMENT else LONG
    first, last = (
        np.flatnonzero(abs(human - human[0]) > _STANDING)[0],
        np.flatnonzero(abs(human - human[-1]) > _STANDING)[-1],
    )
    human, robot, seconds = human[first : last + 1], robot[first : last + 1], (last - first) * STEP
    if seconds < _SHORTEST:
        return BRIEF
    if abs(human - robot).min() > REACH:
        return FAR
    footsteps = np.append(human[::_SMOOTHING], human[-1])
    return human, Script(human[0], human[-1], abs(np.diff(footsteps)).sum() / seconds, robot)


def _in_company(encounters: Encounters) -> np.ndarray:
    """Whether, at some moment of each encounter, the same robot also met a person who was somewhere else."""
    people = pd.DataFrame(encounters.xy[:, :2]).groupby([encounters.t, *encounters.xy[:, 2:].T]).transform("nunique")
    return np.asarray(np.maximum.reduceat(people.to_numpy().max(axis=1), encounters.first) > 1)
