"""The conceptual neighbourhood of QTC: which state can follow which, if motion is continuous."""

from typing import TYPE_CHECKING

import numpy as np

from passerby.core.arrays import Bools
from passerby.core.errors import InputError
from passerby.qsr.calculi.base import Calculus
from passerby.qsr.qtc import SYMBOLS

if TYPE_CHECKING:
    import networkx as nx


def legal_transitions(calculus: Calculus) -> Bools:
    """Whether state `j` may follow state `i`, for a QTC calculus.

    No symbol may jump between - and +, and those that change must all become 0 or all leave 0.
    """
    if set("".join(calculus.labels)) != set(SYMBOLS) or len(set(map(len, calculus.labels))) > 1:
        raise InputError(f"legal transitions are known for QTC states of one length, not for {calculus.name}")
    signs = np.array([[SYMBOLS.index(symbol) - 1 for symbol in label] for label in calculus.labels])
    old, new = signs[:, None], signs[None, :]
    same = old == new
    legal: Bools = ((same | (new == 0)).all(axis=2) | (same | (old == 0)).all(axis=2)) & ~same.all(axis=2)
    return legal


def neighbourhood_graph(calculus: Calculus) -> "nx.DiGraph":
    """Build the conceptual neighbourhood of a QTC calculus.

    Args:
        calculus: a QTC calculus.

    Returns:
        A graph of its states, with an edge for each legal transition.
    """
    import networkx as nx  # slow to import, and the models need only `legal_transitions`

    legal = legal_transitions(calculus)
    return nx.from_numpy_array(legal, create_using=nx.DiGraph, edge_attr=None, nodelist=list(calculus.labels))
