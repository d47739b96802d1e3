"""Everything that a replay draws, as plain data. The page and the GIF both read only this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from passerby.core.arrays import Floats
from passerby.core.errors import reading
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics import TrafficModel
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.report.replay.annotation import Annotations, annotate_encounters, annotate_tracks
from passerby.report.replay.episode import RecordedEpisode
from passerby.report.replay.excerpt import DAY, MOVES, PAUSE, Excerpt, is_episode, nothing_to_show, spans
from passerby.report.replay.featuring import Featured, by_distance, by_interest, opening_of
from passerby.report.replay.timelines import Timeline
from passerby.report.replay.traces import Trace, traces_of_log, traces_of_paths
from passerby.report.replay.traffic import TrafficLayer
from passerby.report.templates import setting_text
from passerby.scenarios.schema import Robot, Sensor, Walking
from passerby.tracks import InputError

_BORDER = 0.6  # m of floor shown around everything, so that a body at the edge is drawn whole
_SURROUNDINGS = 3.0  # m of floor shown around the robot's path in an episode, where people begin to matter to it
_IN_OUTCOME = ("policy", "success", "collisions", "time", "intrusions", "person")  # facts that need no place on top
_UNIX = 1e9  # s; a later time is a date
_WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Clip(NamedTuple):
    """A stretch of time that plays."""

    start: float
    end: float
    day: str  # empty unless the times are times of day
    box: Floats  # left, bottom, right and top of what to show


@dataclass(frozen=True, eq=False)
class Scene:
    """What a replay draws, in metres, seconds and radians, on the data's own clock."""

    name: str  # of the policy, if it is known
    facts: list[tuple[str, str]]
    walls: list[Floats]
    furniture: list[Floats]
    landmarks: list[tuple[str, float, float]]
    sensor: tuple[float, float] | None  # range and field of view
    radii: tuple[float, float]  # of a person and of the robot
    zone: float | None  # the radius of the robot's personal zone, in an episode
    clips: list[Clip]
    opening: float  # the time at which the page opens
    end: float  # its last time; beside a longer scene, the clips go on
    people: list[Trace]
    tracks: list[Trace]
    robot: list[Trace]
    pairs: list[Trace]  # an encounter's person and robot
    timelines: list[Timeline]
    featured: Featured  # the timelines to show while none is selected
    episode: RecordedEpisode | None
    traffic: TrafficLayer | None
    sources: list[str]

    @classmethod
    def of(
        cls,
        excerpt: Excerpt,
        behaviours: BehaviourModel | None,
        encounters: EncounterClassifier | None,
        fit: bool,
        traffic: TrafficModel | None = None,
    ) -> Self:
        """The excerpt, with the predictions of these models. If `fit`, a missing classifier is learned from it."""
        dataset, world, window = excerpt.dataset, excerpt.dataset.world, excerpt.window
        _check_models(excerpt, behaviours, encounters)
        layer = TrafficLayer.of(traffic, excerpt) if traffic else None
        tracks = excerpt.tracks[excerpt.shows(excerpt.tracks)]
        of_tracks, landmarks = (
            (Annotations(), world.landmarks) if excerpt.apart else annotate_tracks(excerpt, behaviours, fit)
        )
        of_encounters, meetings = annotate_encounters(excerpt, encounters, fit)
        timelines = of_tracks.timelines + of_encounters.timelines
        seen = traces_of_paths(tracks, window, 0)
        pairs = traces_of_paths(meetings, window, len(of_tracks.timelines)) if meetings else []
        people = traces_of_log(dataset.truth, window) if "truth" in dataset and not excerpt.apart else []
        robot = traces_of_log(dataset.robot, window) if "robot" in dataset else []
        if excerpt.apart:
            robot = [pair._replace(at=pair.at[:, 2:]) for pair in pairs]
        if not (bodies := [trace.at[:, :2] for trace in (*people, *seen, *robot)]):
            raise nothing_to_show(excerpt.tracks)

        walls, furniture = (list(map(shapely.get_coordinates, parts)) for parts in (world.walls, world.furniture))
        box = _box([*walls, *furniture, landmarks[["x", "y"]].to_numpy(float), *bodies])
        episode, (sensor, radii) = _episode(excerpt, people), _bodies(dataset.manifest)
        target = people[episode.target] if episode and episode.target >= 0 else None
        if is_episode(dataset) and robot:
            places = [goal.at[None] for goal in episode.goals] if episode else []
            box = _box_of_action(box, [robot[0].at[:, :2], *places, *([target.at] if target else [])])
            featured = by_distance(timelines, seen, robot[0], target.person if target else "")
        else:
            featured = _featured(excerpt, timelines, tracks.displacement()[: len(of_tracks.timelines)])
        return cls(
            name=str((dataset.manifest.get("episode") or {}).get("policy", "")),
            facts=_facts(dataset.manifest, _IN_OUTCOME if episode else ()),
            walls=walls,
            furniture=furniture,
            landmarks=list(landmarks[["name", "x", "y"]].itertuples(index=False, name=None)),
            sensor=sensor if "robot" in dataset else None,
            radii=radii,
            zone=PERSONAL_SPACE if is_episode(dataset) else None,
            clips=_clips(excerpt, box),
            opening=opening_of(featured, excerpt),
            end=float(window[1]),
            people=people,
            tracks=seen,
            robot=robot,
            pairs=pairs,
            timelines=timelines,
            featured=featured,
            episode=episode,
            traffic=layer,
            sources=[one.source for one in (of_tracks, of_encounters) if one.timelines],
        )


def side_by_side(scenes: Sequence[Scene]) -> list[Scene]:
    """Runs of one episode with one clip for all, and so with one clock and one scale."""
    boxes = np.array([scene.clips[0].box for scene in scenes])
    box = np.append(boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0))
    clip = Clip(min(scene.clips[0].start for scene in scenes), max(scene.end for scene in scenes), "", box)
    return [replace(scene, clips=[clip], name=scene.name or f"run {n}") for n, scene in enumerate(scenes, 1)]


def _check_models(excerpt: Excerpt, behaviours: BehaviourModel | None, encounters: EncounterClassifier | None) -> None:
    if behaviours is not None and excerpt.apart:
        raise InputError("a behaviour model cannot classify these data: each encounter was recorded in its own place")
    if encounters is not None and "encounters" not in excerpt.dataset and "robot" not in excerpt.dataset:
        raise InputError("an encounter model has nothing to classify: the data have no encounters and no robot poses")


def _episode(excerpt: Excerpt, people: list[Trace]) -> RecordedEpisode | None:
    if "episode_events" not in excerpt.dataset or "outcome" not in excerpt.dataset.manifest:
        return None
    from passerby.report.replay.episode_record import read_episode  # only this needs to import the simulator

    return read_episode(excerpt, people)


def _featured(excerpt: Excerpt, timelines: list[Timeline], reach: Floats) -> Featured:
    """A dataset's own encounters are what it is about; found ones give way to the tracks that `reach` furthest."""
    if excerpt.apart:
        return [(timeline.start - PAUSE, number) for number, timeline in enumerate(timelines)]
    of_encounters = np.full(len(timelines) - len(reach), np.inf if excerpt.encounters else MOVES)
    return by_interest(timelines, np.append(np.where(reach >= MOVES, reach, 0), of_encounters))


def _clips(excerpt: Excerpt, box: Floats) -> list[Clip]:
    boxes = [box] * len(excerpt.clips)
    if excerpt.encounters and excerpt.apart and not excerpt.dataset.world.walls:
        own = spans(excerpt.tracks).ravel()
        nearest = np.interp(excerpt.clips.mean(axis=1), own, np.arange(len(own)) // 2).round().astype(int)
        boxes = [_box([one.xy.reshape(-1, 2)]) for one in excerpt.encounters[nearest]]
    days = ["" if excerpt.apart else _day(start, excerpt.dataset.manifest) for start, _ in excerpt.clips]
    return [Clip(*clip) for clip in zip(*excerpt.clips.T.tolist(), days, boxes, strict=True)]


def _box(points: list[Floats], border: float = _BORDER) -> Floats:
    everything = np.concatenate(points)
    return np.append(everything.min(axis=0) - border, everything.max(axis=0) + border)


def _box_of_action(everything: Floats, points: list[Floats]) -> Floats:
    """An episode takes place in a small part of a building."""
    everything = np.append(np.minimum(everything, own := _box(points))[:2], np.maximum(everything, own)[2:])
    return np.asarray(_box(points, _SURROUNDINGS).clip(np.tile(everything[:2], 2), np.tile(everything[2:], 2)))


def _facts(manifest: Mapping[str, Any], left_out: Sequence[str]) -> list[tuple[str, str]]:
    facts = manifest.get("episode") or {key: manifest[key] for key in ("source", "seed") if key in manifest}
    rounded = {name: round(value, 2) if isinstance(value, float) else value for name, value in facts.items()}
    return [(name, setting_text(value)) for name, value in rounded.items() if name not in left_out]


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
