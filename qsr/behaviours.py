"""Motion behaviours, learned without labels from partial tracks (Duckworth et al. 2016)."""

import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import shapely
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from passerby.qsr import flow
from passerby.qsr.calculus import points
from passerby.qsr.clusters import Clusters, spread_limits
from passerby.qsr.encoder import BLOCK, PAPER_ENCODING, Encoder, Encoding
from passerby.qsr.flow import Samples
from passerby.qsr.graphlets import Bags, CodeBook
from passerby.qsr.judge import UNJUDGED, Judge, Verdicts
from passerby.qsr.landmarks import propose_landmarks
from passerby.qsr.live import LiveBehaviours
from passerby.qsr.occupancy import Grid, heading_grids, heading_sector, ring_grids, spread_over_grid
from passerby.qsr.storage import save_model, stored_model
from passerby.qsr.words import describe
from passerby.tracks.arrays import Bools, Floats, Ints, owners
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.errors import InputError, lookup
from passerby.tracks.output import PathLike
from passerby.tracks.paths import Tracks
from passerby.tracks.world import World, as_landmarks

TrackData = Dataset | pd.DataFrame | Tracks


@dataclass(frozen=True)
class _Method:
    encoding: Encoding
    ks: range
    least_motion: float  # m; a track that moved less is too short to judge
    published: bool  # otherwise shares are square-rooted, and chained tracks say where people go


PRESETS = {
    "default": _Method(Encoding(), range(2, 20), 0.25, published=False),
    "paper": _Method(PAPER_ENCODING, range(6, 20), 0.0, published=True),
}


class BehaviourModel(ClusterMixin, BaseEstimator):
    """A scikit-learn clusterer of tracks, which also says where each is going and how novel it is.

    Args:
        landmarks: a `name,type,x,y` table. By default the dataset's own, or else proposed from the tracks.
        preset: "default", or "paper" for the published method.
        n_behaviours: k. By default the silhouette chooses it.
        min_displacement: metres from its first pose that a track must get, to be learned from.
        region: a shapely polygon, or a region's name in the dataset. Only tracks that begin in it count.
        encoding: replaces the preset's.
        random_state: the seed of k-means.

    After fitting: `labels_`, `n_behaviours_`, `landmarks_`, `descriptions_`, `code_book_`, `cluster_centers_`.
    """

    def __init__(
        self,
        landmarks: pd.DataFrame | None = None,
        *,
        preset: str = "default",
        n_behaviours: int | None = None,
        min_displacement: float = 1.0,
        region: shapely.Polygon | str | None = None,
        encoding: Encoding | None = None,
        random_state: int = 0,
    ) -> None:
        self.landmarks = landmarks
        self.preset = preset
        self.n_behaviours = n_behaviours
        self.min_displacement = min_displacement
        self.region = region
        self.encoding = encoding
        self.random_state = random_state

    def fit(self, X: TrackData, y: None = None) -> Self:
        """Learn behaviours. Tracks that are too short, or outside the region, get -1 in `labels_`."""
        tracks, world = as_paths(X, Tracks), X.world if isinstance(X, Dataset) else World()
        self.region_ = lookup("region", self.region, world.regions) if isinstance(self.region, str) else self.region
        usable = self._usable(tracks)
        if usable.sum() < 3:
            where = " in the region" if self.region else ""
            raise InputError(
                f"only {usable.sum()} of the {len(tracks)} tracks move {self.min_displacement:g} m or more{where}; "
                "learning needs at least 3"
            )
        landmarks = world.landmarks if self.landmarks is None else as_landmarks(self.landmarks)
        if landmarks.empty:
            landmarks = propose_landmarks(tracks[usable], self.random_state)
        self.world_ = replace(world, landmarks=landmarks)
        encoder = Encoder(landmarks, self.encoding or self._method.encoding)
        return self._learn(encoder, CodeBook(), tracks, usable, [], [])

    def partial_fit(self, X: TrackData, y: None = None) -> Self:
        """Learn again from all earlier tracks and these. The code book grows, and keeps its columns."""
        if not hasattr(self, "judge_"):
            return self.fit(X)
        if self.bags_ is None:
            raise InputError("a model that was moved to other landmarks cannot go on learning; fit a new one")
        tracks = as_paths(X, Tracks)
        return self._learn(
            self.judge_.encoder, self.code_book_, tracks, self._usable(tracks), [self.bags_], [self.samples_]
        )

    def predict(self, X: TrackData) -> Ints:
        """Each track's behaviour; -1 if it is too short to judge, or begins outside the region."""
        return self._verdicts(as_paths(X, Tracks)).behaviour

    def transform(self, X: TrackData) -> Floats:
        """Each track's distance to each behaviour."""
        return self._verdicts(as_paths(X, Tracks)).distances

    def score(self, X: TrackData, y: None = None) -> float:
        """The mean silhouette of these tracks, measured to the centres. Higher is better, for searches."""
        verdicts = self._verdicts(as_paths(X, Tracks))
        nearest = np.sort(verdicts.distances[verdicts.behaviour != UNJUDGED], axis=1)[:, :2]
        return float(np.mean(1 - (nearest[:, 0] / nearest[:, -1].clip(1e-12)) ** 2))

    def classify(self, X: TrackData) -> pd.DataFrame:
        """`track,behaviour,destination,novelty,probability`, empty where a track is too short to judge.

        `probability` is that of the destination. A `novelty` over 1 is novel.
        """
        tracks = as_paths(X, Tracks)
        verdicts = self._verdicts(tracks)
        judged = pd.Series(verdicts.behaviour != UNJUDGED)
        names = self.landmarks_["name"].array[np.nan_to_num(verdicts.destinations).argmax(axis=1)]
        table = {
            "track": tracks.ids,
            "behaviour": pd.Series(verdicts.behaviour, dtype="Int64").where(judged),
            "destination": pd.Series(names).where(judged),
            "novelty": verdicts.novelty,
            "probability": verdicts.destinations.max(axis=1),
        }
        return pd.DataFrame(table)

    def destinations(self, X: TrackData) -> pd.DataFrame:
        """For each track, each landmark's probability of being where the person is going."""
        tracks = as_paths(X, Tracks)
        index = pd.Index(tracks.ids, name="track")
        return pd.DataFrame(self._verdicts(tracks).destinations, index, self.landmarks_["name"])

    def occupancy(self) -> Grid:
        """Where each behaviour is expected: `values[behaviour, row, column]`, whose greatest value is 1."""
        grid = self._grids()
        values = grid.values.sum(axis=1) if self.judge_.flow else grid.values
        return replace(grid, values=values / values.max(axis=(1, 2), keepdims=True).clip(1e-12))

    def occupancy_likelihood(self, X: TrackData) -> Floats:
        """The mean occupancy along each track, under each behaviour. The default also heeds the direction."""
        tracks, grid = as_paths(X, Tracks), self._grids()
        if self.judge_.flow:
            samples = Samples.of(tracks.resample(flow.STEP, flow.SMOOTHING)).moving()
            track, at, layer = samples.track, samples.at, [heading_sector(samples)]
        else:
            track, at, layer = owners(tracks.lengths), points(tracks.xy), []
        row, column, inside = grid.cells(at)
        sums = [np.bincount(track, values[*layer, row, column] * inside, len(tracks)) for values in grid.values]
        return np.transpose(sums) / np.bincount(track, minlength=len(tracks)).clip(1)[:, None]

    def target_areas(self, X: TrackData, *, seconds: float = 3.0) -> list[Grid | None]:
        """For each track, a grid of where its person will be `seconds` after its last pose; None if too short.

        The paper's is its behaviour's occupancy grid, whatever the time. `Grid.area` gives a polygon.
        """
        tracks = as_paths(X, Tracks)
        behaviours = self.predict(tracks)
        judged = behaviours != UNJUDGED
        if self.judge_.flow and judged.any():
            ends = Samples.of(tracks[judged].resample(flow.STEP, flow.SMOOTHING), 1)
            grids = map(spread_over_grid, *self.judge_.flow.futures(ends, seconds))
        else:
            grids = map(lambda b: replace(self._grids(), values=self._grids().values[b]), behaviours[judged])  # noqa: C417
        return [next(grids) if is_judged else None for is_judged in judged]

    def live(self) -> LiveBehaviours:
        """A stream that takes each track a chunk at a time."""
        check_is_fitted(self)
        return LiveBehaviours(self.judge_, self._method.least_motion, self.region_)

    def moved_to(self, landmarks: pd.DataFrame) -> Self:
        """The same behaviours in another building, which takes an encoding with `objects="type"`."""
        check_is_fitted(self)
        old, moved = self.judge_.encoder, copy.copy(self)
        if old.encoding.objects != "type":
            raise InputError("only a model whose graphlets name types can move; fit it with objects by type")
        encoder = Encoder(landmarks, old.encoding, old.objects)
        moved.world_, moved.region_, moved.bags_ = World(landmarks=encoder.landmarks), None, None
        moved._adopt(replace(self.judge_, encoder=encoder, samples=None))
        return moved

    def for_landmarks(self, landmarks: pd.DataFrame) -> Self:
        """The model to use on data with these landmarks: moved if it is by type and they are another building's.

        A model by name is refused for data in which most landmarks of the same names stand elsewhere.
        """
        check_is_fitted(self)
        if landmarks.empty or landmarks.equals(self.landmarks_):
            return self
        if self.judge_.encoder.encoding.objects == "type":
            return self.moved_to(landmarks)
        shared = landmarks.merge(self.landmarks_, on="name")
        if len(shared) and (np.hypot(shared["x_x"] - shared["x_y"], shared["y_x"] - shared["y_y"]) > 1.0).mean() > 0.5:
            raise InputError("its landmarks stand elsewhere than the model's; for another building, fit by type")
        return self

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the fitted model, as data only."""
        check_is_fitted(self)
        if self.bags_ is None:
            raise InputError("save the model that was fitted, and move it again after loading")
        clusters, plain = self.judge_.clusters, ("preset", "n_behaviours", "min_displacement", "random_state")
        encoding = self.judge_.encoder.encoding
        header = {
            "parameters": {name: getattr(self, name) for name in plain},
            "encoding": vars(encoding),
            "world": self.world_.to_geojson(),
            "region": self.region_ and self.region_.wkt,
            "silhouettes": list(clusters.silhouettes.items()),
        }
        arrays = {
            "codes": clusters.code_book.codes,
            "centres": clusters.centres,
            "bag_sizes": np.bincount(self.bags_.track),
            "bags": np.array([self.bags_.code, self.bags_.times]),
            "sample_tracks": self.samples_.track,
            "samples": np.array(self.samples_[1:]),
        }
        save_model("behaviours", header, arrays, out, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The model that `save` wrote."""
        with stored_model("behaviours", path) as stored:
            world, encoding = World.from_geojson(stored.header["world"]), Encoding(**stored.header["encoding"])
            region = shapely.from_wkt(stored.header["region"], on_invalid="ignore")
            model = cls(world.landmarks, region=region, encoding=encoding, **stored.header["parameters"])
            model.world_, model.region_ = world, region
            book, sizes = CodeBook(stored.array("codes", int, -1)), stored.array("bag_sizes", int, -1)
            code, times = stored.array("bags", int, 2, sizes.sum())
            track = stored.array("sample_tracks", int, -1)
            model.bags_ = Bags(owners(sizes), code, times, len(sizes))
            model.samples_ = Samples(track, *stored.array("samples", complex, 3, len(track)))
            centres, silhouettes = stored.array("centres", float, -1, len(book)), dict(stored.header["silhouettes"])
            clusters = Clusters(book, centres, not model._method.published, silhouettes)
            model._settle(Encoder(world.landmarks, encoding), clusters)
        return model

    @property
    def _method(self) -> _Method:
        return lookup("preset", self.preset, PRESETS)

    def _in_region(self, tracks: Tracks) -> Bools:
        everywhere = np.ones(len(tracks), dtype=bool)
        return shapely.intersects_xy(self.region_, *tracks.xy[tracks.first].T) if self.region_ else everywhere

    def _usable(self, tracks: Tracks) -> Bools:
        return np.asarray((tracks.displacement() >= self.min_displacement) & self._in_region(tracks))

    def _learn(
        self, encoder: Encoder, book: CodeBook, tracks: Tracks, usable: Bools, bags: list[Bags], samples: list[Samples]
    ) -> Self:
        """Add the usable tracks to the `bags` and `samples` of earlier ones, and cluster them all."""
        if self.n_behaviours is not None and self.n_behaviours < 1:
            raise InputError(f"the number of behaviours must be 1 or more, not {self.n_behaviours}")
        earlier = done = sum(part.tracks for part in bags)
        rows = []
        for block in tracks[usable].blocks(BLOCK):
            frames = block.resample(flow.STEP, flow.SMOOTHING)
            whole = (frames.lengths > 1) & (
                encoder.frames(block).lengths > 1 if encoder.encoding != Encoding() else True
            )
            found = Samples.of(frames[whole]).moving()
            bags.append(encoder.graphlets(block[whole]))
            samples.append(found._replace(track=found.track + done))
            rows.append(whole)
            done += int(whole.sum())
        self.bags_: Bags | None = Bags.joined(bags)
        if not done:
            raise InputError("no track lasts long enough to have a relation of motion; is t in seconds?")
        self.samples_ = Samples(*map(np.concatenate, zip(*samples, strict=True)))
        ks = self._method.ks if self.n_behaviours is None else [self.n_behaviours]
        rooted = not self._method.published
        self._settle(encoder, Clusters.fit(self.bags_, book, ks, rooted=rooted, seed=self.random_state))
        self.labels_ = np.full(len(tracks), UNJUDGED)
        self.labels_[np.flatnonzero(usable)[np.concatenate([np.zeros(0, bool), *rows])]] = self._members[earlier:]
        return self

    def _settle(self, encoder: Encoder, clusters: Clusters) -> None:
        """Derive from the clusters and the training data all that is not stored."""
        assert self.bags_ is not None
        distances = np.concatenate([clusters.distances(part) for part in self.bags_.blocks(1000)])
        self._members = distances.argmin(axis=1)
        limits = spread_limits(distances.min(axis=1), self._members, len(clusters.centres))
        self._adopt(Judge(encoder, clusters, limits, None if self._method.published else self.samples_))

    def _adopt(self, judge: Judge) -> None:
        self.judge_, self._grid = judge, None
        self.landmarks_, self.code_book_ = judge.encoder.landmarks, judge.clusters.code_book
        self.cluster_centers_, self.n_behaviours_ = judge.clusters.centres, len(judge.clusters.centres)
        self.sizes_ = np.bincount(self._members, minlength=self.n_behaviours_)
        self.descriptions_ = [describe(centre, judge.graphlets) for centre in self.cluster_centers_]

    def _verdicts(self, tracks: Tracks) -> Verdicts:
        check_is_fitted(self)
        judge, parts = self.judge_, []
        for block in tracks.blocks(BLOCK) if len(tracks) else [tracks]:
            frames = block.resample(flow.STEP, flow.SMOOTHING)
            states = judge.encoder.relate(block, frames if judge.shares_frames else judge.encoder.frames(block))
            eligible = (block.displacement() >= self._method.least_motion) & self._in_region(block)
            parts.append(judge.verdicts(judge.encoder.count(*states), frames, eligible))
        return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))

    def _grids(self) -> Grid:
        check_is_fitted(self)
        if self._grid is None and self.judge_.flow:
            self._grid = heading_grids(self.samples_, self._members[self.samples_.track], self.n_behaviours_)
        elif self._grid is None:
            seen = self.samples_.at[: 0 if self.bags_ is None else None]
            self._grid = ring_grids(
                self.cluster_centers_, self.judge_.graphlets, self.judge_.encoder, self.world_, seen
            )
        return self._grid
