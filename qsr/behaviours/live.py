"""Classify tracks while they are being seen, a chunk at a time."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import shapely

from passerby.core.arrays import Floats, points
from passerby.core.errors import InputError
from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.qsr.behaviours.predictor import UNCLASSIFIED, BehaviourPredictor
from passerby.qsr.behaviours.same_place import PlaceCheck, PlaceEvidence, wrong_place_error
from passerby.qsr.behaviours.training_data import encoder_and_flow_frames
from passerby.qsr.calculi.base import Codes
from passerby.tracks.paths import MIN_DISPLACEMENT, Tracks

_ONE = np.zeros(1, dtype=np.int64)
_WALKS = 50  # tracks that walk, none off the known paths, after which a stream is surely from the model's place


class Prediction(NamedTuple):
    """What the model says of a track so far.

    Attributes:
        behaviour: the number of its behaviour.
        destination: the name of the landmark that the person is probably going to.
        novelty: about 0 for a usual track, and over 1 for a novel one.
        probabilities: for each landmark, as in `BehaviourModel.destinations`.
    """

    behaviour: int
    destination: str
    novelty: float
    probabilities: Floats


class _LiveTrack:
    """A track so far. Frames and states never change once they exist, so only new ones are computed."""

    def __init__(self, first: Floats, ranks: int) -> None:
        self.t, self.xy = np.zeros(0), np.zeros((0, 2))
        self.start = Tracks(_ONE, np.array([0, 1]), np.zeros(1), first)
        self.states: Codes = np.zeros((ranks, 0), dtype=np.int32)
        self.displacement = 0.0
        self.next_look = 0.0  # the displacement at which its evidence of the place is read again


class LiveBehaviours:
    """Made by `BehaviourModel.live`. After a track's last chunk, its prediction is that of the batch calls."""

    def __init__(
        self,
        predictor: BehaviourPredictor,
        least_motion: float,
        region: shapely.Polygon | None,
        place: PlaceCheck | None,
        forecaster: Forecaster,
    ) -> None:
        self._forecaster = forecaster
        self._predictor, self._least_motion, self._region = predictor, least_motion, region
        self._names = predictor.encoder.landmarks["name"].tolist()
        self._tracks: dict[Hashable, _LiveTrack] = {}
        self._place: PlaceCheck | None = None
        self._evidence: dict[_LiveTrack, PlaceEvidence] = {}
        self._mismatch: str | None = None
        self.update(None, [0.0, 1.0], [(0.0, 0.0), (1.0, 0.0)])  # so that the first real update builds nothing
        self.forecast(None, [1.0])
        self.end(None)
        self._place = place
        if place:
            place.prepare()

    def update(self, track: Hashable, t: Any, xy: Any) -> Prediction | None:
        """Add a chunk of poses to a track, and classify the track so far.

        A chunk may begin by repeating the last pose of the one before. InputError is raised while the tracks so
        far show that the stream is from another place.

        Args:
            track: any name for the track.
            t: rising times, in seconds.
            xy: a row of x, y for each time, in metres.

        Returns:
            The prediction, or None while the track is too short to classify.
        """
        t, xy = np.asarray(t, dtype=np.float64), np.asarray(xy, dtype=np.float64)
        if t.ndim != 1 or xy.shape != (len(t), 2) or not len(t) or not np.isfinite(t.sum() + xy.sum()):
            raise InputError(f"track {track}: a chunk is one or more finite times, each with a row of x, y")
        encoder = self._predictor.encoder
        seen = self._tracks.get(track) or _LiveTrack(xy[:1].copy(), encoder.nearest)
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

        own, frames = encoder_and_flow_frames(encoder, whole)
        done = seen.states.shape[1]
        fresh = Tracks(_ONE, np.array([0, len(own.t) - done]), own.t[done:], own.xy[done:])
        states, _, landmarks = encoder.relate(seen.start, fresh)
        seen.states = np.concatenate([seen.states, states], axis=1)
        bags = encoder.count(seen.states, np.array([seen.states.shape[1]]), landmarks, own)
        predictions = self._predictor.predict(bags, frames, np.ones(1, dtype=bool))
        behaviour, _, destination, chances, novelty = (column[0] for column in predictions)
        if behaviour == UNCLASSIFIED:
            return None
        return Prediction(int(behaviour), self._names[destination], float(novelty), chances)

    def forecast(self, track: Hashable, times: Any, samples: int = 0) -> Floats:
        """Forecast a track from its poses so far, as `BehaviourModel.forecast` does.

        Args:
            track: its name, as given to `update`.
            times: rising seconds after its last pose, from 0 to 120.
            samples: the number of paths to draw from the forecast distribution. The default is none.

        Returns:
            Positions in metres, as `[path, time, xy]`. Path 0 is the single best one, and the samples follow.
        """
        if (seen := self._tracks.get(track)) is None:
            raise InputError(f"track {track}: it has had no update, or it has ended")
        whole = Tracks(_ONE, np.array([0, len(seen.t)]), seen.t, seen.xy)
        return np.asarray(self._forecaster.paths(whole, times, samples)[0])

    def end(self, track: Hashable) -> None:
        """Forget a track that has ended.

        Args:
            track: its name, as given to `update`.
        """
        self._tracks.pop(track, None)

    def _check_place(self, seen: _LiveTrack, whole: Tracks) -> None:
        """Each track is looked at when it begins, and whenever it has gone twice as far."""
        if self._place and seen.displacement >= seen.next_look:
            seen.next_look = max(MIN_DISPLACEMENT, 2 * seen.displacement)
            self._evidence[seen] = self._place.evidence(whole)
            if len(self._evidence) > 4 * _WALKS:
                del self._evidence[next(iter(self._evidence))]
            evidence = PlaceEvidence(*map(np.concatenate, zip(*self._evidence.values(), strict=True)))
            self._mismatch = self._place.mismatch(evidence)
            if not self._mismatch and len(evidence.off_path) >= _WALKS and not evidence.off_path.any():
                self._place, self._evidence = None, {}
        if self._mismatch:
            raise wrong_place_error(self._mismatch)
