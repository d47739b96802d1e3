"""Studies of whether behaviours are routes, and of what the qualitative relations add to each output."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from passerby.core.arrays import Ints
from passerby.experiments.behaviours.baselines import CoordinateKMeans, MidpointKMeans, StartKMeans, TrajectoryEM
from passerby.experiments.behaviours.destination_scores import ACCURACY, LOG_LOSS, REGION_ACCURACY
from passerby.experiments.behaviours.fragments import fragments
from passerby.experiments.behaviours.methods import (
    ABLATIONS,
    COUNTED,
    DEFAULT,
    EM,
    K_MEANS,
    MIDPOINT,
    PAPER,
    START,
    STRAIGHT,
    behaviour_model,
)
from passerby.experiments.behaviours.scores import AGREEMENT, Split, route_agreement
from passerby.experiments.behaviours.studies import Progress, counted, split_in_time
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.statistics import auroc, mean_with_interval
from passerby.sim import simulate
from passerby.tracks import Dataset, InputError

OFFICE_DAYS = 15
STABILITY = "agreement between two seeds"  # the adjusted Rand index
_LEAST_IN_BLOCK = 30  # tracks with a known route
_K_MEANS: dict[str, type[MidpointKMeans | CoordinateKMeans]] = {
    START: StartKMeans,
    MIDPOINT: MidpointKMeans,
    K_MEANS: CoordinateKMeans,
}


def route_study(whole: Dataset | None = None, *, seeds: int = 5, progress: Progress = None) -> pd.DataFrame:
    """How well each method's clusters agree with the true routes of the tracks that it clustered.

    Without data, each seed simulates 15 days of `office`. Whole recorded tracks are split into a block of time for
    each seed, and each block is clustered both whole and as fragments.
    """
    rows = [
        (method, measure + kind, value)
        for seed in counted(range(seeds), progress)
        for kind, known in _cases(whole, seed, seeds)
        for method, measure, value in route_scores(known, seed)
    ]
    return mean_with_interval(pd.DataFrame(rows, columns=["method", "measure", "value"]), ["method", "measure"])


def route_scores(known: KnownTracks, seed: int) -> Iterator[tuple[str, str, float]]:
    """Rows of method, measure and value. The k-means baselines get the default's k."""
    data = known.dataset()

    def behaviours(method: str, seed: int, k: int | None = None) -> Ints:
        return np.asarray(behaviour_model(method, seed).set_params(n_behaviours=k).fit(data).labels_)

    clusters = {DEFAULT: behaviours(DEFAULT, seed)}
    k = int(clusters[DEFAULT].max()) + 1
    if known.world.walls:
        clusters[STRAIGHT] = behaviours(STRAIGHT, seed, k)
    clusters |= {method: behaviours(method, seed) for method in (COUNTED, PAPER)}
    clusters |= {method: kind().fit(known.tracks, seed, k).predict(known.tracks) for method, kind in _K_MEANS.items()}
    clusters[EM] = TrajectoryEM().fit(known.tracks, seed).predict(known.tracks)
    for method, labels in clusters.items():
        yield method, AGREEMENT, route_agreement(known.truth, labels)
        yield method, "k", int(labels.max()) + 1
    for method in (DEFAULT, COUNTED):
        yield method, STABILITY, adjusted_rand_score(clusters[method], behaviours(method, seed + 1))


def whole_and_fragments(whole: Dataset, seed: int) -> dict[str, KnownTracks]:
    """The tracks with their entries and exits. Exits that were proposed are part of the truth, and not landmarks."""
    cut = fragments(whole, seed)
    return {
        "whole tracks": KnownTracks.of(Dataset({"tracks": whole.tracks, "labels": cut.labels}, whole.world)),
        "fragments": replace(KnownTracks.of(cut), world=whole.world),
    }


def _cases(whole: Dataset | None, seed: int, blocks: int) -> Iterator[tuple[str, KnownTracks]]:
    if whole is None:
        yield "", KnownTracks.of(simulate("office", days=OFFICE_DAYS, seed=seed))
        return
    for kind, known in whole_and_fragments(whole, seed).items():
        block = known[seed * len(known) // blocks : (seed + 1) * len(known) // blocks]
        if (routes := len(block.truth[["origin", "destination"]].dropna())) < _LEAST_IN_BLOCK:
            raise InputError(
                f"a block of these {kind} has only {routes} with a known entry and exit, and the study needs "
                f"{_LEAST_IN_BLOCK}; use fewer seeds or more data"
            )
        yield f", {kind}", block


def ablation_study(*, seeds: int = 5, days: int = OFFICE_DAYS, progress: Progress = None) -> pd.DataFrame:
    """Each output of the model on later tracks of `office`, with parts of the qualitative method taken away."""
    methods = (DEFAULT, *ABLATIONS)
    tables = []
    for seed in counted(range(seeds), progress):
        train, test = split_in_time(KnownTracks.of(simulate("office", days=days, seed=seed)))
        split, anomalous = Split(train, test, seed, methods, ()), test.anomalous
        rows = [
            (method, "m² that hold half the people", float(np.median(sizes))) for method, sizes in split.areas.items()
        ]
        for method, novelty in split.novelty.items() if anomalous.any() else ():
            rows.append((method, "novelty AUROC", auroc(anomalous, novelty, test.truth["person"].to_numpy())[0]))
        tables.append(split.scores[split.scores["measure"].isin([AGREEMENT, ACCURACY, REGION_ACCURACY, LOG_LOSS])])
        tables.append(pd.DataFrame(rows, columns=["method", "measure", "value"]))
    return mean_with_interval(pd.concat(tables), ["method", "measure"])
