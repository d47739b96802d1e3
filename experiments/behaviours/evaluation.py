"""The first paper's evaluation, and scores against the truth where a dataset has it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, Ints
from passerby.experiments import published
from passerby.experiments.behaviours.methods import DEFAULT, PAPER, QDC_ONLY, behaviour_model
from passerby.experiments.behaviours.scores import Split, occupancy_scores
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.pool import WorkerPool
from passerby.experiments.statistics import auroc, mcnemar_z, mean_with_interval
from passerby.qsr import BehaviourModel
from passerby.tracks import Dataset, InputError

LEAST_TRACKS = 30


@dataclass(frozen=True, eq=False)
class BehaviourEvaluation:
    """Tables of results. Intervals are 95%, over the folds unless a table says otherwise."""

    known: KnownTracks
    fold_kind: str  # "week" or "block"
    folds: int
    scores: pd.DataFrame  # method,measure,seen,mean,low,high
    contingency: pd.DataFrame  # QDC with QTC against QDC alone, over all fractions seen
    accumulating: pd.DataFrame  # trained on more and more folds, and tested on the last
    areas: dict[str, Floats]  # by method: m² that the target area needed, to hold each person
    novelty: pd.DataFrame  # method,mean,low,high of the AUROC; empty without labelled anomalies
    models: dict[str, BehaviourModel]  # of the last fold

    def score(self, method: str, measure: str, seen: float = 1.0) -> float:
        """Look up one mean in `scores`.

        Args:
            method: such as "default" or "paper".
            measure: such as "F1" or "destination accuracy".
            seen: the fraction of each track that was seen. The default is 1.

        Returns:
            The mean over the folds; NaN if it was not measured.
        """
        return float(self.scores.set_index(["method", "measure", "seen"])["mean"].get((method, measure, seen), np.nan))

    @property
    def mcnemar_z(self) -> float:
        """Positive if QTC helps the paper's method."""
        return mcnemar_z(self.contingency.iloc[0, 1], self.contingency.iloc[1, 0])

    def area(self, method: str, hit_rate: float) -> float:
        """Find how large a target area must be.

        Args:
            method: one of `areas`.
            hit_rate: the share of the people that it must hold, from 0 to 1.

        Returns:
            The size in m².
        """
        return float(np.quantile(self.areas[method], hit_rate, method="higher"))

    def summary(self) -> dict[str, Any]:
        """The main results as plain data."""
        main = self.scores[(self.scores["seen"] == 1.0) ^ self.scores["measure"].isin(["precision", "recall", "F1"])]
        methods: dict[str, dict[str, Any]] = {}
        for method, measure, seen, *values in main[main["seen"].isin([0.2, 1.0])].to_numpy():
            name = measure if seen == 1 else f"{measure} at {seen:.0%} seen"
            methods.setdefault(method, {})[name] = dict(zip(("mean", "low", "high"), values, strict=True))
        for method, *values in self.novelty.to_numpy():
            methods.setdefault(method, {})["novelty AUROC"] = dict(zip(("mean", "low", "high"), values, strict=True))
        for method in self.areas:
            methods[method] |= {
                f"m² for a hit rate of {rate}": {"mean": self.area(method, rate)} for rate in (0.5, 0.8)
            }
        return {"tracks": len(self.known), "folds": self.folds, "mcnemar_z": self.mcnemar_z, "methods": methods}


def evaluate_behaviours(
    dataset: Dataset,
    *,
    region: str | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    pool: WorkerPool | None = None,
) -> BehaviourEvaluation:
    """Cross-validate by week, or by blocks of time on shorter data, on the tracks that move 1 m or more.

    Args:
        dataset: tracks, with labels and the truth if they are known.
        region: the name of a region in which tracks must begin. By default all tracks count.
        seed: the seed of every method. The default is 0.
        progress: called with the share of the work that is done, from 0 to 1.
        pool: other processes to share the work with, which does not change the results. By default there are none.

    Returns:
        The tables of results.

    Raises:
        InputError: if fewer than 30 tracks move far enough.
    """
    known = KnownTracks.of(dataset, region=region)
    if len(known) < LEAST_TRACKS:
        raise InputError(f"only {len(known)} tracks move 1 m or more; an evaluation needs {LEAST_TRACKS}")
    kind, fold = known.folds()
    known = known.with_landmarks(known.tracks[fold == 0])  # the other folds stay unseen
    last = int(fold[-1])
    latest_first: list[Callable[[], Any]] = [
        *(partial(_split, known, fold, number, seed) for number in range(last, -1, -1)),
        *(partial(_learned_from, known, fold, number, seed) for number in range(last - 1, 0, -1)),
    ]
    results = (pool or WorkerPool(1)).run(latest_first, progress)
    splits, growing = results[last::-1], results[:last:-1]
    growing.append(_accumulated(splits[-1].models, known, fold, last, seed))  # the last split trains on all the rest

    def pooled(name: str) -> dict[str, np.ndarray]:
        return {m: np.concatenate([getattr(s, name)[m] for s in splits], axis=-1) for m in getattr(splits[0], name)}

    scores = mean_with_interval(pd.concat(split.scores for split in splits), ["method", "measure", "seen"])
    areas = {method: sizes for method, sizes in pooled("areas").items() if len(sizes)}
    novelty, contingency = _novelty(known, pooled("novelty")), _contingency(pooled("agrees"))
    return BehaviourEvaluation(
        known, kind, last + 1, scores, contingency, pd.DataFrame(growing), areas, novelty, splits[-1].models
    )


class _Scored(NamedTuple):
    """The results of a `Split`. Only the last one keeps its models, which are large."""

    scores: pd.DataFrame
    agrees: dict[str, np.ndarray]
    areas: dict[str, Floats]
    novelty: dict[str, Floats]
    models: dict[str, BehaviourModel]


def _split(known: KnownTracks, fold: Ints, number: int, seed: int) -> _Scored:
    split = Split(known[fold != number], known[fold == number], seed)
    return _Scored(split.scores, split.agrees, split.areas, split.novelty, split.models if number == fold[-1] else {})


def _learned_from(known: KnownTracks, fold: Ints, folds: int, seed: int) -> dict[str, Any]:
    train = known[fold < folds].dataset()
    models = {method: behaviour_model(method, seed).fit(train) for method in (DEFAULT, PAPER)}
    return _accumulated(models, known, fold, folds, seed)


def _accumulated(
    models: Mapping[str, BehaviourModel], known: KnownTracks, fold: Ints, folds: int, seed: int
) -> dict[str, Any]:
    """The scores on the last fold, of models that learned from the first `folds`."""
    test = known[fold == fold[-1]]
    row: dict[str, Any] = {"folds": folds, "tracks": int((fold < folds).sum())}
    for method in (DEFAULT, PAPER):
        row[f"{method} k"] = models[method].n_behaviours_
        row[f"{method} F1"] = occupancy_scores(models[method], test.tracks, seed)["occupancy F1"]
    return row | {"published F1": dict(enumerate(published.ACCUMULATING_F1, 1)).get(folds, np.nan)}


def _contingency(agrees: dict[str, np.ndarray]) -> pd.DataFrame:
    counts = [[int(((agrees[PAPER] == a) & (agrees[QDC_ONLY] == b)).sum()) for b in (1, 0)] for a in (1, 0)]
    return pd.DataFrame(counts, ["QDC and QTC right", "QDC and QTC wrong"], ["QDC right", "QDC wrong"])


def _novelty(known: KnownTracks, scores: dict[str, np.ndarray]) -> pd.DataFrame:
    anomalous, tracks = known.anomalous, known.tracks
    speed, duration = tracks.displacement() / tracks.durations, np.log(tracks.durations)
    scores |= {
        "speed alone": np.abs(speed - np.median(speed)),
        "duration alone": np.abs(duration - np.median(duration)),
    }
    people = known.truth["person"].to_numpy()
    rows = [(method, *auroc(anomalous, score, people)) for method, score in scores.items() if 0 < anomalous.mean() < 1]
    return pd.DataFrame(rows, columns=["method", "mean", "low", "high"])
