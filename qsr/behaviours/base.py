"""Motion behaviours, learned without labels from partial tracks (Duckworth et al. 2016)."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import Bools, Floats, Ints
from passerby.core.errors import InputError, lookup
from passerby.core.files.models import save_model, stored_model
from passerby.core.files.output import PathLike
from passerby.dynamics.flow import HORIZON
from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.dynamics.forecasts.protocol import forecast_table, forecast_times
from passerby.qsr.behaviours.clusters import Clusters, Scale, spread_limits
from passerby.qsr.behaviours.descriptions import describe
from passerby.qsr.behaviours.landmarks import propose_landmarks
from passerby.qsr.behaviours.live import LiveBehaviours
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.qsr.behaviours.predictor import UNCLASSIFIED, BehaviourPredictions, BehaviourPredictor
from passerby.qsr.behaviours.route_descriptions import describe_routes
from passerby.qsr.behaviours.same_place import PlaceCheck, in_place
from passerby.qsr.behaviours.target_areas import BehaviourMaps
from passerby.qsr.behaviours.training_data import TrainingData, encoder_and_flow_frames
from passerby.qsr.graphlets.codes import Bags, CodeBook
from passerby.qsr.graphlets.encoder import BLOCK, PAPER_ENCODING, ROUTE_ENCODING, Encoder, Encoding, relates_boxes
from passerby.qsr.learner import Learner
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import MIN_DISPLACEMENT, Tracks
from passerby.tracks.world import World, as_landmarks

TrackData: TypeAlias = Dataset | pd.DataFrame | Tracks


@dataclass(frozen=True)
class _Method:
    encoding: Encoding
    ks: range  # that the silhouette chooses from, for an encoding that counts graphlets
    least_motion: float  # m; a track that moved less is too short to classify
    published: bool  # otherwise shares are square-rooted, and chained tracks say where people go


PRESETS = {
    "default": _Method(ROUTE_ENCODING, range(2, 20), 0.25, published=False),
    "paper": _Method(PAPER_ENCODING, range(6, 20), 0.0, published=True),
}


class BaseBehaviourModel(Learner):
    """All of `BehaviourModel` but its scikit-learn base classes. Commands use it, since it imports sooner."""

    def __init__(
        self,
        landmarks: pd.DataFrame | None = None,
        *,
        preset: str = "default",
        n_behaviours: int | None = None,
        min_displacement: float = MIN_DISPLACEMENT,
        region: shapely.Polygon | str | None = None,
        encoding: Encoding | None = None,
        random_state: int = 0,
        check_place: bool = True,
    ) -> None:
        self.landmarks = landmarks
        self.preset = preset
        self.n_behaviours = n_behaviours
        self.min_displacement = min_displacement
        self.region = region
        self.encoding = encoding
        self.random_state = random_state
        self.check_place = check_place

    def fit(self, X: TrackData, y: None = None) -> Self:
        """Learn behaviours. Tracks that are too short, or outside the region, get -1 in `labels_`.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.
            y: ignored; scikit-learn passes it.

        Returns:
            This model.

        Raises:
            InputError: if fewer than 3 tracks can be learned from.
        """
        tracks, world = as_paths(X, Tracks), _world(X)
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
            landmarks = propose_landmarks(tracks[usable])
        self.world_, self._surveyed = replace(world, landmarks=landmarks), world.landmarks
        encoder = Encoder(landmarks, self.encoding or self._method.encoding, world=world)
        return self._learn(encoder, CodeBook(), tracks, usable, [])

    def partial_fit(self, X: TrackData, y: None = None) -> Self:
        """Learn again from all earlier tracks and these. The code book grows, and keeps its columns.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.
            y: ignored; scikit-learn passes it.

        Returns:
            This model.
        """
        if not hasattr(self, "predictor_"):
            return self.fit(X)
        tracks = self._tracks(X, unseen_parts=True)
        return self._learn(
            self.predictor_.encoder, self.code_book_, tracks, self._usable(tracks), [self._own_training_data()]
        )

    def predict(self, X: TrackData) -> Ints:
        """Assign each track to a behaviour.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.

        Returns:
            Each track's behaviour; -1 if the track is too short to classify, or begins outside the region.
        """
        return self._assign(self._tracks(X))[0]

    def transform(self, X: TrackData) -> Floats:
        """Measure the distance from each track's graphlet histogram to each behaviour's centre.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.

        Returns:
            A row for each track, and a column for each behaviour.
        """
        return self._assign(self._tracks(X))[1]

    def score(self, X: TrackData, y: None = None) -> float:
        """Score how well the behaviours separate these tracks, for a parameter search.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.
            y: ignored; scikit-learn passes it.

        Returns:
            The mean silhouette, measured to the centres, from 0 to 1. Higher is better.
        """
        behaviours, distances = self._assign(self._tracks(X))
        nearest = np.sort(distances[behaviours != UNCLASSIFIED], axis=1)[:, :2]
        return float(np.mean(1 - (nearest[:, 0] / nearest[:, -1].clip(1e-12)) ** 2))

    def classify(self, X: TrackData) -> pd.DataFrame:
        """Predict each track's behaviour, destination and novelty.

        `probability` is that of the destination, as in `destinations`. A `novelty` over 1 is novel.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.

        Returns:
            The table `track,behaviour,destination,novelty,probability`, empty where a track is too short to classify.
        """
        tracks = self._tracks(X)
        predictions = self._predictions(tracks)
        classified = pd.Series(predictions.behaviour != UNCLASSIFIED)
        names = self.landmarks_["name"].array[predictions.destination]
        table = {
            "track": tracks.ids,
            "behaviour": pd.Series(predictions.behaviour, dtype="Int64").where(classified),
            "destination": pd.Series(names).where(classified),
            "novelty": predictions.novelty,
            "probability": predictions.probabilities[np.arange(len(tracks)), predictions.destination],
        }
        return pd.DataFrame(table)

    def destinations(self, X: TrackData) -> pd.DataFrame:
        """Predict where each person is going.

        They are calibrated, and come from chained tracks under both presets, so the destination that the paper's
        method names need not be the likeliest. A moved model has seen nobody in its building, and gives NaN.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.

        Returns:
            Probabilities, with a row for each track and a column for each landmark.
        """
        tracks = self._tracks(X)
        index = pd.Index(tracks.ids, name="track")
        return pd.DataFrame(self._predictions(tracks).probabilities, index, self.landmarks_["name"])

    def occupancy(self) -> OccupancyGrid:
        """Map where each behaviour is expected.

        Returns:
            A grid with `values[behaviour, row, column]`. Each behaviour's greatest value is 1.
        """
        self._check_fitted()
        return self._maps.occupancy()

    def occupancy_likelihood(self, X: TrackData) -> Floats:
        """Average each behaviour's occupancy along each track. The default preset also uses the direction.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.

        Returns:
            A row for each track, and a column for each behaviour.
        """
        tracks = self._tracks(X)
        return self._maps.likelihood(tracks)

    def target_areas(self, X: TrackData, *, seconds: float = HORIZON) -> list[OccupancyGrid | None]:
        """Predict where each person will be a short time after the track's last pose.

        With the paper preset, or in a moved model, the area is the occupancy grid of the track's behaviour.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`.
            seconds: how far to look ahead, from 0 to 60. The default is 3.

        Returns:
            A grid for each track, or None if the track is too short. `OccupancyGrid.area` gives a polygon.

        Raises:
            InputError: if `seconds` is not the default, and the model's areas do not depend on the time.
        """
        tracks = self._tracks(X)
        if not 0 <= seconds <= 60:
            raise InputError(f"a target area looks from 0 to 60 seconds ahead, not {seconds}")
        if seconds != HORIZON and self.predictor_.flow is None:
            raise InputError(
                "the target area of the paper preset, or of a moved model, is the same at any time; leave `seconds` out"
            )
        return self._maps.targets(tracks, self._assign(tracks)[0], seconds)

    def forecast(self, X: TrackData, *, seconds: float, step: float, samples: int = 0) -> pd.DataFrame:
        """Forecast each person's path after the track's last pose. No path goes through a wall.

        Args:
            X: the tracks, as a dataset, a `track,t,x,y` table or `Tracks`. A dataset's walls replace the model's.
            seconds: how far to look ahead, at most 120.
            step: the seconds between positions.
            samples: the number of paths to draw from the forecast distribution. The default is none.

        Returns:
            The table `track,sample,t,x,y`. Sample 0 is the single best path.
        """
        tracks, times = self._tracks(X), forecast_times(seconds, step)
        return forecast_table(tracks, times, self.forecaster_.with_map(_world(X)).paths(tracks, times, samples))

    @cached_property
    def descriptions_(self) -> list[str]:
        """Each behaviour in words."""
        self._check_fitted()
        centres, encoder, graphlets, maps = (
            self.cluster_centers_,
            self.predictor_.encoder,
            self.predictor_.graphlets,
            self._maps,
        )
        if encoder.encoding.routes:
            return describe_routes(centres, graphlets, encoder, maps.world, maps.samples, maps.members)
        return [describe(centre, graphlets) for centre in centres]

    @property
    def forecaster_(self) -> Forecaster:
        """The forecaster behind `forecast`, the target areas and `live`. It has learned from the same tracks."""
        self._check_fitted()
        return self._maps.forecaster

    def live(self) -> LiveBehaviours:
        """Start classifying tracks while they are being seen.

        Returns:
            A stream that takes each track a chunk at a time.
        """
        self._check_fitted()
        place = self._place if self.check_place else None
        return LiveBehaviours(self.predictor_, self._method.least_motion, self.region_, place, self.forecaster_)

    def moved_to(self, landmarks: pd.DataFrame) -> Self:
        """Use the same behaviours in another building. This needs an encoding with `objects="type"`.

        Args:
            landmarks: that building's `name,type,x,y` table.

        Returns:
            A copy that answers from its clusters alone. It cannot be saved or learn more.

        Raises:
            InputError: if the model was fitted by name, or knows none of the landmarks' types.
        """
        self._check_fitted()
        old, moved = self.predictor_.encoder, copy.copy(self)
        if old.encoding.objects != "type":
            raise InputError("only a model whose graphlets name types can move; fit it with objects by type")
        encoder = Encoder(landmarks, old.encoding, old.objects)
        if not set(encoder.landmarks["type"]) & set(self.landmarks_["type"]):
            known = ", ".join(sorted(set(self.landmarks_["type"])))
            raise InputError(f"the model cannot move there: none of those landmarks has one of its types, {known}")
        moved._surveyed = encoder.landmarks
        moved.world_, moved.region_, moved._training_data = World(landmarks=encoder.landmarks), None, None
        nowhere = self._maps.samples.take(np.zeros(0, int))
        moved._set_fitted_attributes(
            BehaviourMaps(
                replace(self.predictor_, encoder=encoder, samples=None), moved.world_, nowhere, self._maps.members
            )
        )
        return moved

    def for_landmarks(self, landmarks: pd.DataFrame) -> Self:
        """The model to use on data with these landmarks: moved if it is by type and they are another building's.

        A model by name is refused for data in which most landmarks of the same names stand elsewhere.

        Args:
            landmarks: the data's `name,type,x,y` table, which may be empty.

        Returns:
            This model, or a moved copy.
        """
        self._check_fitted()
        if landmarks.empty:
            return self
        landmarks = as_landmarks(landmarks)
        if self.predictor_.encoder.encoding.objects == "type":
            same = len(landmarks) == len(self.landmarks_) == len(landmarks.merge(self.landmarks_))
            return self if same else self.moved_to(landmarks)
        self._place.is_same(World(landmarks=landmarks))
        return self

    def check_landmarks(self, landmarks: pd.DataFrame) -> None:
        """Refuse landmarks that were given for the model to use, if it would not use them.

        Args:
            landmarks: a `name,type,x,y` table. A model by type takes any, and one by name only its own.
        """
        self._check_fitted()
        if (
            self.predictor_.encoder.encoding.objects == "name"
            and not (own := in_place(landmarks, self.landmarks_)).all()
        ):
            raise InputError(
                f"the model has no landmark {landmarks['name'].iloc[own.argmin()]!r} at that place, and uses only "
                "those that it was fitted with; leave the landmarks out or, for another place, fit again or fit by type"
            )

    def for_data(self, dataset: Dataset) -> Self:
        """The model to use on any part of a dataset, which is checked here once, as a whole.

        Args:
            dataset: if it has another building's landmarks, a model by type is moved to them.

        Returns:
            A copy that does not check the place again.
        """
        self._check_fitted()
        by_type = self.predictor_.encoder.encoding.objects == "type"
        model = self.for_landmarks(dataset.world.landmarks) if by_type else self
        model._tracks(dataset)
        model = copy.copy(model)
        model.check_place = False
        return model

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the fitted model, as data only.

        Args:
            out: the file to write.
            force: whether to replace an existing file. The default is not to.
        """
        self._check_fitted()
        clusters, plain = self.predictor_.clusters, ("preset", "n_behaviours", "min_displacement", "random_state")
        encoding = self.predictor_.encoder.encoding
        header = {
            "parameters": {name: getattr(self, name) for name in plain},
            "encoding": vars(encoding),
            "world": self.world_.to_geojson(),
            "surveyed": World(landmarks=self._surveyed).to_geojson(),
            "objects": self.predictor_.encoder.objects,
            "region": self.region_ and self.region_.wkt,
            "behaviours": clusters.behaviours,
            "silhouettes": list(clusters.silhouettes.items()),
        }
        arrays = {"codes": clusters.code_book.codes, "centres": clusters.centres, **self._own_training_data().arrays()}
        save_model("behaviours", header, arrays, out, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model that `save` wrote.

        Args:
            path: the model file. Loading runs no code from it.

        Returns:
            The fitted model.

        Raises:
            InputError: if the file is damaged, or holds another kind of model.
        """
        with stored_model("behaviours", path) as stored:
            world, settings = World.from_geojson(stored.header["world"]), dict(stored.header["encoding"])
            if not relates_boxes(settings["calculi"]):
                settings.pop("box", None)  # an older file may hold a size that had no effect
            encoding = Encoding(**settings)
            region = shapely.from_wkt(stored.header["region"], on_invalid="ignore")
            model = cls(world.landmarks, region=region, encoding=encoding, **stored.header["parameters"])
            model.world_, model.region_ = world, region
            model._surveyed = World.from_geojson(stored.header.get("surveyed", stored.header["world"])).landmarks
            objects = stored.header.get("objects", world.landmarks[encoding.objects].tolist())
            book = CodeBook(stored.array("codes", int, -1))
            centres, silhouettes = stored.array("centres", float, -1, len(book)), dict(stored.header["silhouettes"])
            behaviours = np.array(stored.header.get("behaviours", range(len(centres))), dtype=np.int64)
            if behaviours.shape != (len(centres),) or behaviours[0] or not np.isin(np.diff(behaviours), (0, 1)).all():
                raise InputError("the model is damaged: its behaviours do not fit its centres")
            clusters = Clusters(book, centres, model._scale(encoding), behaviours, silhouettes)
            encoder = Encoder(world.landmarks, encoding, objects, world)
            model._build_predictor(encoder, clusters, TrainingData.restored(stored))
            _ = model.predictor_.graphlets  # a damaged code book fails here, where the file is blamed
        return model

    @property
    def _method(self) -> _Method:
        return lookup("preset", self.preset, PRESETS)

    def _scale(self, encoding: Encoding) -> Scale:
        return "weights" if encoding.routes else "shares" if self._method.published else "roots"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def _tracks(self, X: TrackData, *, unseen_parts: bool = False) -> Tracks:
        """The one way in for data that a fitted model is asked about."""
        self._check_fitted()
        tracks = as_paths(X, Tracks)
        if self.check_place:
            self._place.check(tracks, _world(X), unseen_parts=unseen_parts)
        return tracks

    def _in_region(self, tracks: Tracks) -> Bools:
        everywhere = np.ones(len(tracks), dtype=bool)
        return shapely.intersects_xy(self.region_, *tracks.xy[tracks.first].T) if self.region_ else everywhere

    def _usable(self, tracks: Tracks) -> Bools:
        return np.asarray(tracks.moves(self.min_displacement) & self._in_region(tracks))

    def _own_training_data(self) -> TrainingData:
        if self._training_data is None:
            raise InputError("a moved model can neither learn on nor be saved; use the one that was fitted")
        return self._training_data

    def _learn(
        self, encoder: Encoder, book: CodeBook, tracks: Tracks, usable: Bools, earlier: list[TrainingData]
    ) -> Self:
        if self.n_behaviours is not None and self.n_behaviours < 1:
            raise InputError(f"the number of behaviours must be 1 or more, not {self.n_behaviours}")
        order = tracks.chronological()
        new, kept = TrainingData.gather(encoder, tracks[order], usable[order])
        training_data = TrainingData.joined([*earlier, new])
        if not training_data.bags.tracks:
            raise InputError("no track lasts long enough to have a relation of motion; is t in seconds?")
        k, seed = self.n_behaviours, self.random_state
        if encoder.encoding.routes:
            clusters = Clusters.of_routes(training_data.bags, training_data.samples, book, k, seed)
        else:
            ks = self._method.ks if k is None else [k]
            clusters = Clusters.of_counts(training_data.bags, book, ks, self._scale(encoder.encoding), seed)
        self._build_predictor(encoder, clusters, training_data)
        self.labels_ = np.full(len(tracks), UNCLASSIFIED)
        self.labels_[order[kept]] = self._maps.members[training_data.bags.tracks - new.bags.tracks :]
        return self

    def _build_predictor(self, encoder: Encoder, clusters: Clusters, training_data: TrainingData) -> None:
        """Derive from the clusters and the training_data all that is not stored."""
        self._training_data: TrainingData | None = training_data
        distances = np.concatenate([clusters.distances(part) for part in training_data.bags.blocks(1000)])
        members = distances.argmin(axis=1)
        limits = spread_limits(distances.min(axis=1), members, len(clusters.means))
        predictor = BehaviourPredictor(encoder, clusters, limits, training_data.samples, self._method.published)
        self._set_fitted_attributes(
            BehaviourMaps(predictor, self.world_, training_data.samples, members, training_data.walks)
        )

    def _set_fitted_attributes(self, areas: BehaviourMaps) -> None:
        self._maps, self.predictor_, clusters = areas, areas.predictor, areas.predictor.clusters
        self._place = PlaceCheck(areas.world, areas.samples, self._surveyed, self.region_)
        self.landmarks_, self.code_book_ = self.predictor_.encoder.landmarks, clusters.code_book
        self.cluster_centers_, self.n_behaviours_ = clusters.means, len(clusters.means)
        self.sizes_ = np.bincount(areas.members, minlength=self.n_behaviours_)
        vars(self).pop("descriptions_", None)

    def _encoded(self, tracks: Tracks) -> Iterator[tuple[Bags, Tracks, Bools]]:
        """What the predictor is given, a block of tracks at a time."""
        encoder = self.predictor_.encoder
        for block in tracks.blocks(BLOCK) if len(tracks) else [tracks]:
            own, frames = encoder_and_flow_frames(encoder, block)
            eligible = block.moves(self._method.least_motion) & self._in_region(block)
            yield encoder.bags(block, own), frames, eligible

    def _assign(self, tracks: Tracks) -> tuple[Ints, Floats]:
        behaviours, distances = zip(*(self.predictor_.assign(*b) for b in self._encoded(tracks)), strict=True)
        return np.concatenate(behaviours), np.concatenate(distances)

    def _predictions(self, tracks: Tracks) -> BehaviourPredictions:
        parts = [self.predictor_.predict(*block) for block in self._encoded(tracks)]
        return BehaviourPredictions(*map(np.concatenate, zip(*parts, strict=True)))

    def _overview(self) -> tuple[str, pd.DataFrame | None]:
        if not hasattr(self, "predictor_"):
            return f"not fitted; preset {self.preset}.", None
        table = {"behaviour": range(self.n_behaviours_), "tracks": self.sizes_, "in words": self.descriptions_}
        learned = (
            f"{self.sizes_.sum():,} tracks, {len(self.landmarks_):,} landmarks and {len(self.code_book_):,} graphlets"
        )
        return f"{self.n_behaviours_} behaviours from {learned}; preset {self.preset}.", pd.DataFrame(table)


def _world(data: TrackData) -> World:
    return data.world if isinstance(data, Dataset) else World()
