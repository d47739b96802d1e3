"""The task `navigate`, its scenarios, the walking models and the kinds of robot."""

import copy

import gymnasium
import numpy as np
import pytest

from passerby.experiments.audit import audit
from passerby.scenarios import json_schema
from passerby.sim import simulate
from passerby.sim.people.registry import WALKING_MODELS
from passerby.sim.robot.registry import KINEMATICS
from passerby.tracks import InputError

MEETINGS = ["frontal", "overtaking", "overtaken", "intersection", "blind-corner", "doorway", "narrow-hallway", "group"]
EXACT = {f"tracker.{key}": 0 for key in ("noise", "drift", "heading_drift")}


def navigate(scenario, period=0.2, **changes):
    overrides = {key.replace("__", "."): value for key, value in changes.items()}
    return gymnasium.make("passerby.sim:Navigate-v0", scenario=scenario, period=period, overrides=overrides).unwrapped


def bodies(env):
    return env.batch.each[0].crowd.bodies


def test_the_schema_names_what_the_registries_hold():
    sections = json_schema()["$defs"]
    assert sections["Walking"]["properties"]["model"]["enum"] == list(WALKING_MODELS)
    assert sections["Robot"]["properties"]["kinematics"]["enum"] == list(KINEMATICS)


@pytest.mark.parametrize("model", WALKING_MODELS)
@pytest.mark.parametrize("scenario", MEETINGS)
def test_meetings_happen(scenario, model, blind, episodes):
    found = episodes(navigate(scenario, walking__model=model), blind, 12)
    assert found["min_distance"].max() < 1.6
    assert found["min_distance"].nunique() == 12


def test_a_group_walks_side_by_side(blind):
    env = navigate("group")
    for seed in range(5):
        env.reset(seed=seed)
        for _ in range(10):
            env.step((0, 0))
        people = bodies(env)[1:]
        assert people["walking"].all()
        assert np.ptp(people["at"].real) < 0.7
        assert 0.9 < np.ptp(people["at"].imag) < 2.0


@pytest.mark.parametrize("model", ["orca", "social_force"])
def test_the_other_walking_models_make_sound_datasets_of_their_own(model):
    data = simulate("benchmark-10", seconds=300, overrides={"walking.model": model})
    assert audit(data).passed
    assert data.rows("walks") > 200
    assert not data.truth[:5000].equals(simulate("benchmark-10", seconds=300).truth[:5000])


def test_circle_crossing_starts_as_published():
    env, angles = navigate("circle-crossing", period=None), []
    for seed in range(50):
        observation = env.reset(seed=seed)[0]
        at = bodies(env)["at"] + env.batch.prepared.frame.corner
        assert at[0] == -4j
        assert (np.abs(np.abs(at[1:]) - 4) <= 0.5 * 2**0.5).all()
        assert min(np.abs(at[:, None] + sign * at + np.eye(6) * 99).min() for sign in (-1, 1)) >= 0.8
        assert observation["people"][:, 4].sum() == 5
        assert not observation["people"][:, 2:4].any()
        angles += np.angle(at[1:]).tolist()
    assert len(set(angles)) == 250
    people = env.step((0, 0))[0]["people"][:5]
    assert np.sort(np.hypot(people[:, 2], people[:, 3])) == pytest.approx(np.sort(bodies(env)["pace"][1:]), abs=1e-5)


def test_reset_takes_a_start_and_a_goal(blind):
    env = navigate("doorway", people={}, **EXACT)
    observation, info = env.reset(seed=0, options={"start": (-3, 2), "goal": [3, 2]})
    twin = copy.deepcopy(env)
    assert observation["robot"][:2] == pytest.approx([-3, 2])
    assert np.hypot(*observation["goal"][:2]) == pytest.approx(6)
    while not info:
        action = blind(observation)
        observation, *_, info = env.step(action)
        assert (twin.step(action)[0]["goal"] == observation["goal"]).all()
    assert (info["is_success"], info["metrics"]["bumps"]) == (True, 0)
    assert info["metrics"]["path_length"] > 6.5  # through the door
    assert env.reset()[0]["robot"][:2] == pytest.approx([-5, 0])

    envs = gymnasium.make_vec("passerby.sim:Navigate-v0", 2)
    assert envs.reset(seed=0, options={"start": [0, -5]})[0]["robot"][:, :2].tolist() == [[0, -5]] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": (0, 2)}, "too close to a wall"),
        ({"goal": (99, 0)}, "off the floor"),
        ({"goal": (-9.5, 0)}, "no way from the start"),
        ({"start": "door"}, "two finite numbers"),
        ({"gaol": (1, 1)}, "did you mean 'goal'"),
    ],
)
def test_an_impossible_route_says_why(options, message):
    with pytest.raises(InputError, match=message):
        navigate("doorway").reset(options=options)


def test_without_a_route_episodes_lead_between_waypoints(blind, episodes):
    found = episodes(navigate("office"), blind, 20)
    assert found["timeout"].sum() <= 1
    assert (found["min_distance"] < 2).mean() > 0.8
    with pytest.raises(InputError, match="give both start and goal"):
        navigate("office").reset(options={"start": (3, 3)})


def velocity_after(action, **changes):
    env = navigate("crowd", period=1.5, people={}, **changes)
    env.reset(seed=0, options={"start": (0, 0), "goal": (8, 0)})
    observation = env.step(action)[0]
    assert observation in env.observation_space
    return bodies(env)[0]["velocity"], observation


def test_a_holonomic_robot_moves_in_any_direction_within_its_speed():
    assert velocity_after((0, 0, 1), robot__kinematics="holonomic")[0] == pytest.approx(0.8j, abs=0.02)
    velocity, observation = velocity_after((-1, 0, -1), robot__kinematics="holonomic")
    assert velocity == pytest.approx(-0.8 * (1 + 1j) / 2**0.5, abs=0.02)
    assert observation["velocity"] == pytest.approx([-0.8 / 2**0.5] * 2)
    assert velocity_after((1, 0), robot__kinematics="holonomic")[0] == pytest.approx(0.8, abs=0.02)
    with pytest.raises(InputError, match="two finite numbers"):
        velocity_after((0, 0, 1))
    assert audit(simulate("benchmark-10", seconds=120, overrides={"robot.kinematics": "holonomic"})).passed


def test_a_differential_drive_reverses_only_if_it_may():
    assert velocity_after((-1, 0))[0] == 0
    velocity, observation = velocity_after((-0.5, 0), robot__max_reverse_speed=0.4)
    assert (velocity, observation["robot"][3]) == pytest.approx((-0.2, -0.2), abs=0.01)
