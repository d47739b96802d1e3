"""From tracks and landmarks to episodes and graphlets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, Ints, Points, offsets_of, points, ranges
from passerby.core.errors import InputError
from passerby.qsr.calculi.base import Calculus, Codes, Frames
from passerby.qsr.calculi.registry import as_calculus
from passerby.qsr.graphlets.codes import (
    MAX_OBJECTS,
    MAX_STATES,
    Bags,
    Graphlet,
    episode_codes,
    graphlet_codes,
    graphlet_parts,
    joint_codes,
    joint_parts,
)
from passerby.qsr.graphlets.episodes import Episodes, episodes
from passerby.qsr.graphlets.route_weights import WEIGHT_UNIT, route_weights
from passerby.qsr.graphlets.walking import walking_fields
from passerby.qsr.qtc import SYMBOLS
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World, as_landmarks

BLOCK = 1 << 14  # poses encoded at once, so that the temporaries stay in the processor's cache
DEFAULT_BOX = 1.0  # m; about the space that a walking person takes up
_TIE_DIGITS = 5  # distances in metres that agree so far are equal, wherever the origin is
_SAME_PLACE = 1.0  # m; of landmarks that are closer together, a route relates to only one
_ENDS = np.array([SYMBOLS.index("+"), SYMBOLS.index("-")])  # the states that tell of a route's origin and destination


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """How poses become episodes. The settings are in seconds and m/s, so they hold at any sample rate.

    Attributes:
        calculi: the calculi, or their names. The default is "qdc" and "qtc_b_fixed".
        nearest: how many landmarks a track is related to, counted from its first pose. The default is 6.
        step: seconds between frames. The default is 0.1.
        smoothing: seconds that are averaged into a frame. The default is 0.24. None takes each pose as a frame.
        still_speed: m/s below which motion counts as none. The default is 0.25.
        min_episode: seconds below which an episode merges into the one before. The default is 0.2.
        objects: whether graphlets name a landmark by its "name" (the default) or its "type". By type, the same
            graphlets occur in another building.
        joint: whether graphlets over two objects are counted too. By default they are not.
        box: the side in metres of the square around the person and each landmark. The default is 1. Another value needs
            a calculus of boxes.
        walking: whether distances and directions are those of the shortest walk round walls and furniture, where
            there is a map. By default they are those of the straight line.
        routes: whether a bag holds route weights in place of counts. They say how long a track goes towards each
            landmark and away from it, and favour near landmarks. By default it holds counts.
    """

    calculi: Sequence[Calculus | str] = ("qdc", "qtc_b_fixed")
    nearest: int = 6
    step: float = 0.1
    smoothing: float | None = 0.24
    still_speed: float = 0.25
    min_episode: float = 0.2
    objects: Literal["name", "type"] = "name"
    joint: bool = False
    box: float = DEFAULT_BOX
    walking: bool = False
    routes: bool = False

    def __post_init__(self) -> None:
        sizes = (self.nearest, self.step, 1 if self.smoothing is None else self.smoothing, len(self.calculi), self.box)
        if not (min(sizes) > 0 and min(self.still_speed, self.min_episode) >= 0 and self.objects in ("name", "type")):
            raise InputError(f"a setting is out of range in {self}")
        if self.box != DEFAULT_BOX and not relates_boxes(self.calculi):
            raise InputError("these calculi relate points, so `box` does not apply; leave it out, or add rcc8 or ra")
        if self.routes:
            first = as_calculus(self.calculi[0])
            is_qtc = len(self.calculi) == 1 and first.of_motion and first.labels == tuple(SYMBOLS)
            if self.joint or self.objects != "name" or not is_qtc:
                raise InputError(
                    "route weights need landmarks by name, no joint graphlets, and one calculus of motion with the "
                    "labels -, 0 and +; for anything else, set routes=False"
                )


def relates_boxes(calculi: Sequence[Calculus | str]) -> bool:
    """Whether any of the calculi needs the sizes of the objects."""
    return any(as_calculus(calculus).of_boxes for calculus in calculi)


# The authors' software: raw poses at 25 Hz, 0.01 m per step, and episodes of over three frames.
PAPER_ENCODING = Encoding(nearest=5, step=0.04, smoothing=None, still_speed=0.25, min_episode=0.16)
# The default of a behaviour model. It relates a track to all the landmarks of a floor of usual size.
ROUTE_ENCODING = Encoding(calculi=("qtc_b_heading",), nearest=40, min_episode=0.0, walking=True, routes=True)


def counting(encoding: Encoding) -> Encoding:
    """The encoding to start from for what route weights cannot hold: types, joint graphlets and other calculi."""
    return Encoding() if encoding.routes else encoding


class Encoder:
    """Relates tracks to the landmarks nearest their first pose.

    Args:
        landmarks: a `name,type,x,y` table.
        encoding: the settings. The default is `Encoding()`.
        objects: names or types whose codes another encoder has already fixed. By default there are none.
        world: the walls and furniture, for an encoding by walking distance. By default the floor is open.
    """

    def __init__(
        self,
        landmarks: pd.DataFrame,
        encoding: Encoding | None = None,
        objects: Sequence[str] = (),
        world: World | None = None,
    ) -> None:
        self.landmarks = as_landmarks(landmarks)
        self.encoding = encoding or Encoding()
        self.calculi = [as_calculus(calculus) for calculus in self.encoding.calculi]
        self.states = list(product(*(calculus.all_labels for calculus in self.calculi)))
        if self.landmarks.empty:
            raise InputError("there are no landmarks to relate tracks to; give a name,type,x,y table")
        if len(self.landmarks) > MAX_OBJECTS or len(self.states) > MAX_STATES:
            raise InputError(f"the limits are {MAX_OBJECTS:,} landmarks and {MAX_STATES:,} combined relations")
        words = self.landmarks[self.encoding.objects].tolist()
        self.objects = list(dict.fromkeys([*objects, *sorted(words)]))
        self.object_of = pd.Index(self.objects).get_indexer(words)  # for each landmark
        self.points = points(self.landmarks[["x", "y"]].to_numpy())
        self.by_name = np.argsort(self.landmarks["name"].to_numpy(str))  # breaks ties, whatever the table's order
        self._lead = int(any(calculus.of_motion for calculus in self.calculi))  # frames without a state
        self._related = _spaced(self.points, self.by_name) if self.encoding.routes else self.by_name
        self.nearest = min(self.encoding.nearest, len(self._related))
        self._fields = None
        if self.encoding.walking and world and (world.walls or world.furniture):
            self._fields = walking_fields(world, self.points, self._related)

    def graphlets(self, tracks: Tracks) -> Bags:
        """Count the graphlets of each track.

        Args:
            tracks: the tracks.

        Returns:
            A bag for each track, which is empty if the track has too few frames.
        """
        return Bags.joined([self.bags(block, self.frames(block)) for block in tracks.blocks(BLOCK)])

    def bags(self, tracks: Tracks, frames: Tracks) -> Bags:
        """Do what `graphlets` does, for a block of tracks whose frames are known.

        Args:
            tracks: the raw tracks.
            frames: the same tracks from `frames`.

        Returns:
            A bag for each track.
        """
        return self.count(*self.relate(tracks, frames), frames)

    def count(self, states: Codes, counts: Ints, landmarks: Ints, frames: Tracks | None = None) -> Bags:
        """Count the graphlets in what `relate` returns.

        Args:
            states: the state for each rank of nearness and each frame.
            counts: the number of frames in each track.
            landmarks: the landmark for each rank and each track.
            frames: the tracks' frames, which only route weights need.

        Returns:
            A bag for each track.
        """
        found, objects, tracks = self._episodes(states, counts), self.object_of[landmarks.ravel()], len(counts)
        if self.encoding.routes:
            if frames is None:
                raise InputError("route weights need the tracks' frames")
            return self._route_bags(found, landmarks, frames)
        sequence, code = graphlet_codes(found, objects, len(self.states))
        if self.encoding.joint:
            joint = joint_codes(found, objects, len(self.states), tracks)
            sequence, code = np.append(sequence, joint[0]), np.append(code, joint[1])
        return Bags.of(sequence % max(tracks, 1), code, tracks)

    def episodes(self, tracks: Tracks) -> pd.DataFrame:
        """List the episodes of each track with each of its nearest landmarks.

        Args:
            tracks: the tracks.

        Returns:
            The table `track,object,relations,first,last,start,end`. `first` and `last` are frames, and `start` and
            `end` are seconds.
        """
        frames = self.frames(tracks)
        states, counts, landmarks = self.relate(tracks, frames)
        found = self._episodes(states, counts)
        track = found.sequence % max(len(tracks), 1)
        first, last = found.first + self._lead, found.last + self._lead
        table = {
            "track": tracks.ids[track],
            "object": self.landmarks["name"].to_numpy()[landmarks.ravel()[found.sequence]],
            "relations": [self.states[state] for state in found.state],
            "first": first,
            "last": last,
            "start": frames.t[frames.first[track] + first],
            "end": frames.t[frames.first[track] + last],
        }
        return pd.DataFrame(table).iloc[np.argsort(track, kind="stable")].reset_index(drop=True)

    def decode(self, codes: Ints) -> list[Graphlet]:
        """Put graphlets into words.

        Args:
            codes: as in a bag or a code book of this encoder.

        Returns:
            The graphlet of each code.
        """
        return [self._decode(code) for code in codes.tolist()]

    def likeliest(self, chances: Floats) -> Ints:
        """Choose the likeliest landmark. Ties go to the first name in the alphabet.

        Args:
            chances: rows with a column for each landmark.

        Returns:
            A landmark's number for each row.
        """
        return np.asarray(self.by_name[np.nan_to_num(chances[:, self.by_name]).round(9).argmax(axis=1)])

    def distances(self, at: Points, landmarks: Ints) -> Floats:
        """Measure how far landmarks are, by walking if the encoding says so.

        Args:
            at: positions as x + iy, in metres.
            landmarks: rows of landmarks' numbers, with one column, or a column for each position.

        Returns:
            The distances in metres.
        """
        return np.asarray(np.abs(self._seen_from(at, landmarks) - at))

    def frames(self, tracks: Tracks) -> Tracks:
        """Resample and smooth tracks as the encoding says.

        Args:
            tracks: the raw tracks.

        Returns:
            The poses that relations are computed on.
        """
        window = self.encoding.smoothing
        return tracks if window is None else tracks.resample(self.encoding.step, window)

    def relate(self, tracks: Tracks, frames: Tracks) -> tuple[Codes, Ints, Ints]:
        """Compute the relations between tracks and their nearest landmarks.

        Args:
            tracks: the raw tracks, whose first poses choose the landmarks.
            frames: the same tracks from `frames`.

        Returns:
            The states [rank of nearness, frame], the number of frames in each track, and the landmarks [rank, track].
        """
        starts = points(tracks.xy[tracks.first])
        landmarks = self._nearest_landmarks(starts)
        counts = np.maximum(frames.lengths - self._lead, 0)
        now = ranges(frames.first + self._lead, counts)
        before = now - self._lead
        seconds: float | Floats = self.encoding.step
        if self.encoding.smoothing is not None:
            seconds = frames.t[now] - frames.t[before]  # longer than a step across a gap
        human = points(frames.xy)
        landmark = self._seen_from(human[before], landmarks.repeat(counts, axis=1))
        box = self.encoding.box * (1 + 1j)
        pairs = Frames(human[now], landmark, human[before], landmark, self.encoding.still_speed * seconds, box, box)
        return self._states(pairs, starts, counts), counts, landmarks

    def _nearest_landmarks(self, starts: Points) -> Ints:
        """As [rank, track]. The last digits of a key are the place in the alphabet, which breaks ties."""
        count = len(self._related)
        distances = np.rint(np.abs(self.points[self._related] - starts[:, None]) * 10**_TIE_DIGITS).astype(np.int64)
        keys = np.partition(distances * count + np.arange(count), self.nearest - 1)[:, : self.nearest]
        return np.asarray(self._related[np.sort(keys).T % count])

    def _seen_from(self, at: Points, landmarks: Ints) -> Points:
        return self._fields.unfold(at, landmarks) if self._fields else self.points[landmarks]

    def _route_bags(self, found: Episodes, landmarks: Ints, frames: Tracks) -> Bags:
        """The graphlets of one episode, "away from" or "towards" a landmark, each with its route weight."""
        tracks, at = len(frames), points(frames.xy)
        if not len(found.state):
            return Bags.of(found.sequence, found.state, tracks)
        walked = np.append(0.0, np.abs(at[1:] - at[:-1]).cumsum())
        first = frames.first[found.sequence % tracks]
        lengths = walked[first + found.last + 1] - walked[first + found.first]
        sums = np.bincount(found.state * landmarks.size + found.sequence, lengths, len(self.states) * landmarks.size)
        distances = np.array(
            [self.distances(at.take(end, mode="clip"), landmarks) for end in (frames.first, frames.last)]
        )
        weights = route_weights(sums.reshape(-1, *landmarks.shape)[_ENDS], distances)
        weights = np.rint(weights.T / WEIGHT_UNIT).astype(np.int64)  # [track, rank, end]
        kept = weights > 0
        kept[:, 0, 0] |= frames.lengths > 1  # an empty bag would mean that the track has no relations
        track, rank, end = np.nonzero(kept)
        codes = episode_codes(self.object_of[landmarks[rank, track]], _ENDS[end], len(self.states))
        return Bags(track, codes, weights[kept], tracks)

    def _episodes(self, states: Codes, counts: Ints) -> Episodes:
        """Sequences run by rank of nearness, then by track."""
        min_frames = math.ceil(self.encoding.min_episode / self.encoding.step - 1e-9)
        return episodes(states.ravel(), offsets_of(np.concatenate([counts] * self.nearest)), min_frames=min_frames)

    def _decode(self, code: int) -> Graphlet:
        if code < 0:
            (a, mine), relation, (b, theirs) = joint_parts(code, len(self.states))
            other = Graphlet(self.objects[b], (self.states[theirs],))
            return Graphlet(self.objects[a], (self.states[mine],), (relation, other))
        name, states = graphlet_parts(code, len(self.states))
        return Graphlet(self.objects[name], tuple(self.states[state] for state in states))

    def _states(self, pairs: Frames, starts: Points, counts: Ints) -> Codes:
        """Each frame's position in `self.states`. Three objects are the first pose, the person and the landmark."""
        state: Codes = np.zeros(pairs.b.shape, dtype=np.int32)
        for calculus in self.calculi:
            own = pairs if calculus.of_motion else pairs._replace(tolerance=0.0)
            if calculus.objects == 3:
                start = starts.repeat(counts)
                own = own._replace(a=start, a_before=start, b=pairs.a, b_before=pairs.a_before, c=pairs.b)
            code, size = calculus.codes(own), len(calculus.all_labels)
            state *= size
            state += code
            np.add(state, size, out=state, where=code < 0)
        return state


def _spaced(landmarks: Points, order: Ints) -> Ints:
    """The landmarks in this order, without those that are at the place of an earlier one."""
    xy = landmarks[order, None].view(np.float64)
    tree, kept = KDTree(xy), np.ones(len(order), dtype=bool)
    for number in range(len(order)):
        if kept[number]:
            kept[tree.query_ball_point(xy[number], _SAME_PLACE - 10**-_TIE_DIGITS)] = False
            kept[number] = True
    return order[kept]
