"""Qualitative spatial relations, and the behaviour and encounter models that are built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from passerby.qsr.allen import Allen, allen
from passerby.qsr.calculi import CALCULI
from passerby.qsr.calculus import Calculus, Frames
from passerby.qsr.encoder import PAPER_ENCODING, Encoder, Encoding
from passerby.qsr.graphlets import CodeBook, Graphlet
from passerby.qsr.neighbourhood import neighbourhood_graph
from passerby.qsr.qstag import qstag
from passerby.qsr.relations import relations

if TYPE_CHECKING:
    from passerby.qsr.behaviours import BehaviourModel
    from passerby.qsr.encounters import EncounterClassifier, EncounterSettings

# Importing scikit-learn takes over a second, so the estimators load when they are first named.
_ESTIMATORS = {"BehaviourModel": "behaviours", "EncounterClassifier": "encounters", "EncounterSettings": "encounters"}

__all__ = [
    "CALCULI",
    "PAPER_ENCODING",
    "Allen",
    "BehaviourModel",
    "Calculus",
    "CodeBook",
    "Encoder",
    "Encoding",
    "EncounterClassifier",
    "EncounterSettings",
    "Frames",
    "Graphlet",
    "allen",
    "neighbourhood_graph",
    "qstag",
    "relations",
]


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ESTIMATORS[name]}"), name)
