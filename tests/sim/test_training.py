"""What a learner needs of the vector environment. The tests of Stable-Baselines3 itself need that package."""

import runpy
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from passerby.sim import flat_observation
from passerby.sim.envs.same_step import step_and_reset
from passerby.tracks import InputError

CIRCLE, COUNT, STEPS = "passerby.sim:Navigate-v0", 4, 100
LIMIT = 40  # steps; the first two robots arrive in about 32, and the others stand
ACTIONS = np.array([[1, 0, 0], [0.9, 0, 0], [0, 0, 0], [0, 1, 0]], np.float32)


@pytest.fixture
def sb3():
    pytest.importorskip("stable_baselines3", reason="needs passerby[sb3]")
    return pytest.importorskip("passerby.sim.sb3").SB3VecEnv


def test_a_flat_observation_is_gymnasiums_without_the_ids():
    envs = gymnasium.make_vec(CIRCLE, COUNT)
    observation = envs.reset(seed=0)[0]
    space = gymnasium.spaces.Dict({key: box for key, box in envs.single_observation_space.items() if key != "tracks"})
    rows = flat_observation(observation)
    assert rows.dtype == np.float32
    for number in range(COUNT):
        own = {key: values[number] for key, values in observation.items()}
        assert rows[number].tolist() == flat_observation(own).tolist() == gymnasium.spaces.flatten(space, own).tolist()


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_resetting_in_the_same_step_equals_single_environments(mode):
    envs = gymnasium.make_vec(CIRCLE, COUNT, vectorization_mode=mode, max_episode_steps=LIMIT)
    singles, endings = [gymnasium.make(CIRCLE, max_episode_steps=LIMIT) for _ in range(COUNT)], set()
    envs.reset(seed=7)
    for number, env in enumerate(singles):
        env.reset(seed=7 + number)
    for _ in range(STEPS):
        for env, action, row, reward, ended, info in zip(
            singles, ACTIONS, *step_and_reset(envs, ACTIONS, flat_observation), strict=True
        ):
            observation, own_reward, terminated, truncated, own = env.step(action)
            assert (reward, ended) == (np.float32(own_reward), terminated or truncated)
            if ended:
                assert info.pop("terminal_observation").tolist() == flat_observation(observation).tolist()
                observation = env.reset()[0]
                endings.add(terminated)
            assert info == own | {"TimeLimit.truncated": truncated and not terminated}
            assert row.tolist() == flat_observation(observation).tolist()
    assert endings == {False, True}


def test_it_equals_the_dummy_vec_env_of_stable_baselines(sb3):
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    ours = sb3(gymnasium.make_vec(CIRCLE, COUNT, max_episode_steps=LIMIT, render_mode="rgb_array"))
    theirs = DummyVecEnv([partial(gymnasium.make, CIRCLE, max_episode_steps=LIMIT)] * COUNT)
    assert ours.get_attr("period", [0, 2]) == [0.25, 0.25]
    ours, theirs = VecMonitor(ours), VecMonitor(theirs)
    for envs in ours, theirs:
        envs.seed(3)
        envs.set_options({"start": (0, -3), "goal": (0, 3)})
    assert ours.reset().tolist() == flat_observation(theirs.reset()).tolist()
    for _ in range(STEPS):
        (rows, *outcome, infos), (observation, *expected, expected_infos) = ours.step(ACTIONS), theirs.step(ACTIONS)
        assert rows.tolist() == flat_observation(observation).tolist()
        assert np.array_equal(outcome, expected)
        assert [info.keys() for info in infos] == [info.keys() for info in expected_infos]
    assert ours.render().shape[-1] == 3


def test_what_stable_baselines_cannot_be_given_is_refused(sb3):
    with pytest.raises(InputError, match="make_vec"):
        sb3(gymnasium.make(CIRCLE))
    with pytest.raises(InputError, match="a row for each of 4"):
        sb3(gymnasium.make_vec(CIRCLE, COUNT), lambda observation: observation["goal"][0])
    envs = sb3(gymnasium.make_vec(CIRCLE, 2))
    with pytest.raises(InputError, match="all of them"):
        envs.set_attr("period", 1, indices=0)
    envs.set_options([{"goal": (0, 3)}, {"goal": (0, 2)}])
    with pytest.raises(InputError, match="same options"):
        envs.reset()


@pytest.mark.usefixtures("sb3")
def test_the_ppo_example_trains_and_evaluates():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/ppo.py"))
    episodes = example["evaluate"](example["train"](0.02), 5)
    assert len(episodes) == 5
    assert all(0 < episode["time"] <= 24 for episode in episodes)
