"""Classify tracks while they are being seen, a chunk at a time."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import shapely

from passerby.core.arrays import Floats, points
from passerby.core.errors import InputError
from passerby.qsr.behaviours.predictor import UNJUDGED, BehaviourPredictor
from passerby.qsr.behaviours.same_place import WALKS, Place, Signs, refusal
from passerby.qsr.calculi.base import Codes
from passerby.tracks.paths import Tracks

_ONE = np.zeros(1, dtype=np.int64)
_WITNESSES = 50  # tracks that walk, none strangely, after which a stream is surely from the model's place


class Prediction(NamedTuple):
    """What the model says of a track so far."""

    behaviour: int
    destination: str
    novelty: float
    probabilities: Floats  # of each landmark being the destination, as in `BehaviourModel.destinations`


class _Seen:
    """A track so far. Frames and states never change once they exist, so only new ones are computed."""

    def __init__(self, first: Floats, ranks: int) -> None:
        self.t, self.xy = np.zeros(0), np.zeros((0, 2))
        self.start = Tracks(_ONE, np.array([0, 1]), np.zeros(1), first)
        self.states: Codes = np.zeros((ranks, 0), dtype=np.int32)
        self.displacement = 0.0
        self.next_look = 0.0  # the displacement at which its signs of the place are read again


class LiveBehaviours:
    """Made by `BehaviourModel.live`. After a track's last chunk, its prediction is that of the batch calls."""

    def __init__(
        self, judge: BehaviourPredictor, least_motion: float, region: shapely.Polygon | None, place: Place | None
    ) -> None:
        self._judge, self._least_motion, self._region = judge, least_motion, region
        self._names = judge.encoder.landmarks["name"].tolist()
        self._tracks: dict[Hashable, _Seen] = {}
        self._place: Place | None = None
        self._signs: dict[_Seen, Signs] = {}
        self._objection: str | None = None
        self.update(None, [0.0, 1.0], [(0.0, 0.0), (1.0, 0.0)])  # so that the first real update builds nothing
        self.end(None)
        self._place = place
        if place:
            place.prepare()

    def update(self, track: Hashable, t: Any, xy: Any) -> Prediction | None:
        """Add a chunk: rising times, and a row of x, y for each. None while the track is too short to judge.

        A chunk may begin by repeating the last pose of the one before. InputError is raised while the tracks so
        far show that the stream is from another place.
        """
        t, xy = np.asarray(t, dtype=np.float64), np.asarray(xy, dtype=np.float64)
        if t.ndim != 1 or xy.shape != (len(t), 2) or not len(t) or not np.isfinite(t.sum() + xy.sum()):
            raise InputError(f"track {track}: a chunk is one or more finite times, each with a row of x, y")
        encoder = self._judge.encoder
        seen = self._tracks.get(track) or _Seen(xy[:1].copy(), encoder.nearest)
        repeats = int(len(seen.t) > 0 and t[0] == seen.t[-1])
        times = np.concatenate([seen.t, t[repeats:]])
        if (times[1:] <= times[:-1]).any():
            raise InputError(f"track {track}: times must rise, within a chunk and from one to the next")
        seen.t, seen.xy, self._tracks[track] = times, np.concatenate([seen.xy, xy[repeats:]]), seen
        seen.displacement = max(seen.displacement, np.abs(points(xy) - points(seen.start.xy)).max())
        whole = Tracks(_ONE, np.array([0, len(times)]), seen.t, seen.xy)
        self._check_place(seen, whole)
        if seen.displacement < self._least_motion or (
            self._region and not self._region.intersects(shapely.Point(seen.xy[0]))
        ):
            return None

        own, frames = encoder.both_frames(whole)
        done = seen.states.shape[1]
        fresh = Tracks(_ONE, np.array([0, len(own.t) - done]), own.t[done:], own.xy[done:])
        states, _, landmarks = encoder.relate(seen.start, fresh)
        seen.states = np.concatenate([seen.states, states], axis=1)
        bags = encoder.count(seen.states, np.array([seen.states.shape[1]]), landmarks)
        verdicts = self._judge.verdicts(bags, frames, np.ones(1, dtype=bool))
        behaviour, _, destination, chances, novelty = (column[0] for column in verdicts)
        if behaviour == UNJUDGED:
            return None
        return Prediction(int(behaviour), self._names[destination], float(novelty), chances)

    def end(self, track: Hashable) -> None:
        """Forget a track that has ended."""
        self._tracks.pop(track, None)

    def _check_place(self, seen: _Seen, whole: Tracks) -> None:
        """Each track is looked at when it begins, and whenever it has gone twice as far."""
        if self._place and seen.displacement >= seen.next_look:
            seen.next_look = max(WALKS, 2 * seen.displacement)
            self._signs[seen] = self._place.signs(whole)
            if len(self._signs) > 4 * _WITNESSES:
                del self._signs[next(iter(self._signs))]
            signs = Signs(*map(np.concatenate, zip(*self._signs.values(), strict=True)))
            self._objection = self._place.objection(signs)
            if not self._objection and len(signs.strange) >= _WITNESSES and not signs.strange.any():
                self._place, self._signs = None, {}
        if self._objection:
            raise refusal(self._objection)
