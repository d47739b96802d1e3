"""Which track or encounter a replay shows while none is selected, and at which of them it opens."""

import numpy as np

from passerby.core.arrays import Floats, norm
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.faults import FALSE_TRACK
from passerby.report.replay.timelines import Timeline
from passerby.report.replay.traces import Trace

Featured = list[tuple[float, int]]  # from each time on, the number of a timeline, or NOTHING
NOTHING = -1

# All chosen by hand, so that the panel seldom switches.
_LINGER = 1.5  # s for which a timeline stays after its end, so that its last prediction can be read
_SWITCH = 3.0  # times the interest that a timeline needs to take over
_NEARER = 0.75  # of the distance from the robot, that a track needs to take over
_STEP = 0.2  # s between the times at which distances are compared

_FIRST_LOOK = 30.0  # s of playing by which an opening is judged
_LIVELY = 0.8  # of the best opening's time with something in the panel, which is enough to prefer an earlier one


def by_interest(timelines: list[Timeline], interest: Floats) -> Featured:
    """Each stays until it ends, or one of far more interest begins. A false track has no interest."""
    start = np.array([timeline.predictions[0].t if timeline.predictions else timeline.start for timeline in timelines])
    end, found = np.array([timeline.end for timeline in timelines]), Featured()
    interest = np.where([timeline.fault == FALSE_TRACK for timeline in timelines], 0, interest)
    for t in np.unique(np.append(start, end)).tolist():
        going = np.where((start <= t) & (t < end), interest, 0)
        if going.max() > (_SWITCH * going[found[-1][1]] if found else 0):
            found.append((t, int(going.argmax())))
    return _with_pauses(found, timelines)


def by_distance(timelines: list[Timeline], tracks: list[Trace], robot: Trace, target: str) -> Featured:
    """The track of the `target` person, or else the one nearest to the robot. A false track is never chosen."""
    times = np.arange(robot.t[0], robot.t[-1], _STEP)
    distances, at = np.full((len(times), len(timelines)), np.inf), robot.pose(times)[:, :2]
    for track in tracks:
        timeline, rows = timelines[track.timeline], slice(*times.searchsorted(track.t[[0, -1]]))
        if timeline.fault != FALSE_TRACK:
            is_target = timeline.facts.get("person") == target
            distances[rows, track.timeline] = 0 if is_target else norm(track.pose(times[rows]) - at[rows])
    found = Featured()
    for t, own in zip(times.tolist(), distances, strict=True):
        if own.min(initial=np.inf) < (_NEARER * own[found[-1][1]] if found else np.inf):
            found.append((t, int(own.argmin())))
    return _with_pauses(found, timelines)


def opening_of(featured: Featured, excerpt: Excerpt) -> float:
    """The first time from which the panel is nearly as full as it ever gets, unless the start was asked for."""
    if not (featured and excerpt.opens_anywhere):
        return float(excerpt.window[0])
    times, numbers = np.transpose(featured)
    played, is_full = excerpt.played_at(np.append(times, np.inf)), numbers != NOTHING
    full_so_far = np.append(0, (np.diff(played) * is_full).cumsum())
    ahead = (np.interp(played + _FIRST_LOOK, played, full_so_far) - full_so_far)[:-1]
    return float(max(times[(is_full & (ahead >= _LIVELY * ahead[is_full].max())).argmax()], excerpt.window[0]))


def _with_pauses(found: Featured, timelines: list[Timeline]) -> Featured:
    following = [*(t for t, _ in found[1:]), np.inf]
    ends = [timelines[number].end + _LINGER for _, number in found]
    return sorted([*found, *((end, NOTHING) for end, t in zip(ends, following, strict=False) if end < t)])
