"""The simulator: people, a patrolling robot, its sensor and its tracker."""

from passerby.sim.checks import check_scenario
from passerby.sim.observation import observe
from passerby.sim.simulation import simulate

__all__ = ["check_scenario", "observe", "simulate"]
