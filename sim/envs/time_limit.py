"""Find out when Gymnasium's `TimeLimit` will cut an episode, so that its last step can have the metrics.

`gymnasium.make` puts that wrapper around an environment without telling it, and `make_vec` refuses an environment
that registers a wrapper of its own to go around that one. But `TimeLimit` passes `reset` on, so it can be
found among the callers.
"""

import inspect
import math
from typing import Any

import gymnasium
from gymnasium.wrappers import TimeLimit


def step_limit(env: gymnasium.Env[Any, Any]) -> float:
    """The steps that the wrappers which are now resetting `env` allow it, or infinity."""
    limit, frame, code = math.inf, inspect.currentframe(), TimeLimit.reset.__code__
    while frame := frame and frame.f_back:
        if frame.f_code is code and (wrapper := frame.f_locals["self"]).unwrapped is env:
            limit = min(limit, wrapper._max_episode_steps)
    return limit
