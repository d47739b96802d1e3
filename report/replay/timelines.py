"""The relations and predictions of each track and encounter over time, in the form that a replay draws."""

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
from passerby.report.replay.excerpt import spans
from passerby.report.style import GREEN, PINK, ROBOT, SEEN, START
from passerby.tracks import Encounters, Tracks
from passerby.tracks.dataset import P

_TRACK_STEP, _ENCOUNTER_STEP = 0.4, 0.2  # s between predictions: the tracker's chunk, and the classifier's frame
_MAX_PREDICTIONS = 150  # for one path, since each prediction reads the path from its start
_LEVELS = (0.15, 0.5)  # of a target area's peak; the second is that of `OccupancyGrid.area`
_LANES = 6  # landmarks whose episodes are shown for a track; more would not fit
_BARS = 4  # how many of the likeliest destinations are shown
_BATCH_POSES = 250_000  # poses in one batch of prefixes, which bounds the memory
_GRID_POSES = 500  # poses that each prefix counts for besides its own, since it also gets a target area
_SIMPLIFY = 0.03  # m by which an outline may move, to keep the page small

_STILL = "#d9dde2"
_DISTANCES = {"touch": "#08457e", "near": "#2a7fbf", "medium": "#7db8de", "far": "#c6e0f1", "ignore": "#eef2f5"}
_MOTIONS = {"-": ("towards", GREEN), "0": ("neither", _STILL), "+": ("away", START)}
_SIDES = {"-": ("left", SEEN), "0": ("neither", _STILL), "+": ("right", PINK)}
_QTC_LANES = {"person's motion": _MOTIONS, "robot's motion": _MOTIONS, "person's side": _SIDES, "robot's side": _SIDES}
_QTC_KEY = {
    name: {f"{symbol} {words}": colour for symbol, (words, colour) in style.items()}
    for name, style in {"motion to the other": _MOTIONS, "side of the line to the other": _SIDES}.items()
}
_NAMED = (SEEN, ROBOT, GREEN, START, PINK)


class Band(NamedTuple):
    """A stretch of a timeline in which one thing holds."""

    start: float
    end: float
    words: str
    colour: str


class TimedPrediction(NamedTuple):
    """A model's prediction from a path up to the time `t`."""

    t: float
    label: str
    probabilities: list[tuple[str, float]]  # of destinations, or of classes; NaN from a moved model
    note: str = ""
    area: Sequence[list[Floats]] = ()  # the rings around each level of the target area, widest first


class Fault(NamedTuple):
    """An error of the tracker, with a sentence that explains it."""

    name: str
    words: str


@dataclass
class Timeline:
    """One track or encounter. Each lane has a name, and one or more rows of bands."""

    kind: str
    name: str
    start: float
    end: float
    facts: dict[str, str] = field(default_factory=dict)
    fault: Fault | None = None
    lanes: list[tuple[str, list[list[Band]]]] = field(default_factory=list)
    key: dict[str, dict[str, str]] = field(default_factory=dict)  # for each kind of row, its relations' colours
    states: list[tuple[float, str]] = field(default_factory=list)  # each QTC_C state, from the time it is known
    predictions: list[TimedPrediction] = field(default_factory=list)


def empty_timelines(paths: Tracks | Encounters) -> list[Timeline]:
    """A timeline for each path, with only its name and times."""
    return [
        Timeline(paths.KEY, str(name), *times) for name, times in zip(paths.ids, spans(paths).tolist(), strict=True)
    ]


def add_episodes(timelines: list[Timeline], tracks: Tracks, encoder: Encoder) -> None:
    """Give each track's timeline a lane for each of its nearest landmarks, with a row for each calculus."""
    by_track = dict(zip(tracks.ids, timelines, strict=True))
    episodes: dict[tuple[object, str], list[tuple[float, tuple[str, ...]]]] = {}
    for track, landmark, relations, start in encoder.episodes(tracks)[["track", "object", "relations", "start"]].values:
        episodes.setdefault((track, landmark), []).append((start, relations))
    styles = [_styles(calculus.all_labels) for calculus in encoder.calculi]
    names = [f"row {n}, " * (len(styles) > 1) + _meaning(one.name) for n, one in enumerate(encoder.calculi, 1)]
    for (track, landmark), own in episodes.items():
        timeline, (starts, relations) = by_track[track], zip(*own, strict=True)
        rows = [_bands(starts, [style[one[n]] for one in relations], timeline.end) for n, style in enumerate(styles)]
        if len(timeline.lanes) < _LANES:
            timeline.lanes.append((landmark, rows))
    for timeline in timelines:
        used = {band.words for _, rows in timeline.lanes for row in rows for band in row}
        for name, style in zip(names, styles, strict=True):
            timeline.key[name] = {words: colour for words, colour in style.values() if words in used}


def add_behaviours(timelines: list[Timeline], tracks: Tracks, model: BehaviourModel, window: Floats) -> None:
    """Add each track's behaviour, destinations and target area, predicted from each of its prefixes in the window."""
    names, outlines = model.landmarks_["name"].tolist(), dict[int, list[list[Floats]]]()
    for owners, parts in _prefixes(tracks, _TRACK_STEP, window):
        table = model.classify(parts)
        classified = table["behaviour"].notna().to_numpy()
        if not classified.any():
            continue
        parts, table = parts[classified], table[classified]
        probabilities, grids = model.destinations(parts).to_numpy(), model.target_areas(parts, seconds=HORIZON)
        answers = table[["behaviour", "destination", "novelty", "probability"]].itertuples(index=False)
        rows = zip(owners[classified], parts.t[parts.last], answers, probabilities, grids, strict=True)
        for owner, t, (behaviour, destination, novelty, probability), own, grid in rows:
            if grid and (model.predictor_.flow or behaviour not in outlines):  # the paper's area is its behaviour's
                outlines[behaviour] = _outlines(grid)
            likeliest = [(names[mark], float(own[mark])) for mark in np.argsort(-own, kind="stable")[:_BARS]]
            likeliest = likeliest if model.predictor_.flow else [(destination, probability)]
            label = model.descriptions_[behaviour] or f"behaviour {behaviour}"
            note = f"behaviour {behaviour} of {model.n_behaviours_}" + ", novel" * bool(novelty > 1)
            note += f"; area {HORIZON:g} s ahead" if model.predictor_.flow else ""
            timelines[owner].predictions.append(TimedPrediction(t, label, likeliest, note, outlines[behaviour]))


def add_encounter_states(
    timelines: list[Timeline], encounters: Encounters, smoothing: Smoothing, model: EncounterClassifier | None
) -> None:
    """Add each encounter's QTC_C states; and with a model, its classes' probabilities while it goes on."""
    classes = [] if model is None else [str(name) for name in model.classes_]
    for owners, parts in _prefixes(encounters, _ENCOUNTER_STEP, np.array([-np.inf, np.inf])):
        times = parts.t[parts.last].tolist()
        for owner, t, states in zip(owners, times, state_sequences(parts, smoothing), strict=True):
            known = timelines[owner].states
            known += [(t, QTC_C.labels[state]) for state in states[len(known) :]]
        if model is not None:
            for owner, t, own in zip(owners, times, model.predict_proba(parts, ongoing=True), strict=True):
                if np.ptp(own):  # otherwise it is too short to classify
                    probabilities = list(zip(classes, own.tolist(), strict=True))
                    timelines[owner].predictions.append(TimedPrediction(t, classes[own.argmax()], probabilities))
    for timeline in timelines:
        starts = [t for t, _ in timeline.states]
        for place, (name, style) in enumerate(_QTC_LANES.items() if starts else ()):
            timeline.lanes.append(
                (name, [_bands(starts, [style[state[place]] for _, state in timeline.states], timeline.end)])
            )
            timeline.key = _QTC_KEY


def _prefixes(paths: P, step: float, window: Floats) -> Iterator[tuple[np.ndarray, P]]:
    """Yield batches of prefixes, one for each `step` seconds in the window, with the index of each one's path."""
    owners, lengths = [], []
    for number, path in enumerate(paths):
        first, last = np.clip(path.t[[0, -1]], *window)
        times = np.linspace(first, last, min(int(np.ceil((last - first) / step)), _MAX_PREDICTIONS) + 1)[1:]
        lengths.append(np.unique(path.t.searchsorted(times + 1e-6)))
        owners.append(np.full(len(lengths[-1]), number))
    owner, length = (np.concatenate([np.zeros(0, np.int64), *parts]) for parts in (owners, lengths))
    batch = (length + _GRID_POSES).cumsum() // _BATCH_POSES
    for rows in np.split(np.arange(len(owner)), np.flatnonzero(changes(batch)))[1:]:
        yield owner[rows], paths[owner[rows]].cut(np.zeros(len(rows), np.int64), length[rows])


def _meaning(calculus: str) -> str:
    if calculus.startswith("qtc_b"):
        return "motion to the landmark"
    return "distance from the landmark" if calculus == "qdc" else calculus


def _styles(relations: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The words and the colour for each relation of a calculus."""
    known = _MOTIONS | {name: (name, colour) for name, colour in _DISTANCES.items()}
    return {name: known.get(name, (name, _NAMED[n % len(_NAMED)])) for n, name in enumerate(relations)}


def _bands(starts: Sequence[float], styles: Sequence[tuple[str, str]], end: float) -> list[Band]:
    new = [n for n in range(len(styles)) if n == 0 or styles[n] != styles[n - 1]]
    edges = pairwise([*(starts[n] for n in new), end])
    return [Band(*times, *styles[n]) for n, times in zip(new, edges, strict=True)]


def _outlines(grid: OccupancyGrid) -> list[list[Floats]]:
    contours = contourpy.contour_generator(z=np.pad(grid.values / grid.values.max().clip(1e-12), 1))
    corner = np.array([grid.origin.real, grid.origin.imag]) - grid.cell / 2
    rings = (
        [shapely.linestrings(corner + np.asarray(ring) * grid.cell) for ring in contours.lines(level)]
        for level in _LEVELS
    )
    return [
        [shapely.get_coordinates(shapely.simplify(ring, _SIMPLIFY, preserve_topology=False)) for ring in own]
        for own in rings
    ]
