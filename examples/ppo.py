"""Train PPO on `Approach-v0`, and compare it with the baselines on floor plans that it never saw.

pip install stable-baselines3
python examples/ppo.py [STEPS]
"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from passerby.experiments.policies import evaluate_policies


def features(observation):
    """The goal, the robot's own motion, and the first person, who is the target whenever they are tracked."""
    goal, person = observation["goal"], observation["people"][0]
    return np.concatenate([goal[:2] / 4, goal[2:], observation["robot"][3:5], person[2:] * person[5]]).clip(-5, 5)


def make_env():
    env = gymnasium.make("passerby.sim:Approach-v0", period=0.2)
    return gymnasium.wrappers.TransformObservation(env, features, gymnasium.spaces.Box(-5, 5, (10,)))


if __name__ == "__main__":
    model = PPO("MlpPolicy", make_vec_env(make_env, 32), n_steps=128, batch_size=512, gamma=0.98, seed=0, device="cpu")
    model.learn(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

    def ppo(observation):
        return model.predict(features(observation), deterministic=True)[0]

    results = evaluate_policies("approach", [ppo, "stopping", "reactive"], episodes=500, workers=1)
    print(results.summary.query("metric in ['success', 'collisions']").round(2).to_string(index=False))
