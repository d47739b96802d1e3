"""Everything that a replay draws, as plain data. The page and the GIF both read only this."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import Bools, Floats, changes, owners
from passerby.core.errors import reading
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.report.replay.annotation import Annotations, annotate_encounters, annotate_tracks
from passerby.report.replay.excerpt import DAY, MOVES, Excerpt, beginnings, nothing_to_show, spans
from passerby.report.replay.timelines import Timeline
from passerby.scenarios.schema import Robot, Sensor, Walking
from passerby.tracks import Encounters, InputError, Tracks
from passerby.tracks.paths import MAX_GAP

_STEP = 0.1  # s between the poses that are kept
_TRAIL = 4.0  # s of path behind each body
_BORDER = 0.6  # m of floor shown around everything, so that a body at the edge is drawn whole
_SWITCH = 3  # times the interest that a path needs to take over the panel; chosen by hand so that it seldom switches
_UNIX = 1e9  # s; a later time is a date
_WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Trace(NamedTuple):
    """An unbroken path. `at` has a row of x, y for each time; the robot's also has its heading, unwrapped."""

    t: Floats
    at: Floats
    timeline: int = -1  # the timeline that a click on it selects


class Clip(NamedTuple):
    """A stretch of time that plays."""

    start: float
    end: float
    day: str  # empty unless the times are times of day
    box: Floats  # left, bottom, right and top of what to show


@dataclass(frozen=True, eq=False)
class Scene:
    """What a replay draws, in metres, seconds and radians, on the data's own clock."""

    walls: list[Floats]
    furniture: list[Floats]
    landmarks: list[tuple[str, float, float]]
    sensor: tuple[float, float] | None  # range and field of view
    radii: tuple[float, float]  # of a person and of the robot
    clips: list[Clip]
    people: list[Trace]
    tracks: list[Trace]
    robot: list[Trace]
    pairs: list[Trace]  # an encounter's person and robot
    timelines: list[Timeline]
    featured: list[tuple[float, int]]  # from each time on, the timeline to show while none is selected
    sources: list[str]
    trail: float = _TRAIL

    @classmethod
    def of(
        cls, excerpt: Excerpt, behaviours: BehaviourModel | None, encounters: EncounterClassifier | None, fit: bool
    ) -> Self:
        """The excerpt, with the predictions of these models. If `fit`, a missing model is learned from the data."""
        dataset, world, window = excerpt.dataset, excerpt.dataset.world, excerpt.clips.ravel()[[0, -1]]
        if behaviours is not None and excerpt.apart:
            raise InputError(
                "a behaviour model cannot classify these data: each encounter was recorded in its own place"
            )
        if encounters is not None and "encounters" not in dataset and "robot" not in dataset:
            raise InputError(
                "an encounter model has nothing to classify: the data have no encounters and no robot poses"
            )
        tracks = excerpt.tracks[excerpt.shows(excerpt.tracks)]
        of_tracks, landmarks = (
            (Annotations(), world.landmarks) if excerpt.apart else annotate_tracks(excerpt, behaviours, fit)
        )
        of_encounters, meetings = annotate_encounters(excerpt, encounters, fit)
        seen, pairs = (
            _of_paths(tracks, window, 0),
            _of_paths(meetings, window, len(of_tracks.timelines)) if meetings else [],
        )
        people = _of_log(dataset.truth, ["x", "y"], window) if "truth" in dataset and not excerpt.apart else []
        robot = _of_log(dataset.robot, ["x", "y", "heading"], window) if "robot" in dataset else []
        if excerpt.apart:
            robot = [pair._replace(at=pair.at[:, 2:]) for pair in pairs]

        walls, furniture = (list(map(shapely.get_coordinates, parts)) for parts in (world.walls, world.furniture))
        fixed = [*walls, *furniture, landmarks[["x", "y"]].to_numpy(float)]
        if not (bodies := [trace.at[:, :2] for trace in (*people, *seen, *robot)]):
            raise nothing_to_show(excerpt.tracks)
        boxes = [_box([*fixed, *bodies])] * len(excerpt.clips)
        if excerpt.encounters and excerpt.apart and not walls:
            own = spans(excerpt.tracks).ravel()
            nearest = np.interp(excerpt.clips.mean(axis=1), own, np.arange(len(own)) // 2).round().astype(int)
            boxes = [_box([one.xy.reshape(-1, 2)]) for one in excerpt.encounters[nearest]]
        days = ["" if excerpt.apart else _day(start, dataset.manifest) for start, _ in excerpt.clips]
        sensor, radii = _bodies(dataset.manifest)
        # A dataset's own encounters are what it is about; found ones give way to the tracks that go furthest.
        reach = tracks.displacement()[: len(of_tracks.timelines)]
        interest = [
            *np.where(reach >= MOVES, reach, 0),
            *[np.inf if excerpt.encounters else MOVES] * len(of_encounters.timelines),
        ]
        return cls(
            walls=walls,
            furniture=furniture,
            landmarks=list(landmarks[["name", "x", "y"]].itertuples(index=False, name=None)),
            sensor=sensor if "robot" in dataset else None,
            radii=radii,
            clips=[Clip(*clip) for clip in zip(*excerpt.clips.T.tolist(), days, boxes, strict=True)],
            people=people,
            tracks=seen,
            robot=robot,
            pairs=pairs,
            timelines=of_tracks.timelines + of_encounters.timelines,
            featured=_featured(of_tracks.timelines + of_encounters.timelines, np.array(interest)),
            sources=[one.source for one in (of_tracks, of_encounters) if one.timelines],
        )


def _of_paths(paths: Tracks | Encounters, window: Floats, first_timeline: int) -> list[Trace]:
    timeline = owners(paths.lengths) + first_timeline
    steps = np.diff(paths.t, prepend=0.0)
    begins = changes(timeline) | (steps > max(MAX_GAP, 2 * np.median(np.append(steps[~changes(timeline)], 0))))
    return [Trace(paths.t[rows], paths.xy[rows], int(timeline[rows[0]])) for rows in _pieces(paths.t, begins, window)]


def _of_log(log: pd.DataFrame, columns: list[str], window: Floats) -> list[Trace]:
    t, at = log["t"].to_numpy(float), log[columns].to_numpy(float, copy=True)
    if "heading" in columns:
        at = np.c_[at[:, :2], np.unwrap(at[:, 2])] if np.isfinite(at).all() else at[:, :2]
    return [Trace(t[rows], at[rows]) for rows in _pieces(t, beginnings(log), window)]


def _pieces(t: Floats, begins: Bools, window: Floats) -> list[np.ndarray]:
    """For each unbroken path in the window, its rows: one for each `_STEP`, and both ends of each rest."""
    ends = np.roll(begins, -1)
    before, after = np.where(begins, t, np.roll(t, 1)), np.where(ends, t, np.roll(t, -1))
    needed = begins | ends | changes(np.floor(t / _STEP)) | (after - t > _STEP)
    inside = (after >= window[0] - _TRAIL) & (before <= window[1])
    rows = np.flatnonzero(inside & (needed | changes(inside) | np.roll(changes(inside), -1)))
    return np.split(rows, np.flatnonzero(changes(begins.cumsum()[rows])))[1:]


def _box(points: list[Floats]) -> Floats:
    everything = np.concatenate(points)
    return np.append(everything.min(axis=0) - _BORDER, everything.max(axis=0) + _BORDER)


def _day(t: float, manifest: Mapping[str, Any]) -> str:
    if manifest.get("source") == "simulation" and "episode" not in manifest:
        week, day = divmod(int(t // DAY), 7)
        return f"{_WEEK[day]} of week {week + 1}"
    return f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d} UTC" if _UNIX < t < 10 * _UNIX else ""


def _bodies(manifest: Mapping[str, Any]) -> tuple[tuple[float, float] | None, tuple[float, float]]:
    """Only these settings of the scenario are read, so that one of another release will do."""
    scenario = manifest.get("scenario") or {}
    with reading("the manifest's scenario", ValueError, TypeError, AttributeError):

        def setting(section: str, key: str, default: object) -> float:
            return float(scenario.get(section, {}).get(key, getattr(default, key)))

        sensor = setting("sensor", "range", Sensor()), setting("sensor", "field_of_view", Sensor())
        return sensor if scenario else None, (
            setting("walking", "radius", Walking()),
            setting("robot", "radius", Robot()),
        )


def _featured(timelines: list[Timeline], interest: Floats) -> list[tuple[float, int]]:
    """Choose the timeline to show from each time on. Each stays until it ends, or one of far more interest begins."""
    start = np.array([timeline.predictions[0].t if timeline.predictions else timeline.start for timeline in timelines])
    end, found = np.array([timeline.end for timeline in timelines]), list[tuple[float, int]]()
    for t in np.unique(np.append(start, end)).tolist():
        going = np.where((start <= t) & (t < end), interest, 0)
        if going.max() > (_SWITCH * going[found[-1][1]] if found else 0):
            found.append((t, int(going.argmax())))
    return found
