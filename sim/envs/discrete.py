"""Nine actions in place of continuous ones."""

from itertools import product
from typing import Any

import gymnasium
import numpy as np

from passerby.core.errors import InputError


class DiscreteActions(gymnasium.wrappers.TransformAction[Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Action `3 * s + t` has the speed `s` of stop, half and full, and the turn `t` of straight, left and right.

    Args:
        env: One of Passerby's environments.
    """

    ACTIONS = np.array(list(product((0, 0.5, 1), (0, 1, -1))), dtype=np.float32)

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env, self._continuous, gymnasium.spaces.Discrete(len(self.ACTIONS)))

    def _continuous(self, action: Any) -> Any:
        if np.shape(action) or action not in range(len(self.ACTIONS)):
            raise InputError(f"a discrete action is a whole number from 0 to {len(self.ACTIONS) - 1}, not {action!r}")
        return np.pad(self.ACTIONS[int(action)], (0, self.env.action_space.shape[0] - 2))  # type: ignore[index]
