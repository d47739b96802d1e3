"""Every method's scores on one split of the tracks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, precision_recall_fscore_support

from passerby.core.arrays import Floats, Ints
from passerby.experiments.behaviours.baselines import (
    CoordinateKMeans,
    TrajectoryEM,
    last_motion,
    likeliest_ahead,
    straight_ahead,
    supervised_destinations,
)
from passerby.experiments.behaviours.truth import HORIZON, KnownTracks, seen_part
from passerby.qsr import PAPER_ENCODING, BehaviourModel
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.tracks import Tracks

DEFAULT, PAPER, QDC_ONLY = "default", "paper", "paper, QDC only"
K_MEANS, EM = "k-means on coordinates", "EM on trajectories"
AHEAD, PRIOR, CEILING = "constant velocity", "landmarks ahead", "supervised ceiling"
METHODS = (DEFAULT, PAPER, QDC_ONLY, K_MEANS, EM, AHEAD, PRIOR, CEILING)
FRACTIONS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_AREAS = 500  # test tracks in a split whose target areas are measured


def behaviour_model(method: str, seed: int) -> BehaviourModel:
    """The unfitted model of `DEFAULT`, `PAPER` or `QDC_ONLY`, for the folds of one recording."""
    encoding = replace(PAPER_ENCODING, calculi=("qdc",)) if method == QDC_ONLY else None
    preset = DEFAULT if method == DEFAULT else PAPER
    return BehaviourModel(preset=preset, encoding=encoding, random_state=seed, check_place=False)


def macro_scores(final: Ints, guessed: Ints) -> dict[str, float]:
    """Precision, recall and F1, averaged over the final clusters. No answer counts as a wrong one."""
    clusters = np.unique(final[final >= 0])
    scores = precision_recall_fscore_support(final, guessed, labels=clusters, average="macro", zero_division=0)
    return dict(zip(("precision", "recall", "F1"), map(float, scores), strict=False))


def occupancy_scores(model: BehaviourModel, tracks: Tracks, seed: int) -> dict[str, float]:
    """How often a track's own behaviour gives it the greatest occupancy likelihood, or one of the two greatest."""
    final, likelihood = model.predict(tracks), model.occupancy_likelihood(tracks)
    own = likelihood[np.arange(len(final)), final]
    better = np.where(own > 0, (likelihood > own[:, None]).sum(axis=1), len(likelihood.T) + 1)
    rival = np.where(likelihood.argmax(axis=1) == final, -1, likelihood.argmax(axis=1))
    chance = np.random.default_rng(seed).integers(model.n_behaviours_, size=len(final))
    return {
        **{
            f"occupancy {name}": value
            for name, value in macro_scores(final, np.where(better < 1, final, rival)).items()
        },
        "occupancy F1, best two": macro_scores(final, np.where(better < 2, final, rival))["F1"],
        "occupancy F1, by chance": macro_scores(final, chance)["F1"],
        "occupancy F1, always the largest": macro_scores(final, np.zeros_like(final))["F1"],
    }


def area_to_hit(grid: OccupancyGrid | None, at: complex) -> float:
    """The size in m² of the smallest area of a grid's best cells that holds this point."""
    if grid is None:
        return np.inf
    row, column, inside = grid.cells(np.array(at))
    value = grid.values[row, column] * inside
    return float(np.count_nonzero(grid.values >= value) * grid.cell**2) if value > 0 else np.inf


@dataclass
class Split:
    """Fits each method on `train`, and scores it on `test`.

    `scores` has the rows `method,measure,seen,value`. The other results are by method, for each test track.
    """

    train: KnownTracks
    test: KnownTracks
    seed: int = 0
    methods: Sequence[str] = METHODS
    fractions: Sequence[float] = FRACTIONS
    settings: Mapping[str, Any] = field(default_factory=dict)  # replace those of each `BehaviourModel`
    models: dict[str, BehaviourModel] = field(init=False, default_factory=dict)
    agrees: dict[str, np.ndarray] = field(init=False, default_factory=dict)  # early with final, for each fraction
    areas: dict[str, Floats] = field(init=False, default_factory=dict)
    novelty: dict[str, Floats] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._parts = {fraction: seen_part(self.test.tracks, fraction) for fraction in (*self.fractions, 1.0)}
        self._known = self.test.truth["destination"].notna().to_numpy()
        foreseen = np.flatnonzero(self.test.truth["future"].notna())
        self._foreseen = self.test[foreseen[:: len(foreseen) // _AREAS + 1]]
        rows = [(method, *row) for method in self.methods for row in self._score(method)]
        self.scores = pd.DataFrame(rows, columns=["method", "measure", "seen", "value"])

    def _score(self, method: str) -> Iterator[tuple[str, float, float]]:
        train, landmarks = self.train, self.train.world.landmarks
        named: dict[float, Any] = {}
        if method in (DEFAULT, PAPER, QDC_ONLY):
            model = behaviour_model(method, self.seed).set_params(**self.settings)
            self.models[method] = model.fit(train.dataset())
            tables = {fraction: model.classify(part) for fraction, part in self._parts.items()}
            clusters = {fraction: table["behaviour"].fillna(-1).to_numpy(int) for fraction, table in tables.items()}
            yield from self._cluster_scores(method, clusters, model.n_behaviours_)
            yield from ((name, 1.0, v) for name, v in occupancy_scores(model, self.test.tracks, self.seed).items())
            if method != QDC_ONLY:
                named = {fraction: table["destination"] for fraction, table in tables.items()}
                self.novelty[method] = tables[1.0]["novelty"].fillna(-np.inf).to_numpy()
                grids = model.target_areas(self._foreseen.tracks, seconds=HORIZON)
                self.areas[method] = np.array(list(map(area_to_hit, grids, self._foreseen.truth["future"])))
        elif method in (K_MEANS, EM):
            metric = (CoordinateKMeans if method == K_MEANS else TrajectoryEM)().fit(train.tracks, self.seed)
            clusters = {fraction: metric.predict(part) for fraction, part in self._parts.items()}
            yield from self._cluster_scores(method, clusters, len(metric.means))
            named = {fraction: metric.destination(part, landmarks) for fraction, part in self._parts.items()}
        elif method == AHEAD:
            named = {fraction: straight_ahead(*last_motion(part), landmarks) for fraction, part in self._parts.items()}
            at, velocity = last_motion(self._foreseen.tracks)
            self.areas[method] = (
                np.pi * np.abs(at + velocity * HORIZON - self._foreseen.truth["future"].to_numpy()) ** 2
            )
        elif method == PRIOR:
            named = {fraction: likeliest_ahead(part, landmarks) for fraction, part in self._parts.items()}
        elif train.truth["destination"].notna().any():
            named = {
                1.0: supervised_destinations(train.tracks, train.truth["destination"], self.test.tracks, self.seed)
            }
        for fraction, names in named.items() if self._known.any() else ():
            right = np.asarray(names, dtype=object) == self.test.truth["destination"].to_numpy(object)
            yield "destination accuracy", fraction, right[self._known].mean()

    def _cluster_scores(self, method: str, clusters: dict[float, Ints], k: int) -> Iterator[tuple[str, float, float]]:
        final = clusters[1.0]
        yield "k", 1.0, k
        yield "largest cluster's share", 1.0, np.bincount(final + 1).max() / len(final)
        for fraction in self.fractions:
            yield from ((name, fraction, value) for name, value in macro_scores(final, clusters[fraction]).items())
        self.agrees[method] = np.array([(clusters[f] == final) & (final >= 0) for f in self.fractions if f < 1])
        ends = self.test.truth[["origin", "destination"]].dropna()
        if len(ends):
            routes = ends.groupby(["origin", "destination"]).ngroup()
            yield "agreement with true routes", 1.0, adjusted_mutual_info_score(routes, final[ends.index])
