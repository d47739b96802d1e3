"""A world gives the same results wherever it lies on the map."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

from passerby.experiments.policies import QualitativeStates, evaluate_policies
from passerby.scenarios import load_scenario
from passerby.sim import check_scenario, observe, simulate
from passerby.tracks import Dataset

UTM = np.array([664_213.37, 5_901_877.125])


def moved(scenario, by=UTM):
    data = load_scenario(scenario).model_dump(mode="json")
    world, robot = data["world"], data["robot"]
    for name in ("walls", "furniture"):
        world[name] = [(shape + by).tolist() for shape in world[name]]
    world["regions"] = {name: (shape + by).tolist() for name, shape in world["regions"].items()}
    for place in filter(None, [*world["landmarks"].values(), *robot["patrol"], robot["charger"]]):
        place["at"] = (place["at"] + by).tolist()
    return load_scenario(scenario, {"world": world, "robot": robot})


def assert_only_moved(near, far, by=UTM):
    assert set(near.tables) == set(far.tables)
    for name in near.tables:
        table = far.table(name)
        back = {key: table[key] - by["xy".index(key[-1])] for key in table if key.split("_")[-1] in ("x", "y")}
        pd.testing.assert_frame_equal(table.assign(**back), near.table(name), rtol=0, atol=1e-6)


@pytest.mark.parametrize("by", [UTM, np.array([-31.03, 7.5])])
@pytest.mark.parametrize(("name", "length"), [("office", {"seconds": 3600}), ("corridor", {"encounters": 10})])
def test_a_dataset_only_moves(name, length, by):
    assert_only_moved(simulate(name, **length), simulate(moved(name, by), **length), by)


def test_an_observed_recording_only_moves():
    truth = simulate("benchmark-10", seconds=120).truth
    whole = truth[["person", "t", "x", "y"]].rename(columns={"person": "track"}).round(3)
    world = load_scenario("benchmark-10").world.geometry()
    near = observe(Dataset({"tracks": whole}, world))
    whole = whole.assign(x=whole["x"] + UTM[0], y=whole["y"] + UTM[1])
    assert_only_moved(near, observe(Dataset({"tracks": whole}, moved("benchmark-10").world.geometry())))


def test_observations_differ_only_in_the_robots_position():
    near, far = (
        QualitativeStates(gymnasium.make("passerby.sim:Corridor-v0", scenario=one, render_mode="rgb_array"))
        for one in ("corridor", moved("corridor"))
    )
    check_env(far.unwrapped)
    assert near.reset(seed=1)[0]["robot"].dtype == np.float32
    far.reset(seed=1)
    for _ in range(200):
        (ours, *outcome), (theirs, *same) = near.step((1, 0)), far.step((1, 0))
        assert theirs in far.observation_space
        assert theirs.pop("robot") - [*UTM, 0, 0, 0, 0] == pytest.approx(ours.pop("robot"), abs=1e-8)
        assert all(np.array_equal(ours[key], theirs[key]) for key in ours)
        assert outcome == same
    assert np.array_equal(near.render(), far.render())


@pytest.mark.parametrize(
    ("task", "name"), [("corridor", "corridor"), ("approach", "benchmark-10"), ("avoid", "benchmark-10")]
)
def test_policies_score_the_same(task, name):
    near, far = (
        evaluate_policies(task, episodes=8, scenario=one, days=int(name == "corridor"), workers=1).episodes
        for one in (load_scenario(name), moved(name))
    )
    measures = ["success", "time", "intrusions", "collisions"]
    pd.testing.assert_frame_equal(near[measures], far[measures])


def test_a_fault_is_placed_on_the_map():
    scenario = load_scenario(moved("corridor"), {"world.landmarks.counter.at": np.add(UTM, [4, -3]).tolist()})
    assert "(664217.37, 5901874.125)" in check_scenario(scenario)[0]
