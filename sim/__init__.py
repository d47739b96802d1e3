"""The simulator: people, a patrolling robot, its sensor and its tracker, and the Gymnasium environments."""

from passerby.sim.envs import DiscreteActions, Rewards, flat_observation
from passerby.sim.observing import observe
from passerby.sim.simulation import simulate
from passerby.sim.validation import check_scenario

__all__ = ["DiscreteActions", "Rewards", "check_scenario", "flat_observation", "observe", "simulate"]
