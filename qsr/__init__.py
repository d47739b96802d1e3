"""Qualitative spatial relations, and the behaviour and encounter models that are built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from passerby.qsr.calculi.allen import Allen, allen
from passerby.qsr.calculi.base import UNDEFINED, Calculus, Frames
from passerby.qsr.calculi.registry import CALCULI
from passerby.qsr.relation_table import relations, write_relations

if TYPE_CHECKING:
    from passerby.qsr.behaviours.model import BehaviourModel
    from passerby.qsr.calculi.neighbourhood import neighbourhood_graph
    from passerby.qsr.encounters.classifier import EncounterClassifier
    from passerby.qsr.encounters.sequences import Smoothing
    from passerby.qsr.graphlets.codes import CodeBook, Graphlet
    from passerby.qsr.graphlets.encoder import PAPER_ENCODING, Encoder, Encoding
    from passerby.qsr.graphlets.qstag import qstag

# scikit-learn, numba and networkx take two seconds to import, so these load when they are first named.
_LAZY = {
    "activity_graph": ["qstag"],
    "behaviours": ["BehaviourModel"],
    "encoder": ["PAPER_ENCODING", "Encoder", "Encoding"],
    "encounters": ["EncounterClassifier"],
    "graphlets": ["CodeBook", "Graphlet"],
    "neighbourhood": ["neighbourhood_graph"],
    "sequences": ["Smoothing"],
}

__all__ = [
    "CALCULI",
    "PAPER_ENCODING",
    "UNDEFINED",
    "Allen",
    "BehaviourModel",
    "Calculus",
    "CodeBook",
    "Encoder",
    "Encoding",
    "EncounterClassifier",
    "Frames",
    "Graphlet",
    "Smoothing",
    "allen",
    "neighbourhood_graph",
    "qstag",
    "relations",
    "write_relations",
]


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
