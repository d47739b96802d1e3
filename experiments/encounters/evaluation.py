"""The second paper's evaluation, and the many-class and early scores beyond it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from passerby.experiments.encounters.labelled import PAPER_CLASSES, Classes, Labelled
from passerby.experiments.encounters.paper_protocol import paper_grid, paper_recalls
from passerby.experiments.encounters.scores import (
    BALANCED,
    PAPER,
    Splits,
    answers,
    calibration,
    cross_validation,
    recalls,
    rejection,
)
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
) -> EncounterEvaluation:
    """Cross-validate; or train on `dataset` and score on the encounters of `test` whose class it has.

    Args:
        dataset: labelled encounters.
        test: other encounters to score on. By default `dataset` is cross-validated.
        classes: each class's name, with the labels that belong to it. By default each label is a class.
        column: the column that holds the labels. The default is "label".
        seed: the seed of the folds and the baselines. The default is 0.
        progress: called with the share of the work that is done, from 0 to 1.

    Returns:
        The tables of results.
    """
    (data, tested), done = trained_and_tested(dataset, test, classes, column), progress or (lambda share: None)
    reliable = tested.without_failures()

    def splits(scored: Labelled) -> Splits:
        return cross_validation(scored, seed) if test is None else [(data, scored)]

    found = answers(held_out(data, seed) if test is None else splits(reliable), FRACTIONS, seed, forecasts=True)
    done(0.4)
    with_failures = (
        recalls(answers(splits(tested), (0.3, 1.0), seed)) if len(reliable) < len(tested) else pd.DataFrame()
    )
    refused = rejection(islice(splits(reliable), 1))
    done(0.6)

    two = Labelled.of(dataset, PAPER_CLASSES, strict=False).without_failures() if "label" in data.details else data
    two = two if two.can_be_folded else data
    grid = paper_grid(two, seed) if test is None else pd.DataFrame()
    done(0.9)
    policies = _policies(two, seed) if test is None and "robot_policy" in two.details else pd.DataFrame()
    model = EncounterClassifier(preset=PAPER, smoothing=GRAPH_SMOOTHING).fit(two.encounters, two.labels)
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


def _policies(data: Labelled, seed: int) -> pd.DataFrame:
    """Can the robot's policy be told, within each class? The paper's method follows the paper's protocol."""
    tables = [pd.DataFrame()]
    for name in np.unique(data.labels):
        own = data[data.labels == name].by("robot_policy")
        if own.can_be_folded:
            others = recalls(answers(cross_validation(own, seed), seed=seed))
            others = others[(others["method"] != PAPER) & (others["class"] != BALANCED)]
            tables += [
                table.assign(within=name)
                for table in (others, paper_recalls(own, Smoothing(), seed).assign(method=PAPER))
            ]
    return pd.concat(tables).filter(["within", "method", "class", "mean", "low", "high"])
