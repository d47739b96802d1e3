"""The simulator: people, a patrolling robot, its sensor and its tracker, and the Gymnasium environments."""

from passerby.sim.checks import check_scenario
from passerby.sim.envs import DiscreteActions, Rewards
from passerby.sim.observation import observe
from passerby.sim.simulation import simulate

__all__ = ["DiscreteActions", "Rewards", "check_scenario", "observe", "simulate"]
