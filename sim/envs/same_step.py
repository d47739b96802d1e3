"""Step a vector environment as Stable-Baselines3 expects: an episode that ends is replaced within the same step."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

Features = Callable[[Any], NDArray[Any]]  # from the observation of all the environments, a row for each


def step_and_reset(
    envs: VectorEnv[Any, Any, Any], actions: Any, features: Features
) -> tuple[NDArray[Any], NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
    """The features, the rewards, which episodes have ended, and an info for each environment.

    Where an episode has ended, the features are the first of the next one. Its last are in the info.
    """
    observation, rewards, terminated, truncated, info = envs.step(actions)
    rows, ended = features(observation), terminated | truncated
    infos = [{"TimeLimit.truncated": cut} for cut in (truncated & ~terminated).tolist()]
    _deal(info, infos)
    if ended.any():
        for number in np.flatnonzero(ended).tolist():
            infos[number]["terminal_observation"] = rows[number].copy()
        rows = np.where(
            ended.reshape(-1, *[1] * (rows.ndim - 1)), features(envs.reset(options={"reset_mask": ended})[0]), rows
        )
    return rows, np.asarray(rewards, np.float32), ended, infos


def _deal(info: dict[str, Any], infos: list[dict[str, Any]]) -> None:
    """Hand each environment its part of Gymnasium's info, in which `_key` says who has `key`.

    Gymnasium's `DictInfoToList` would visit every environment for every metric, which takes longer than the step.
    """
    for key in (key for key in info if f"_{key}" in info):
        for number in np.flatnonzero(info[f"_{key}"]).tolist():
            infos[number][key] = _part(info[key], number)


def _part(values: Any, number: int) -> Any:
    if isinstance(values, dict):
        return {key: _part(own, number) for key, own in values.items() if not key.startswith("_")}
    return values[number].item() if isinstance(values[number], np.generic) else values[number]
