"""Every method's scores on one split of the tracks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from passerby.core.arrays import Floats, Ints
from passerby.core.errors import lookup
from passerby.experiments.behaviours.destination_scores import destination_scores
from passerby.experiments.behaviours.methods import ABLATIONS, METHODS, MethodInput, MethodOutput
from passerby.experiments.behaviours.truth import KnownTracks, seen_part
from passerby.qsr import BehaviourModel
from passerby.tracks import Tracks

FRACTIONS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
AGREEMENT = "agreement with true routes"
_AREAS = 500  # test tracks in a split whose target areas are measured


def macro_scores(final: Ints, guessed: Ints) -> dict[str, float]:
    """Precision, recall and F1, averaged over the final clusters. No answer counts as a wrong one."""
    size = final.max(initial=-1) + 2  # the first count is of no answer
    right, true, said = (
        np.bincount(one + 1, minlength=size)[1:size] for one in (final[final == guessed], final, guessed)
    )
    right, true, said = right[true > 0], true[true > 0], said[true > 0]
    scores = {"precision": right / said.clip(1), "recall": right / true, "F1": 2 * right / (true + said)}
    return {name: float(values.mean()) if len(values) else np.nan for name, values in scores.items()}


def route_agreement(truth: pd.DataFrame, clusters: Ints) -> float:
    """The adjusted mutual information of clusters with the pairs of origin and destination; NaN if none is known."""
    ends = truth[["origin", "destination"]].dropna()
    routes = ends.groupby(["origin", "destination"]).ngroup()
    return float(adjusted_mutual_info_score(routes, clusters[ends.index])) if len(ends) else np.nan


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


@dataclass
class Split:
    """Fits each method on `train`, and scores it on `test`.

    `scores` has the rows `method,measure,seen,value`. The other results are by method, for each test track.
    """

    train: KnownTracks
    test: KnownTracks
    seed: int = 0
    methods: Sequence[str] = tuple(method for method in METHODS if method not in ABLATIONS)
    fractions: Sequence[float] = FRACTIONS
    settings: Mapping[str, Any] = field(default_factory=dict)  # replace those of each `BehaviourModel`
    maps: bool = True  # whether occupancy and target areas are scored, which takes most of the time
    models: dict[str, BehaviourModel] = field(init=False, default_factory=dict)
    agrees: dict[str, np.ndarray] = field(init=False, default_factory=dict)  # early with final, for each fraction
    areas: dict[str, Floats] = field(init=False, default_factory=dict)
    novelty: dict[str, Floats] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        runs = [(method, lookup("method", method, METHODS)) for method in self.methods]
        parts = {fraction: seen_part(self.test.tracks, fraction) for fraction in (*self.fractions, 1.0)}
        with_future = np.flatnonzero(self.test.truth["future"].notna() & self.maps)
        sample = self.test[with_future[:: len(with_future) // _AREAS + 1]]
        given = MethodInput(self.train, parts, sample, self.seed, self.settings)
        rows = [(method, *row) for method, run in runs for row in self._score(method, run(given))]
        self.scores = pd.DataFrame(rows, columns=["method", "measure", "seen", "value"])

    def _score(self, method: str, output: MethodOutput) -> Iterator[tuple[str, float, float]]:
        if output.clusters:
            yield from self._cluster_scores(method, output.clusters, output.n_clusters)
        if output.model is not None:
            self.models[method] = output.model
        if output.model is not None and self.maps:
            for name, value in occupancy_scores(output.model, self.test.tracks, self.seed).items():
                yield name, 1.0, value
        if output.novelty is not None:
            self.novelty[method] = output.novelty
        if output.areas is not None:
            self.areas[method] = output.areas
        for fraction, names in output.destinations.items():
            chances = output.probabilities if fraction == 1 else None
            scores = destination_scores(self.test.truth["destination"], names, chances, self.train.world)
            yield from ((name, fraction, value) for name, value in scores.items())

    def _cluster_scores(
        self, method: str, clusters: Mapping[float, Ints], k: int
    ) -> Iterator[tuple[str, float, float]]:
        final = clusters[1.0]
        yield "k", 1.0, k
        yield "largest cluster's share", 1.0, np.bincount(final + 1).max() / len(final)
        for fraction in self.fractions:
            yield from ((name, fraction, value) for name, value in macro_scores(final, clusters[fraction]).items())
        self.agrees[method] = np.array([(clusters[f] == final) & (final >= 0) for f in self.fractions if f < 1])
        if not np.isnan(agreement := route_agreement(self.test.truth, final)):
            yield AGREEMENT, 1.0, agreement
