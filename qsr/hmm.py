"""The 83-state HMM over QTC_C: 81 states, a start and an end (Dondrup et al. 2014)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from passerby.core.arrays import Bools, Floats, Ints
from passerby.qsr.calculi.neighbourhood import legal_transitions
from passerby.qsr.encounters.trellis import Batch, forward_backward
from passerby.qsr.qtc import QTC_C

if TYPE_CHECKING:  # both are slow to import, and the default preset classifies without them
    import networkx as nx
    from hmmlearn.hmm import CategoricalHMM

STATES = (*QTC_C.labels, "start", "end")
START, END = STATES.index("start"), STATES.index("end")
ROUNDS = 4  # of Baum-Welch
CORRECT_EMISSION = 0.95
PSEUDO_PROBABILITY = 1e-10  # what was never seen is very unlikely, but not impossible


@cache
def allowed_transitions() -> Bools:
    """The conceptual neighbourhood, and the transitions from the start and to the end."""
    allowed = np.zeros((len(STATES), len(STATES)), dtype=bool)
    allowed[:START, :START] = legal_transitions(QTC_C)
    allowed[START, :START] = allowed[:START, END] = True
    return allowed


def build_hmm(transitions: Floats, emissions: Floats, **training: Any) -> CategoricalHMM:
    """An hmmlearn model with these matrices, which begins in the start state."""
    from passerby.qsr.encounters.forward_backward import BatchedHMM

    hmm = BatchedHMM(len(STATES), n_features=len(STATES), init_params="", implementation="scaling", **training)
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = np.eye(len(STATES))[START], transitions, emissions
    return hmm


def initial_hmm(learn_emissions: bool = True) -> CategoricalHMM:
    """The model before training: legal transitions are equally likely, and states mostly emit themselves.

    Learning the emissions lets a hidden state drift from the QTC state that it is named for.
    """
    transitions = allowed_transitions().astype(np.float64)
    transitions[END, END] = 1.0  # hmmlearn needs every row to be a distribution
    emissions = np.eye(len(STATES))
    emissions[:START, :START] = np.where(np.eye(START), CORRECT_EMISSION, (1 - CORRECT_EMISSION) / (START - 1))
    return build_hmm(
        transitions / transitions.sum(axis=1, keepdims=True),
        emissions,
        params="te" if learn_emissions else "t",
        n_iter=ROUNDS,
        tol=-np.inf,
        transmat_prior=1 + PSEUDO_PROBABILITY,  # hmmlearn adds prior - 1, except where there was a zero
        emissionprob_prior=1 + PSEUDO_PROBABILITY * (emissions > 0),
    )


def train_hmm(sequences: Sequence[Ints], *, learn_emissions: bool = True) -> CategoricalHMM:
    """Baum-Welch on sequences of QTC_C states. Empty ones are left out.

    Args:
        sequences: each encounter's states, as positions in `STATES`.
        learn_emissions: whether emissions are learned as well as transitions. By default they are, as in the paper.

    Returns:
        The trained hmmlearn model.
    """
    batch = _framed([states for states in sequences if len(states)], ongoing=False)
    return initial_hmm(learn_emissions).fit(batch.symbols[:, None], batch.lengths)


def frame(states: Ints, *, ongoing: bool = False) -> Ints:
    """The symbols of a sequence: the start, its states and, unless it is ongoing, the end."""
    return np.concatenate([[START], states, [END] * (not ongoing)]).astype(np.int64)


def log_likelihoods(hmms: Sequence[CategoricalHMM], sequences: Sequence[Ints], *, ongoing: bool = False) -> Floats:
    """A row for each sequence of states, and a column for each model. That of an empty sequence is NaN."""
    rows = [row for row, states in enumerate(sequences) if len(states)]
    scores = np.full((len(sequences), len(hmms)), np.nan)
    scores[rows] = forward_backward(_framed([sequences[row] for row in rows], ongoing), hmms).log_likelihoods.T
    return scores


def _framed(sequences: Sequence[Ints], ongoing: bool) -> Batch:
    framed = [frame(states, ongoing=ongoing) for states in sequences]
    return Batch.of(np.concatenate([np.zeros(0, np.int64), *framed]), list(map(len, framed)))


def decode(hmm: CategoricalHMM, states: Ints, *, ongoing: bool = False) -> list[str]:
    """The likeliest legal states behind those observed, by Viterbi."""
    hidden = hmm.decode(frame(states, ongoing=ongoing)[:, None], algorithm="viterbi")[1]
    return [STATES[state] for state in hidden[1 : len(states) + 1]]


def next_states(hmm: CategoricalHMM, states: Ints) -> Floats:
    """The probability of each of `STATES` being the next one observed."""
    return np.asarray(successors([hmm], [states], np.ones((1, 1)))[0])


def successors(hmms: Sequence[CategoricalHMM], sequences: Sequence[Ints], weights: Floats) -> Floats:
    """`next_states` for many sequences, each under a mixture of the models.

    Args:
        hmms: the models.
        sequences: the states so far. Equal neighbours are collapsed, so the last one cannot come next.
        weights: a row for each sequence, and a column for each model.

    Returns:
        A row for each sequence, and a column for each of `STATES`.
    """
    probabilities, batch = np.zeros((len(sequences), len(STATES))), _framed(sequences, ongoing=True)
    for hmm, weight, alpha in zip(hmms, weights.T, forward_backward(batch, hmms).last, strict=True):
        probabilities += weight[:, None] * (alpha @ hmm.transmat_ @ hmm.emissionprob_)
    probabilities[np.arange(len(sequences)), batch.symbols[batch.starts[1:] - 1]] = 0
    return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


def sample_path(hmm: CategoricalHMM, rng: np.random.Generator, *, longest: int = 1000) -> list[str]:
    """A random legal sequence of states, from the start until the end.

    Args:
        hmm: a trained model.
        rng: the source of random numbers.
        longest: the most states to draw. The default is 1,000.

    Returns:
        The names of the states, without the start and the end.
    """
    path = [START]
    while path[-1] != END and len(path) <= longest:
        path.append(int(rng.choice(len(STATES), p=hmm.transmat_[path[-1]])))
    return [STATES[state] for state in path if state < START]


def most_probable_path(hmm: CategoricalHMM) -> list[str]:
    """The single likeliest sequence of states from the start to the end."""
    return ways_to_the_end(hmm)["start"][1:-1]


def hmm_graph(hmm: CategoricalHMM, *, threshold: float = 0.15) -> nx.DiGraph:
    """The likely paths from start to end: transitions whose `probability` is at least `threshold`.

    The `most_probable_path` is always kept, and so are the likeliest starts until they cover half the encounters. A
    state that could then not reach the end keeps its likeliest way there.

    Args:
        hmm: a trained model.
        threshold: the least probability of a transition that is drawn. The default is 0.15.

    Returns:
        A directed graph whose nodes are names from `STATES`.
    """
    import networkx as nx

    likely = hmm.transmat_ >= threshold
    starts = np.argsort(-hmm.transmat_[START])
    likely[START, starts[: hmm.transmat_[START, starts].cumsum().searchsorted(0.5) + 1]] = True
    everything, ways = _graph(hmm.transmat_), ways_to_the_end(hmm)
    for a, b in pairwise(ways["start"]):
        likely[STATES.index(a), STATES.index(b)] = True
    graph = _graph(hmm.transmat_ * likely)
    graph.remove_nodes_from(set(graph) - {"start"} - nx.descendants(graph, "start"))  # a subgraph has no fixed order
    for state in list(graph):
        if not nx.has_path(graph, state, "end"):
            graph.add_edges_from((a, b, everything.edges[a, b]) for a, b in pairwise(ways[state]))
    return graph


def _graph(transitions: Floats) -> nx.DiGraph:
    import networkx as nx

    graph = nx.from_numpy_array(transitions, create_using=nx.DiGraph, edge_attr="probability", nodelist=list(STATES))
    graph.remove_edge("end", "end")
    return graph


def ways_to_the_end(hmm: CategoricalHMM) -> dict[str, list[str]]:
    """From each state, the likeliest sequence of states to the end."""
    import networkx as nx

    return dict(
        nx.shortest_path(_graph(hmm.transmat_), target="end", weight=lambda a, b, edge: -np.log(edge["probability"]))
    )
