import math

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def blind():
    """A policy that follows the map's way, and never looks at people."""

    def policy(observation):
        error = math.atan2(observation["goal"][3], observation["goal"][2])
        return max(math.cos(error), 0) ** 3, 2 * error

    return policy


@pytest.fixture(scope="session")
def episodes():
    """Gives the metrics of a policy's episodes with the seeds from 0, a row for each."""

    def play(env, policy, count):
        rows = []
        for seed in range(count):
            observation, info = env.reset(seed=seed)
            while not info:
                observation, *_, info = env.step(policy(observation))
            assert observation in env.observation_space
            assert info["is_success"] == info["metrics"]["success"]
            rows.append(info["metrics"])
        return pd.DataFrame(rows)

    return play
