"""The 83-state HMM over QTC_C: 81 states, a start and an end (Dondrup et al. 2014)."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
from hmmlearn.hmm import CategoricalHMM

from passerby.qsr.neighbourhood import legal_transitions
from passerby.qsr.qtc import QTC_C
from passerby.tracks.arrays import Bools, Floats, Ints

STATES = (*QTC_C.labels, "start", "end")
START, END = STATES.index("start"), STATES.index("end")
CORRECT_EMISSION = 0.95
PSEUDO_PROBABILITY = 1e-10  # what was never seen is very unlikely, but not impossible


def allowed_transitions() -> Bools:
    """The conceptual neighbourhood, and the ways from the start and to the end."""
    allowed = np.zeros((len(STATES), len(STATES)), dtype=bool)
    allowed[:START, :START] = legal_transitions(QTC_C)
    allowed[START, :START] = allowed[:START, END] = True
    return allowed


def build_hmm(transitions: Floats, emissions: Floats, **training: Any) -> CategoricalHMM:
    """An hmmlearn model with these matrices, which begins in the start state."""
    hmm = CategoricalHMM(len(STATES), n_features=len(STATES), init_params="", implementation="scaling", **training)
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = np.eye(len(STATES))[START], transitions, emissions
    return hmm


def train_hmm(sequences: Sequence[Ints], *, rounds: int, learn_emissions: bool) -> CategoricalHMM:
    """Baum-Welch from uniform legal transitions, on sequences that run from `START` to `END`."""
    transitions = allowed_transitions().astype(np.float64)
    transitions[END, END] = 1.0  # hmmlearn needs every row to be a distribution
    emissions = np.eye(len(STATES))
    emissions[:START, :START] = np.where(np.eye(START), CORRECT_EMISSION, (1 - CORRECT_EMISSION) / (START - 1))
    hmm = build_hmm(
        transitions / transitions.sum(axis=1, keepdims=True),
        emissions,
        params="te" if learn_emissions else "t",
        n_iter=rounds,
        tol=-np.inf,
        transmat_prior=1 + PSEUDO_PROBABILITY,  # hmmlearn adds prior - 1, except where there was a zero
        emissionprob_prior=1 + PSEUDO_PROBABILITY * (emissions > 0),
    )
    return hmm.fit(np.concatenate(sequences)[:, None], [len(sequence) for sequence in sequences])


def hmm_graph(hmm: CategoricalHMM, *, threshold: float = 0.15) -> nx.DiGraph:
    """The likely paths from start to end: transitions whose `probability` is at least `threshold`.

    A state whose ways on are all less likely keeps the likeliest, so that paths reach the end.
    """
    likely = hmm.transmat_ >= threshold
    likely[np.arange(len(STATES)), hmm.transmat_.argmax(axis=1)] = True
    likely[END] = False
    graph = nx.from_numpy_array(
        hmm.transmat_ * likely, create_using=nx.DiGraph, edge_attr="probability", nodelist=list(STATES)
    )
    return graph.subgraph({"start"} | nx.descendants(graph, "start")).copy()
