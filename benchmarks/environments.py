"""Gymnasium steps per second on the reference workload, beside navground's environment in the same run.

    pip install navground==0.7.0 navground-learning==0.2.0
    python benchmarks/environments.py

Each environment comes from `gymnasium.make` or `make_vec`, and a step is 0.04 s with a lidar scan. Ours are timed by
the wall clock, with their resets, under random actions; the peer never resets. The two take turns.
"""

import time

import gymnasium
import navground.learning.env  # noqa: F401 (registers the environment)
import numpy as np
from comparing import ROUNDS, compare
from navground.learning import ControlActionConfig, DefaultObservationConfig
from step import peer_scenario

from passerby.scenarios import load_scenario
from passerby.sim.envs import TASKS


def ours(env, steps, seed):
    actions = np.random.default_rng(seed).uniform([0, -1], 1, (100, *env.action_space.shape)).astype(np.float32)
    worlds = getattr(env, "num_envs", 0)
    start = time.perf_counter()
    env.reset(seed=seed)
    for step in range(steps):
        _, _, terminated, truncated, _ = env.step(actions[step % 100])
        if not worlds and (terminated or truncated):
            env.reset()
    return steps * (worlds or 1) / (time.perf_counter() - start)


def peer(scenario, steps, seed):
    world, lidar = peer_scenario(scenario, seed)
    options = {"action": ControlActionConfig(), "observation": DefaultObservationConfig(), "include_action": False}
    env = gymnasium.make(
        "navground", scenario=world, sensor=lidar, time_step=scenario.clock.step, terminate_if_idle=False, **options
    )
    env.reset(seed=seed)
    action = np.zeros(env.action_space.shape, np.float32)
    action[0] = 0.2
    start = time.perf_counter()
    for _ in range(steps):
        env.step(action)
    return steps / (time.perf_counter() - start)


if __name__ == "__main__":
    for name, worlds, steps in [("benchmark-10", 0, 40_000), ("benchmark-100", 0, 8000), ("benchmark-10", 256, 2000)]:
        scenario = load_scenario(name)
        for task in TASKS.values():
            env_id = f"passerby.sim:{task.env_id}"
            env = gymnasium.make_vec(env_id, worlds, scenario=name) if worlds else gymnasium.make(env_id, scenario=name)
            pairs = [(ours(env, steps, seed), peer(scenario, 1000, seed)) for seed in range(ROUNDS)]
            compare(f"{worlds or 1} x {task.env_id} on {name}", "steps a second", "navground", pairs)
