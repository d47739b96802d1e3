"""The second paper's protocol, to the letter: five folds ten times, for each smoothing and threshold."""

from itertools import product

import numpy as np
import pandas as pd

from passerby.experiments.encounters.labelled import Labelled
from passerby.experiments.glossary.measures import SHARE
from passerby.experiments.statistics import mean_with_interval
from passerby.qsr import Smoothing
from passerby.qsr.encounters.sequences import illegal_transitions, state_sequences
from passerby.qsr.hmm import log_likelihoods, train_hmm

WINDOWS, THRESHOLDS = (0.1, 0.3), (0.01, 0.05, 0.1)  # s, m
GRID = [Smoothing(window=window, threshold=threshold) for window, threshold in product(WINDOWS, THRESHOLDS)]
_REPEATS = 10


def paper_recalls(data: Labelled, smoothing: Smoothing, seed: int = 0) -> pd.DataFrame:
    """`class,mean,low,high,illegal transitions`: each class's rate, with the paper's interval over the 50 folds."""
    sequences, names, rows = state_sequences(data.encounters, smoothing), np.unique(data.labels), []
    usable = np.array([len(states) > 0 for states in sequences])
    for train, test in data.folds(_REPEATS, seed, grouped=False):
        own = {name: train[(data.labels[train] == name) & usable[train]] for name in names}
        hmms = {name: train_hmm([sequences[row] for row in chosen]) for name, chosen in own.items() if len(chosen)}
        right = np.zeros(len(test), dtype=bool)
        if hmms:
            best = log_likelihoods(list(hmms.values()), [sequences[row] for row in test]).argmax(axis=1)
            right = (np.array(list(hmms))[best] == data.labels[test]) & usable[test]
        rows += [(name, right[data.labels[test] == name].mean()) for name in names]
    table = mean_with_interval(pd.DataFrame(rows, columns=["class", "value"]), ["class"], limits=SHARE)
    return table.assign(**{"illegal transitions": illegal_transitions(sequences)})


def paper_grid(data: Labelled, seed: int = 0) -> pd.DataFrame:
    """`paper_recalls` for each `smoothing` and `threshold` of the paper's Figure 9."""
    return pd.concat([grid_cell(data, smoothing, seed) for smoothing in GRID], ignore_index=True)


def grid_cell(data: Labelled, smoothing: Smoothing, seed: int) -> pd.DataFrame:
    """The rows of `paper_grid` for one of `GRID`."""
    names = {"smoothing": f"{smoothing.window:g} s", "threshold": f"{smoothing.threshold * 100:g} cm"}
    return paper_recalls(data, smoothing, seed).assign(**names)
