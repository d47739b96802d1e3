"""What the models say of each track and encounter as it develops, in the one form that a replay draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import contourpy
import numpy as np
import shapely

from passerby.core.arrays import Floats, changes
from passerby.experiments.behaviours.truth import HORIZON
from passerby.qsr import BehaviourModel, Encoder, EncounterClassifier, Smoothing
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.qsr.encounters.sequences import state_sequences
from passerby.qsr.qtc import QTC_C
from passerby.report.excerpt import spans
from passerby.report.style import GREEN, PINK, ROBOT, SEEN, START
from passerby.tracks import Encounters, Tracks
from passerby.tracks.dataset import P

_TRACK_STEP, _ENCOUNTER_STEP = 0.4, 0.2  # s between verdicts: the tracker's chunk, and the classifier's frame
_MOST_MOMENTS = 150  # for one path, since each verdict reads the path from its start
_LEVELS = (0.15, 0.5)  # of a target area's peak; the second is that of `OccupancyGrid.area`
_BARS = 4  # the likeliest destinations

_STILL = "#d9dde2"
_DISTANCES = {"touch": "#08457e", "near": "#2a7fbf", "medium": "#7db8de", "far": "#c6e0f1", "ignore": "#eef2f5"}
_MOTIONS = {"-": ("towards", GREEN), "0": ("neither", _STILL), "+": ("away", START)}
_SIDES = {"-": ("left", SEEN), "0": ("neither", _STILL), "+": ("right", PINK)}
_QTC_LANES = {"person": _MOTIONS, "robot": _MOTIONS, "person's side": _SIDES, "robot's side": _SIDES}
_NAMED = (SEEN, ROBOT, GREEN, START, PINK)


class Band(NamedTuple):
    """A stretch of a timeline in which one thing holds."""

    start: float
    end: float
    words: str
    colour: str


class Moment(NamedTuple):
    """A model's verdict on a path up to the time `t`."""

    t: float
    verdict: str
    chances: list[tuple[str, float]]  # of destinations, or of classes; NaN from a moved model
    note: str = ""
    area: Sequence[list[Floats]] = ()  # the rings around each level of the target area, widest first


@dataclass
class Story:
    """One track or encounter. Each lane of its timeline has a name, and one or more rows of bands."""

    kind: str
    name: str
    start: float
    end: float
    facts: dict[str, str] = field(default_factory=dict)
    lanes: list[tuple[str, list[list[Band]]]] = field(default_factory=list)
    key: dict[str, str] = field(default_factory=dict)  # the colours of the relations in the lanes
    states: list[tuple[float, str]] = field(default_factory=list)  # each QTC_C state, from the time it is known
    moments: list[Moment] = field(default_factory=list)


def blank_stories(paths: Tracks | Encounters) -> list[Story]:
    """A story for each path, with only its name and times."""
    return [Story(paths.KEY, str(name), *times) for name, times in zip(paths.ids, spans(paths).tolist(), strict=True)]


def tell_episodes(stories: list[Story], tracks: Tracks, encoder: Encoder) -> None:
    """Give each track's story a lane for each landmark that it is related to, with a row for each calculus."""
    by_track = dict(zip(tracks.ids, stories, strict=True))
    episodes: dict[tuple[object, str], list[tuple[float, tuple[str, ...]]]] = {}
    for track, landmark, relations, start in encoder.episodes(tracks)[["track", "object", "relations", "start"]].values:
        episodes.setdefault((track, landmark), []).append((start, relations))
    looks = [_looks(calculus.all_labels) for calculus in encoder.calculi]
    for (track, landmark), own in episodes.items():
        story, (starts, relations) = by_track[track], zip(*own, strict=True)
        rows = [_bands(starts, [look[one[n]] for one in relations], story.end) for n, look in enumerate(looks)]
        story.lanes.append((landmark, rows))
    for story in stories:
        used = {band.words for _, rows in story.lanes for row in rows for band in row}
        story.key = {words: colour for look in looks for words, colour in look.values() if words in used}


def tell_behaviours(stories: list[Story], tracks: Tracks, model: BehaviourModel, window: Floats) -> None:
    """Add each track's behaviour, destinations and target area, from each of its beginnings in the window."""
    names, outlines = model.landmarks_["name"].tolist(), dict[int, list[list[Floats]]]()
    for owners, parts in _beginnings(tracks, _TRACK_STEP, window):
        table = model.classify(parts)
        judged = table["behaviour"].notna().to_numpy()
        if not judged.any():
            continue
        parts, table = parts[judged], table[judged]
        chances, grids = model.destinations(parts).to_numpy(), model.target_areas(parts, seconds=HORIZON)
        said = table[["behaviour", "destination", "novelty", "probability"]].itertuples(index=False)
        rows = zip(owners[judged], parts.t[parts.last], said, chances, grids, strict=True)
        for owner, t, (behaviour, destination, novelty, probability), own, grid in rows:
            if grid and (model.predictor_.flow or behaviour not in outlines):  # the paper's area is its behaviour's
                outlines[behaviour] = _outlines(grid)
            likeliest = [(names[mark], float(own[mark])) for mark in np.argsort(-own, kind="stable")[:_BARS]]
            likeliest = likeliest if model.predictor_.flow else [(destination, probability)]
            verdict = model.descriptions_[behaviour] or f"behaviour {behaviour}"
            note = f"behaviour {behaviour} of {model.n_behaviours_}" + ", novel" * bool(novelty > 1)
            note += f"; area {HORIZON:g} s ahead" if model.predictor_.flow else ""
            stories[owner].moments.append(Moment(t, verdict, likeliest, note, outlines[behaviour]))


def tell_encounters(
    stories: list[Story], encounters: Encounters, smoothing: Smoothing, model: EncounterClassifier | None
) -> None:
    """Add each encounter's QTC_C states; and with a model, its classes' probabilities while it goes on."""
    classes = [] if model is None else [str(name) for name in model.classes_]
    for owners, parts in _beginnings(encounters, _ENCOUNTER_STEP, np.array([-np.inf, np.inf])):
        times = parts.t[parts.last].tolist()
        for owner, t, states in zip(owners, times, state_sequences(parts, smoothing), strict=True):
            known = stories[owner].states
            known += [(t, QTC_C.labels[state]) for state in states[len(known) :]]
        if model is not None:
            for owner, t, own in zip(owners, times, model.predict_proba(parts, ongoing=True), strict=True):
                if np.ptp(own):  # otherwise it is too short to judge
                    chances = list(zip(classes, own.tolist(), strict=True))
                    stories[owner].moments.append(Moment(t, classes[own.argmax()], chances))
    for story in stories:
        starts = [t for t, _ in story.states]
        for place, (name, look) in enumerate(_QTC_LANES.items() if starts else ()):
            story.lanes.append((name, [_bands(starts, [look[state[place]] for _, state in story.states], story.end)]))
            story.key |= dict(look.values())


def _beginnings(paths: P, step: float, window: Floats) -> Iterator[tuple[np.ndarray, P]]:
    """Each path up to every `step` of its time in the window, in batches; and the number of the path of each."""
    owners, lengths = [], []
    for number, path in enumerate(paths):
        first, last = np.clip(path.t[[0, -1]], *window)
        times = np.linspace(first, last, min(int(np.ceil((last - first) / step)), _MOST_MOMENTS) + 1)[1:]
        lengths.append(np.unique(path.t.searchsorted(times + 1e-6)))
        owners.append(np.full(len(lengths[-1]), number))
    owner, length = (np.concatenate([np.zeros(0, np.int64), *parts]) for parts in (owners, lengths))
    batch = (length + 500).cumsum() // 250_000  # bounds both the poses and the grids that are held at once
    for rows in np.split(np.arange(len(owner)), np.flatnonzero(changes(batch)))[1:]:
        yield owner[rows], paths[owner[rows]].cut(np.zeros(len(rows), np.int64), length[rows])


def _looks(relations: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The words and the colour for each relation of a calculus."""
    known = _MOTIONS | {name: (name, colour) for name, colour in _DISTANCES.items()}
    return {name: known.get(name, (name, _NAMED[n % len(_NAMED)])) for n, name in enumerate(relations)}


def _bands(starts: Sequence[float], looks: Sequence[tuple[str, str]], end: float) -> list[Band]:
    new = [n for n in range(len(looks)) if n == 0 or looks[n] != looks[n - 1]]
    edges = pairwise([*(starts[n] for n in new), end])
    return [Band(*times, *looks[n]) for n, times in zip(new, edges, strict=True)]


def _outlines(grid: OccupancyGrid) -> list[list[Floats]]:
    contours = contourpy.contour_generator(z=np.pad(grid.values / grid.values.max().clip(1e-12), 1))
    corner = np.array([grid.origin.real, grid.origin.imag]) - grid.cell / 2
    rings = (
        [shapely.linestrings(corner + np.asarray(ring) * grid.cell) for ring in contours.lines(level)]
        for level in _LEVELS
    )
    return [
        [shapely.get_coordinates(shapely.simplify(ring, 0.03, preserve_topology=False)) for ring in own]
        for own in rings
    ]
