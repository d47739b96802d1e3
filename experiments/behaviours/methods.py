"""The methods that a behaviour evaluation compares. To add one, write a function and list it in `METHODS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, Ints
from passerby.core.errors import lookup
from passerby.experiments.behaviours.baselines import (
    CoordinateKMeans,
    MidpointKMeans,
    StartKMeans,
    TrajectoryEM,
    chances_ahead,
    last_motion,
    straight_ahead,
    supervised_destinations,
)
from passerby.experiments.behaviours.truth import HORIZON, KnownTracks
from passerby.qsr import PAPER_ENCODING, ROUTE_ENCODING, BehaviourModel, Encoding
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.tracks import Tracks

DEFAULT, PAPER, QDC_ONLY = "default", "paper", "paper, QDC only"
K_MEANS, EM = "k-means on coordinates", "EM on trajectories"
AHEAD, PRIOR, CEILING = "constant velocity", "landmarks ahead", "supervised ceiling"
MIDPOINT, START, COMMONEST = "k-means on midpoint and direction", "k-means on first position", "commonest destination"
STRAIGHT, ANY_ANGLE, COUNTED = "straight-line distance", "QTC at any angle", "counted graphlets"
NO_RELATIONS, RELATIONS_ALONE = "no relations", "relations alone"
_MODELS: dict[str, dict[str, Any]] = {
    DEFAULT: {"preset": "default"},
    PAPER: {"preset": "paper"},
    QDC_ONLY: {"preset": "paper", "encoding": replace(PAPER_ENCODING, calculi=("qdc",))},
    STRAIGHT: {"encoding": replace(ROUTE_ENCODING, walking=False)},
    ANY_ANGLE: {"encoding": replace(ROUTE_ENCODING, calculi=("qtc_b_fixed",))},
    COUNTED: {"encoding": Encoding()},
}


@dataclass(frozen=True)
class MethodInput:
    """What a method learns from, and what it is asked about."""

    train: KnownTracks
    parts: Mapping[float, Tracks]  # the test tracks, by the fraction of each that is seen
    with_future: KnownTracks  # the test tracks on which target areas are measured
    seed: int
    settings: Mapping[str, Any]  # replace those of a `BehaviourModel`


@dataclass(frozen=True)
class MethodOutput:
    """A method's answers for the test tracks. What the method cannot give stays empty."""

    destinations: Mapping[float, Any] = field(default_factory=dict)  # landmarks' names, by the fraction seen
    clusters: Mapping[float, Ints] = field(default_factory=dict)  # by the fraction seen; -1 is no answer
    n_clusters: int = 0
    model: BehaviourModel | None = None
    novelty: Floats | None = None
    areas: Floats | None = None  # m² that the target area needs, to hold each person
    probabilities: pd.DataFrame | None = None  # of the destinations of whole tracks, with a column for each landmark


def behaviour_model(method: str, seed: int) -> BehaviourModel:
    """The unfitted model of `DEFAULT`, `PAPER` or one of their variants, for the folds of one recording."""
    return BehaviourModel(**lookup("method", method, _MODELS), random_state=seed, check_place=False)


def area_to_hit(grid: OccupancyGrid | None, at: complex) -> float:
    """The size in m² of the smallest area of a grid's best cells that holds this point."""
    if grid is None:
        return np.inf
    row, column, inside = grid.cells(np.array(at))
    value = grid.values[row, column] * inside
    return float(np.count_nonzero(grid.values >= value) * grid.cell**2) if value > 0 else np.inf


def _behaviours(method: str, given: MethodInput, *, clusters_only: bool = False) -> MethodOutput:
    model = behaviour_model(method, given.seed).set_params(**given.settings).fit(given.train.dataset())
    if clusters_only:
        clusters = {fraction: model.predict(part) for fraction, part in given.parts.items()}
        return MethodOutput(clusters=clusters, n_clusters=model.n_behaviours_, model=model)
    tables = {fraction: model.classify(part) for fraction, part in given.parts.items()}
    grids = model.target_areas(given.with_future.tracks, seconds=HORIZON) if len(given.with_future) else []
    return MethodOutput(
        clusters={fraction: table["behaviour"].fillna(-1).to_numpy(int) for fraction, table in tables.items()},
        n_clusters=model.n_behaviours_,
        model=model,
        destinations={fraction: table["destination"] for fraction, table in tables.items()},
        probabilities=None if model.preset == "paper" else model.destinations(given.parts[1.0]),
        novelty=tables[1.0]["novelty"].fillna(-np.inf).to_numpy(),
        areas=np.array(list(map(area_to_hit, grids, given.with_future.truth["future"]))),
    )


def _mean_paths(kind: type[CoordinateKMeans | MidpointKMeans | TrajectoryEM], given: MethodInput) -> MethodOutput:
    fitted, landmarks = kind().fit(given.train.tracks, given.seed), given.train.world.landmarks
    return MethodOutput(
        destinations={fraction: fitted.destination(part, landmarks) for fraction, part in given.parts.items()},
        clusters={fraction: fitted.predict(part) for fraction, part in given.parts.items()},
        n_clusters=len(fitted.means),
    )


def _constant_velocity(given: MethodInput) -> MethodOutput:
    landmarks = given.train.world.landmarks
    at, velocity = last_motion(given.with_future.tracks)
    return MethodOutput(
        {fraction: straight_ahead(*last_motion(part), landmarks) for fraction, part in given.parts.items()},
        areas=np.pi * np.abs(at + velocity * HORIZON - given.with_future.truth["future"].to_numpy()) ** 2,
    )


def _landmarks_ahead(given: MethodInput) -> MethodOutput:
    landmarks = given.train.world.landmarks
    return _likeliest({fraction: chances_ahead(part, landmarks) for fraction, part in given.parts.items()})


def _likeliest(chances: Mapping[float, pd.DataFrame]) -> MethodOutput:
    """From probabilities by the fraction seen."""
    names = {seen: table.fillna(0).idxmax(axis=1).where(table.sum(axis=1) > 0) for seen, table in chances.items()}
    return MethodOutput(names, probabilities=chances[1.0])


def _commonest(given: MethodInput) -> MethodOutput:
    """Like the ceiling, it is told the training tracks' destinations."""
    shares = given.train.truth["destination"].value_counts(normalize=True).sort_index()
    if shares.empty:
        return MethodOutput()
    return _likeliest(dict.fromkeys(given.parts, pd.DataFrame(shares.to_dict(), range(len(given.parts[1.0])))))


def _no_relations(given: MethodInput) -> MethodOutput:
    """A model with one behaviour, so that no relation can change an answer, and clusters from coordinates."""
    output, metric = (
        _behaviours(DEFAULT, replace(given, settings={"n_behaviours": 1})),
        _mean_paths(MidpointKMeans, given),
    )
    return replace(output, clusters=metric.clusters, n_clusters=metric.n_clusters, model=None)


def _relations_alone(given: MethodInput) -> MethodOutput:
    """The landmark with the track's greatest weight of "towards", and novelty as the distance to the nearest centre."""
    model, tracks = behaviour_model(DEFAULT, given.seed).fit(given.train.dataset()), given.parts[1.0]
    weights = model.code_book_.histograms(model.predictor_.encoder.graphlets(tracks)).toarray()
    towards = {
        one.object: row
        for one, row in zip(model.predictor_.graphlets, weights.T, strict=True)
        if one.episodes == (("-",),)
    }
    return replace(_likeliest({1.0: pd.DataFrame(towards)}), novelty=model.transform(tracks).min(axis=1))


def _supervised_ceiling(given: MethodInput) -> MethodOutput:
    destinations = given.train.truth["destination"]
    if destinations.isna().all():
        return MethodOutput()
    return _likeliest({1.0: supervised_destinations(given.train.tracks, destinations, given.parts[1.0], given.seed)})


METHODS: dict[str, Callable[[MethodInput], MethodOutput]] = {
    DEFAULT: partial(_behaviours, DEFAULT),
    PAPER: partial(_behaviours, PAPER),
    QDC_ONLY: partial(_behaviours, QDC_ONLY, clusters_only=True),
    MIDPOINT: partial(_mean_paths, MidpointKMeans),
    START: partial(_mean_paths, StartKMeans),
    K_MEANS: partial(_mean_paths, CoordinateKMeans),
    EM: partial(_mean_paths, TrajectoryEM),
    AHEAD: _constant_velocity,
    PRIOR: _landmarks_ahead,
    COMMONEST: _commonest,
    CEILING: _supervised_ceiling,
    **{method: partial(_behaviours, method) for method in (STRAIGHT, ANY_ANGLE, COUNTED)},
    NO_RELATIONS: _no_relations,
    RELATIONS_ALONE: _relations_alone,
}
ABLATIONS = (STRAIGHT, ANY_ANGLE, COUNTED, NO_RELATIONS, RELATIONS_ALONE)  # which an evaluation leaves out
