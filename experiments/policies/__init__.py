"""Policies, and how they are compared."""

from passerby.experiments.policies.evaluation import PolicyResults, evaluate_policies
from passerby.experiments.policies.learning_loop import long_loop
from passerby.experiments.policies.loading import POLICIES
from passerby.experiments.policies.memory import Memory
from passerby.experiments.policies.protocol import Briefing, Policy
from passerby.experiments.policies.trials import PolicyError
from passerby.experiments.policies.wrappers import Predictions, QualitativeStates

__all__ = [
    "POLICIES",
    "Briefing",
    "Memory",
    "Policy",
    "PolicyError",
    "PolicyResults",
    "Predictions",
    "QualitativeStates",
    "evaluate_policies",
    "long_loop",
]
