"""Where the tracker went wrong, so that a replay does not pass off its errors as what people did."""

import numpy as np
import pandas as pd

from passerby.core.arrays import norm, owners
from passerby.report.replay.timelines import Fault, Timeline
from passerby.tracks.paths import Paths

FALSE_TRACK = Fault("false track", "Nobody is there. The tracker took something else for a person.")
_FAILURE = Fault("tracker failure", "The data mark this recording as one in which the tracker lost the person.")
_JUMP, _SPRINT = 1.0, 10.0  # m and m/s between two poses; beyond both, it is neither noise nor running


def labelled_fault(row: dict[str, object]) -> Fault | None:
    """The fault that a row of `labels` or of `encounters` records."""
    is_false, failed = (pd.notna(value := row.get(name)) and value == 1 for name in ("is_false", "tracker_failure"))
    if is_false or failed:
        return FALSE_TRACK if is_false else _FAILURE
    if isinstance(purity := row.get("purity"), float) and purity < 1:
        return Fault("identity switch", f"Only {min(purity, 0.99):.0%} of this track follows the person named below.")
    return None


def flag_jumps(timelines: list[Timeline], paths: Paths) -> None:
    """Give a fault to each timeline without one in whose path the person jumps."""
    metres, seconds, owner = norm(np.diff(paths.xy[:, :2], axis=0)), np.diff(paths.t), owners(paths.lengths)
    for row in np.flatnonzero((metres > _JUMP) & (metres > _SPRINT * seconds) & (owner[1:] == owner[:-1])):
        timeline = timelines[owner[row]]
        words = f"After {paths.t[row] - timeline.start:.1f} s, the position jumps by {metres[row]:.1f} m in one step."
        timeline.fault = timeline.fault or Fault("tracker jump", words)
