"""Train PPO on CrowdNav's circle crossing, and test it on episodes that it never saw.

pip install ".[sb3]"
python examples/ppo.py [MINUTES]
"""

import sys
import time

import gymnasium
import numpy as np
import torch
from scipy.stats import binomtest
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from passerby.sim.sb3 import SB3VecEnv

MINUTES = 9  # of training, so that the whole run takes less than ten
PEOPLE, WORLDS = 5, 256
TEST_EPISODES, TEST_SEED = 2000, 1_000_000  # training has the seeds from 0 to WORLDS - 1
REWARDS = {"success": 0.5, "progress": 0.1, "time": -0.03, "intrusion": -0.1, "collision": -2.0}
METRES = 4.0  # the unit of the features: the circle's radius


def features(observation):
    """For each person: the goal, and the person's offset, velocity, direction, nearness and presence."""
    people = observation["people"]
    goal = np.broadcast_to(observation["goal"][:, None], (*people.shape[:2], 4))
    offset, velocity, present = people[..., :2], people[..., 2:4], people[..., 4:5]
    distance = np.linalg.norm(offset, axis=-1, keepdims=True)
    direction, nearness = offset / (distance + 1e-6), present * 2 * np.exp(-distance)
    parts = [goal[..., :2] / METRES, goal[..., 2:], offset / METRES * 2, velocity, direction, nearness, present]
    return np.concatenate(parts, axis=-1)


class Pooled(BaseFeaturesExtractor):
    """One small network reads each person. The greatest of each output is kept, so their order does not matter."""

    def __init__(self, space, width=64):
        super().__init__(space, width)
        linear, relu = torch.nn.Linear, torch.nn.ReLU
        self.person = torch.nn.Sequential(linear(space.shape[-1], width), relu(), linear(width, width), relu())

    def forward(self, rows):
        return self.person(rows).max(dim=1).values


class Deadline(BaseCallback):
    """Ends the training after some minutes."""

    def __init__(self, minutes):
        super().__init__()
        self.seconds, self.start = 60 * minutes, time.monotonic()

    def share_left(self):
        return max(1 - (time.monotonic() - self.start) / self.seconds, 0.0)

    def _on_step(self):
        return self.share_left() > 0


def make_envs(count):
    """The robot is holonomic, so it need not turn. The learner's action is the speed ahead and to the left."""
    envs = gymnasium.make_vec("passerby.sim:Navigate-v0", count, people=PEOPLE, rewards=REWARDS, workers=1)
    one = gymnasium.spaces.Box(-1, 1, (2,))
    envs = gymnasium.wrappers.vector.TransformAction(
        envs,
        lambda actions: np.insert(actions, 1, 0.0, axis=1),
        action_space=gymnasium.vector.utils.batch_space(one, count),
        single_action_space=one,
    )
    return SB3VecEnv(envs, features)


def train(minutes):
    envs, deadline = make_envs(WORLDS), Deadline(minutes)
    network = {"features_extractor_class": Pooled, "net_arch": [64, 64], "log_std_init": -0.7}
    model = PPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: 1.5e-3 * deadline.share_left(),
        n_steps=32,
        batch_size=1024,
        n_epochs=3,
        gamma=0.97,
        gae_lambda=0.9,
        policy_kwargs=network,
        seed=0,
        device="cpu",
    )
    return model.learn(sys.maxsize, deadline)


def evaluate(model, episodes):
    """The metrics of the first episode of each of so many new environments."""
    envs, metrics = make_envs(episodes), {}
    envs.seed(TEST_SEED)
    rows = envs.reset()
    while len(metrics) < episodes:
        rows, _, ended, infos = envs.step(model.predict(rows, deterministic=True)[0])
        metrics = {number: infos[number]["metrics"] for number in np.flatnonzero(ended)} | metrics
    return list(metrics.values())


if __name__ == "__main__":
    model = train(float(sys.argv[1]) if sys.argv[1:] else MINUTES)
    episodes = evaluate(model, TEST_EPISODES)
    times = [episode["time"] for episode in episodes if episode["success"]]
    low, high = binomtest(len(times), len(episodes)).proportion_ci(method="wilson")
    print(f"PPO trained for {model.num_timesteps:,} steps, and was tested on {len(episodes):,} new episodes.")
    print(f"Success: {len(times) / len(episodes):.3f} (95% interval {low:.3f} to {high:.3f}). SARL, as published: 1.00")
    print(f"Time to the goal: {np.mean(times or [np.nan]):.2f} s. SARL, as published: 10.55 s")
