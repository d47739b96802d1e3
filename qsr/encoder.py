"""From tracks and landmarks to episodes and graphlets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from passerby.qsr.calculi import as_calculus
from passerby.qsr.calculus import Calculus, Codes, Frames, points
from passerby.qsr.episodes import Episodes, episodes
from passerby.qsr.graphlets import Bags, Graphlet, graphlet_codes, graphlet_parts
from passerby.tracks.arrays import Floats, Ints, offsets_of, ranges
from passerby.tracks.errors import InputError
from passerby.tracks.paths import Tracks
from passerby.tracks.world import as_landmarks

_BLOCK = 1 << 14  # poses encoded at once, so that the temporaries stay in the processor's cache


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """How poses become episodes. Times are seconds and speeds m/s, so it holds at any sample rate."""

    calculi: Sequence[Calculus | str] = ("qdc", "qtc_b_fixed")
    nearest: int = 5  # landmarks, counted from a track's first pose
    step: float = 0.1  # s between frames
    smoothing: float | None = 0.4  # s averaged into a frame; None takes each pose as a frame of one `step`
    still_speed: float = 0.25  # m/s; slower motion counts as none
    min_episode: float = 0.2  # s; a shorter episode merges into the one before


# The authors' software: raw poses at 25 Hz, 0.01 m per step, and episodes of over three frames.
PAPER_ENCODING = Encoding(step=0.04, smoothing=None, still_speed=0.25, min_episode=0.16)


class Encoder:
    """Relates tracks to the landmarks nearest their first pose."""

    def __init__(self, landmarks: pd.DataFrame, encoding: Encoding | None = None) -> None:
        self.landmarks = as_landmarks(landmarks)
        self.encoding = encoding or Encoding()
        self.calculi = [as_calculus(calculus) for calculus in self.encoding.calculi]
        self.states = list(product(*(calculus.all_labels for calculus in self.calculi)))
        self.nearest = min(self.encoding.nearest, len(self.landmarks))
        if self.nearest < 1:
            raise InputError("there are no landmarks to relate tracks to; give a name,type,x,y table")
        self._points = points(self.landmarks[["x", "y"]].to_numpy())
        self._lead = int(any(calculus.of_motion for calculus in self.calculi))  # frames without a state

    def graphlets(self, tracks: Tracks) -> Bags:
        """The bag of graphlets of every track. That of a track with too few frames is empty."""
        owners, codes, done = [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
        for block in tracks.blocks(_BLOCK):
            found, objects = self._episodes(block, self.frames(block))
            sequence, code = graphlet_codes(found, objects, len(self.states))
            owners.append(sequence % len(block) + done)
            codes.append(code)
            done += len(block)
        return Bags(np.concatenate(owners), np.concatenate(codes), len(tracks))

    def episodes(self, tracks: Tracks) -> pd.DataFrame:
        """`track,object,relations,first,last,start,end`: each episode, in frames and in real times."""
        frames = self.frames(tracks)
        found, objects = self._episodes(tracks, frames)
        track = found.sequence % max(len(tracks), 1)
        first, last = found.first + self._lead, found.last + self._lead
        table = {
            "track": tracks.ids[track],
            "object": self.landmarks["name"].to_numpy()[objects[found.sequence]],
            "relations": [self.states[state] for state in found.state],
            "first": first,
            "last": last,
            "start": frames.t[frames.first[track] + first],
            "end": frames.t[frames.first[track] + last],
        }
        return pd.DataFrame(table).iloc[np.argsort(track, kind="stable")].reset_index(drop=True)

    def decode(self, codes: Ints) -> list[Graphlet]:
        """The graphlets that these codes stand for."""
        objects, states = graphlet_parts(codes, len(self.states))
        return [
            Graphlet(name, tuple(self.states[state] for state in row if state >= 0))
            for name, row in zip(self.landmarks["name"].to_numpy()[objects], states, strict=True)
        ]

    def frames(self, tracks: Tracks) -> Tracks:
        """The poses that relations are computed on."""
        window = self.encoding.smoothing
        return tracks if window is None else tracks.resample(self.encoding.step, window)

    def _episodes(self, tracks: Tracks, frames: Tracks) -> tuple[Episodes, Ints]:
        """The episodes and each sequence's object. Sequences run by rank of nearness, then by track."""
        distances = np.abs(self._points[:, None] - points(tracks.xy[tracks.first]))
        objects = np.argsort(distances, axis=0, kind="stable")[: self.nearest]
        counts = np.maximum(frames.lengths - self._lead, 0)
        now = ranges(frames.first + self._lead, counts)
        before = now - self._lead
        seconds: float | Floats = self.encoding.step
        if self.encoding.smoothing is not None:
            seconds = frames.t[now] - frames.t[before]  # longer than a step across a gap
        human, landmark = points(frames.xy), np.repeat(self._points[objects], counts, axis=1)
        pairs = Frames(human[now], landmark, human[before], landmark, self.encoding.still_speed * seconds)
        min_frames = math.ceil(self.encoding.min_episode / self.encoding.step - 1e-9)
        offsets = offsets_of(np.tile(counts, self.nearest))
        return episodes(self._states(pairs).ravel(), offsets, min_frames=min_frames), objects.ravel()

    def _states(self, pairs: Frames) -> Codes:
        """Each frame's position in `self.states`."""
        state: Codes = np.zeros(pairs.b.shape, dtype=np.int32)
        for calculus in self.calculi:
            code, size = calculus.relate(pairs), len(calculus.all_labels)
            state *= size
            state += code
            state[code < 0] += size
        return state
