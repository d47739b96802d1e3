"""The vector environment as a `VecEnv` of Stable-Baselines3. Only this module needs that package."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from passerby.core.errors import InputError
from passerby.sim.envs.flat import flat_observation
from passerby.sim.envs.same_step import Features, step_and_reset

try:
    from stable_baselines3.common.vec_env import VecEnv
except ImportError as error:
    raise ImportError("SB3VecEnv needs Stable-Baselines3; install passerby[sb3]") from error


class SB3VecEnv(VecEnv):
    """Lets Stable-Baselines3 train on a vector environment, with flat observations.

    The episodes are those of Stable-Baselines3's `DummyVecEnv` around as many single environments. The environments
    are one object, so `get_attr` and `env_method` give each the same result, and nothing can be set for only some.

    Args:
        envs: From `gymnasium.make_vec`, with any vector wrappers.
        features: Turns the observation of all the environments into an array with a row for each. It must keep no
            state, since it is called again whenever an episode ends. Default `flat_observation`.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any], features: Features = flat_observation) -> None:
        if not isinstance(envs, VectorEnv) or envs.metadata.get("autoreset_mode") == AutoresetMode.SAME_STEP:
            raise InputError("SB3VecEnv takes a vector environment from gymnasium.make_vec, with its usual autoreset")
        self.envs, self._features = envs, features
        rows = np.asarray(features(envs.observation_space.sample()))
        if rows.ndim < 2 or len(rows) != envs.num_envs:
            raise InputError(f"features must give a row for each of {envs.num_envs} environments, not {rows.shape}")
        super().__init__(envs.num_envs, spaces.Box(-np.inf, np.inf, rows.shape[1:]), envs.single_action_space)
        self.metadata: dict[str, Any] = {**envs.metadata, **self.metadata}

    def reset(self) -> Any:
        """Begin an episode in every environment, with what `seed` and `set_options` were last given."""
        options = self._options[0]
        if any(
            own.keys() != options.keys() or not all(np.array_equal(own[key], options[key]) for key in own)
            for own in self._options
        ):
            raise InputError("set_options: give all the environments the same options")
        observation = self.envs.reset(seed=self._seeds, options=options or None)[0]
        self._reset_seeds()
        self._reset_options()
        return self._rows(observation)

    def step_async(self, actions: Any) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> Any:
        """Step every environment, and begin a new episode in those that end."""
        return step_and_reset(self.envs, self._actions, self._rows)

    def close(self) -> None:
        """Close the vector environment."""
        self.envs.close()

    def get_images(self) -> Any:
        """A picture of each environment, if `render_mode` is "rgb_array"."""
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """An attribute of the vector environment or of a wrapper, once for each index."""
        return [getattr(self._owner(attr_name), attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of the vector environment or of a wrapper."""
        self._check_all(indices)
        setattr(self._owner(attr_name), attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        """Call a method of the vector environment or of a wrapper, once."""
        self._check_all(indices)
        return [getattr(self._owner(method_name), method_name)(*method_args, **method_kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """Whether the vector environment has such a wrapper, once for each index."""
        return [any(isinstance(layer, wrapper_class) for layer in self._layers()) for _ in self._get_indices(indices)]

    def _rows(self, observation: Any) -> Any:
        return np.asarray(self._features(observation), np.float32)

    def _layers(self) -> list[Any]:
        layers = [self.envs]
        while isinstance(layers[-1], VectorWrapper):
            layers.append(layers[-1].env)
        return layers

    def _owner(self, name: str) -> Any:
        return next((layer for layer in self._layers() if hasattr(layer, name)), self.envs.unwrapped)

    def _check_all(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("indices: the environments are one object, so this must apply to all of them")
