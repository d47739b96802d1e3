"""The Gymnasium environments. Importing this registers them."""

import gymnasium

from passerby.sim.envs.discrete import DiscreteActions
from passerby.sim.envs.flat import flat_observation
from passerby.sim.envs.rewards import Rewards
from passerby.sim.envs.tasks.registry import TASKS

__all__ = ["TASKS", "DiscreteActions", "Rewards", "flat_observation"]

for _name, _task in TASKS.items():
    gymnasium.register(
        _task.env_id,
        entry_point=f"{__name__}.single:PasserbyEnv",
        vector_entry_point=f"{__name__}.vector:PasserbyVectorEnv",
        kwargs={"task": _name},
    )
