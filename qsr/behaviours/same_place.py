"""Whether data are from the place where a behaviour model was learned."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree
from scipy.special import bdtrc

from passerby.core.arrays import Bools, Floats, Ints, Points, changes, points
from passerby.core.errors import InputError
from passerby.dynamics import flow
from passerby.dynamics.flow import Samples
from passerby.qsr.behaviours.landmarks import PROPOSED
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World

_SAME_SPOT = 1.0  # m; two surveys of one landmark, or two samples in turn, differ by less
_ALIKE = 0.9  # the share of its walls, or of its landmarks without their names, by which a place is known
_FAR = 10.0  # m beyond all that is known, or the size of the place if that is more
_PATH_WIDTH = 0.75  # m, or 22 degrees, from the nearest training sample, within which a walk is on a known path
_OFF_PATH = 0.25  # the share of a walk that must be off the known paths, for it to count as off-path
_ROUTE_CELL = 2.0  # m; walks between the same two cells count as one route, so a crowd on one new route is only novel
_TRACKS, _WALKS = 1000, 250  # tracks that are looked at, and walks among them, which bounds the cost
# How much larger the share of off-path walks may be than among the model's own. On other days of one place it is
# hardly larger at all. In another place it is usually over 0.2 with walls, and over 0.3 without.
_SPARE_WITH_WALLS, _SPARE_WITHOUT = 0.05, 0.1
_FAMILIAR_WALKS = 10  # walks that must look familiar, in data whose walls or landmarks do not
_BY_CHANCE = 1e-4  # how seldom data from the same place may have so many off-path walks


class PlaceEvidence(NamedTuple):
    """What some tracks say of their place. All but `far` have a row only for each track that walks."""

    far: Bools
    off_path: Bools
    routes: Floats  # the cells of its two ends


@dataclass(frozen=True, eq=False)
class PlaceCheck:
    """Tests whether data are from the place where a model was learned. A moved model has only landmarks to go by."""

    world: World
    samples: Samples
    surveyed: pd.DataFrame  # the training data's own landmarks, which the model's may have replaced
    region: shapely.Polygon | None  # in which the training tracks began

    def check(self, tracks: Tracks, world: World | None = None, *, unseen_parts: bool = False) -> None:
        """Raise InputError for data from another place.

        Args:
            tracks: the data.
            world: their walls and landmarks, if they have any.
            unseen_parts: whether they may mostly walk where the model has seen nobody, as tracks to learn from may.
        """
        same = self.is_same(world or World())
        some = tracks[tracks.chronological()[:: len(tracks) // _TRACKS + 1]]
        by_paths = bool(self.world.walls) or not (same or (unseen_parts and same is None))
        can_tell = same is False or _SPARE_WITH_WALLS ** len(some) <= _BY_CHANCE  # a few tracks never prove it
        evidence = self.evidence(some, by_paths=by_paths and can_tell)
        if reason := self.mismatch(evidence, suspect=same is False):
            raise wrong_place_error(reason)
        if same is False and len(evidence.off_path) < _FAMILIAR_WALKS:
            raise wrong_place_error("their walls or landmarks are not the model's")

    def prepare(self) -> None:
        """Build now what `evidence` would build when it is first called."""
        _ = self._bounds, self._paths

    def evidence(self, tracks: Tracks, *, by_paths: bool = True) -> PlaceEvidence:
        """The evidence in these tracks; without `by_paths`, only whether they are far away."""
        if self.region and not self.world.walls:  # then nothing is known of the rest
            tracks = tracks[shapely.intersects_xy(self.region, *tracks.xy[tracks.first].T)]
        low, high = self._bounds
        starts = tracks.xy[tracks.first]
        far = np.abs(points(starts - starts.clip(low, high))) > max(_FAR, *(high - low))
        walks = tracks[tracks.moves()] if by_paths and len(self.samples.at) else tracks[:0]
        if not len(walks):
            return PlaceEvidence(far, np.zeros(0, bool), np.zeros((0, 4)))
        walks = walks[:: len(walks) // _WALKS + 1]
        samples = Samples.of(walks.resample(flow.STEP, flow.SMOOTHING)).moving()
        ends = np.hstack([walks.xy[walks.first] - low, walks.xy[walks.last] - low])[np.unique(samples.track)]
        return PlaceEvidence(far, self._off_path(samples, self._paths), np.floor(ends / _ROUTE_CELL))

    def mismatch(self, evidence: PlaceEvidence, *, suspect: bool = False) -> str | None:
        """Why the evidence shows another place, if it does. Data that are already `suspect` need not prove it."""
        if 2 * evidence.far.sum() > len(evidence.far):
            return "their tracks are far from all that the model knows"
        spare = _SPARE_WITH_WALLS if self.world.walls else _SPARE_WITHOUT
        if not evidence.off_path.any() or (share := evidence.off_path.mean()) <= spare:
            return None
        limit = 1 - (1 - spare) * (1 - self._own_share) ** 2  # the own share counts twice, since it varies by day
        routes = len(np.unique(evidence.routes, axis=0))
        if share <= limit or (not suspect and bdtrc(round(share * routes) - 1, routes, limit) > _BY_CHANCE):
            return None
        where = "through its walls or outside them" if self.world.walls else "where it saw nobody walk that way"
        return f"the model finds that {share:.0%} of their walks go {where}"

    def is_same(self, world: World) -> bool | None:
        """Whether its walls or landmarks are this place's; None if they cannot tell. A contradiction is refused."""
        if both_walled := bool(world.walls and self.world.walls):
            mine, theirs = self._walls, shapely.MultiLineString(world.walls)
            if mine.equals_exact(theirs) or max(_share_along(mine, theirs), _share_along(theirs, mine)) > _ALIKE:
                return True
        marks, surveys = world.landmarks, [own for own in (self.world.landmarks, self.surveyed) if len(own)]
        if marks.empty:
            return False if both_walled else None
        matches = [in_place(marks, own)[marks["name"].isin(own["name"])] for own in surveys]
        if any(len(match) and match.mean() >= 0.5 for match in matches):
            return True
        if any(map(len, matches)):
            raise wrong_place_error("their landmarks stand elsewhere than the model's")
        known = pd.concat(surveys)
        if (KDTree(known[["x", "y"]]).query(marks[["x", "y"]])[0] <= _SAME_SPOT).mean() > _ALIKE:
            return True  # only the names have changed
        return None if (known["type"] == PROPOSED).all() and not both_walled else False

    @cached_property
    def _bounds(self) -> Floats:
        walls = shapely.get_coordinates(self._walls)
        known = np.vstack([_xy(self.samples.at), self.world.landmarks[["x", "y"]].to_numpy(), walls])
        return np.array([known.min(axis=0), known.max(axis=0)])

    @cached_property
    def _walls(self) -> shapely.MultiLineString:
        return shapely.MultiLineString(self.world.walls)

    @cached_property
    def _paths(self) -> KDTree:
        return KDTree(_on_path(self.samples), balanced_tree=False)

    @cached_property
    def _own_share(self) -> float:
        """The share of off-path walks in each half of the training tracks, as the other half sees them."""
        early = self.samples.track <= self.samples.track[-1] // 2
        halves = self.samples.take(early), self.samples.take(~early)
        off_path = [self._off_path(one, KDTree(_on_path(other))) for one, other in (halves, halves[::-1])]
        return float(np.concatenate(off_path).mean())

    def _off_path(self, samples: Samples, paths: KDTree) -> Bools:
        """For each track: is much of it off the known paths? With walls: is it ever off them, and through or outside?

        Noise takes a track on a known path through a door frame, and an unseen room has no known paths.
        """
        track: Ints = np.unique(samples.track, return_inverse=True)[1]
        off = np.isinf(paths.query(_on_path(samples), distance_upper_bound=_PATH_WIDTH)[0])
        if not self.world.walls:
            return np.asarray(np.bincount(track, off) > _OFF_PATH * np.bincount(track))
        rows, at = np.flatnonzero(off), samples.at
        joined = ~changes(track)[rows] & (np.abs(at[rows] - at[rows - 1]) <= _SAME_SPOT)  # and not across a gap
        steps = shapely.linestrings(np.stack([_xy(at[rows - joined]), _xy(at[rows])], axis=1))
        shapely.prepare(self._walls)
        outside = ~shapely.intersects_xy(self._walls.convex_hull, *_xy(at[rows]).T)
        return np.bincount(track[rows], outside | shapely.intersects(self._walls, steps), track.max(initial=-1) + 1) > 0


def wrong_place_error(reason: str) -> InputError:
    """The error for data from another place."""
    return InputError(
        f"these data are from another place than the model: {reason}. Fit a model on them; or, for another "
        "building, fit by type and move the model to that building's landmarks"
    )


def in_place(landmarks: pd.DataFrame, known: pd.DataFrame) -> Bools:
    """For each landmark, whether a known one of that name stands there."""
    theirs = known.set_index("name").reindex(landmarks["name"])[["x", "y"]].to_numpy()
    return np.asarray(np.abs(points(landmarks[["x", "y"]].to_numpy() - theirs)) <= _SAME_SPOT)


def _share_along(walls: shapely.MultiLineString, others: shapely.MultiLineString) -> float:
    """The share of these walls that the others have too, measured at 200 points along them."""
    along = shapely.line_interpolate_point(walls, np.linspace(0, 1, 200), normalized=True)
    return float(shapely.dwithin(others, along, _SAME_SPOT / 4).mean())


def _on_path(samples: Samples) -> Floats:
    """Position and axis of travel, in metres. Walking a path the wrong way is novel, but is still that path."""
    return np.hstack([_xy(samples.at), _xy(np.sign(samples.trend) ** 2)])


def _xy(at: Points) -> Floats:
    return np.column_stack([at.real, at.imag])
