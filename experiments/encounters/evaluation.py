"""The second paper's evaluation, and the many-class and early scores beyond it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from passerby.experiments.encounters.baselines import BASELINES
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Classes, Labelled
from passerby.experiments.encounters.paper_protocol import GRID, grid_cell, paper_recalls
from passerby.experiments.encounters.scores import (
    BALANCED,
    DEFAULT,
    PAPER,
    Splits,
    answers,
    calibration,
    cross_validation,
    recalls,
    rejection,
)
from passerby.experiments.pool import WorkerPool
from passerby.qsr import EncounterClassifier, Smoothing
from passerby.tracks import Dataset, InputError

FRACTIONS = (0.15, 0.3, 0.5, 0.7, 1.0)
_FEW = 500  # encounters; with fewer, the scores depend much on how the folds fall, so they are drawn twice
GRAPH_SMOOTHING = Smoothing(window=0.3, threshold=0.05)  # that of the paper's Figure 8


@dataclass(frozen=True, eq=False)
class EncounterEvaluation:
    """Tables of results. One is empty where the data do not allow it."""

    transfer: bool  # tested on other data, instead of cross-validated
    scores: pd.DataFrame  # see `recalls`; without tracker failures
    with_failures: pd.DataFrame
    calibration: pd.DataFrame
    rejection: pd.DataFrame
    grid: pd.DataFrame  # hypothesis 1: see `paper_grid`
    policies: pd.DataFrame  # hypothesis 2: within,method,class,mean,low,high
    model: EncounterClassifier  # the paper's, on the classes of the grid

    def score(self, method: str, name: str = BALANCED, seen: float = 1.0) -> float:
        """Look up one mean in `scores`.

        Args:
            method: such as "default" or "paper".
            name: a class, for its recall. The default is the balanced accuracy.
            seen: the fraction of each encounter that was seen. The default is 1.

        Returns:
            The score, from 0 to 1.
        """
        return float(self.scores.set_index(["task", "method", "class", "seen"])["mean"]["class", method, name, seen])

    def summary(self) -> dict[str, Any]:
        """The tables as plain data."""
        return {name: table.to_dict("records") for name, table in vars(self).items() if isinstance(table, pd.DataFrame)}


def evaluate_encounters(
    dataset: Dataset,
    *,
    test: Dataset | None = None,
    classes: Classes | None = None,
    column: str = "label",
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    pool: WorkerPool | None = None,
) -> EncounterEvaluation:
    """Cross-validate; or train on `dataset` and score on the encounters of `test` whose class it has.

    Args:
        dataset: labelled encounters.
        test: other encounters to score on. By default `dataset` is cross-validated.
        classes: each class's name, with the labels that belong to it. By default each label is a class.
        column: the column that holds the labels. The default is "label".
        seed: the seed of the folds and the baselines. The default is 0.
        progress: called with the share of the work that is done, from 0 to 1.
        pool: other processes to share the work with, which does not change the results. By default there are none.

    Returns:
        The tables of results.
    """
    data, tested = trained_and_tested(dataset, test, classes, column)
    reliable = tested.without_failures()

    def splits(scored: Labelled) -> Splits:
        return cross_validation(scored, seed) if test is None else [(data, scored)]

    main = list(held_out(data, seed) if test is None else splits(reliable))
    failing = splits(tested) if len(reliable) < len(tested) else []
    two = Labelled.of(dataset, PAPER_CLASSES, strict=False).without_failures() if "label" in data.details else data
    two = two if two.can_be_folded else data
    within: list[str] = sorted(set(two.labels)) if test is None and "robot_policy" in two.details else []
    jobs: dict[str, list[Callable[[], Any]]] = {  # the longest first
        "policies": [partial(_policies, two, name, seed) for name in within],
        "grid": [partial(grid_cell, two, smoothing, seed) for smoothing in GRID if test is None],
        "main": [partial(answers, [split], FRACTIONS, seed, forecasts=True) for split in main],
        "failing": [partial(answers, [split], (0.3, 1.0), seed) for split in failing],
        "rejection": [partial(rejection, list(islice(splits(reliable), 1)))],
    }
    model = EncounterClassifier(preset=PAPER, smoothing=GRAPH_SMOOTHING)
    fit: Callable[[], Any] = partial(model.fit, two.encounters, two.labels)
    *results, model = (pool or WorkerPool(1)).run([*chain(*jobs.values()), fit], progress)
    rest = iter(results)
    policies, grid, found, failed, refused = (
        pd.concat(islice(rest, len(own)), ignore_index=True) if own else pd.DataFrame() for own in jobs.values()
    )
    with_failures = recalls(failed) if len(failed) else failed
    return EncounterEvaluation(
        test is not None, recalls(found), with_failures, calibration(found), refused, grid, policies, model
    )


def trained_and_tested(
    dataset: Dataset, test: Dataset | None, classes: Classes | None, column: str
) -> tuple[Labelled, Labelled]:
    """The encounters to learn from, without tracker failures; and those to score, with them."""
    everything = Labelled.of(dataset, classes, column, strict=test is None)
    data = everything.without_failures()
    if test is None:
        return data, everything
    tested = Labelled.of(test, classes, column, strict=False)
    tested = tested[np.isin(tested.labels, data.labels)]
    if not len(tested):
        raise InputError(f"no test encounter has one of the classes {sorted(set(data.labels))}")
    return data, tested


def held_out(data: Labelled, seed: int) -> Splits:
    """The folds of the main scores, which are drawn twice where there are few encounters."""
    return cross_validation(data, seed, 2 if len(data) < _FEW else 1)


def _policies(data: Labelled, name: str, seed: int) -> pd.DataFrame:
    """Can the robot's policy be told, within this class? The paper's method follows the paper's protocol."""
    own = data[data.labels == name].by("robot_policy")
    if not own.can_be_folded:
        return pd.DataFrame()
    others = recalls(answers(cross_validation(own, seed), seed=seed, methods=(DEFAULT, *BASELINES)))
    tables = others[others["class"] != BALANCED], paper_recalls(own, Smoothing(), seed).assign(method=PAPER)
    return pd.concat(tables).assign(within=name)[["within", "method", "class", "mean", "low", "high"]]
