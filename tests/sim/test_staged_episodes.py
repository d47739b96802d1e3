import math

import gymnasium
import numpy as np
import pytest

from passerby.tracks.classes import KINDS
from passerby.tracks.passing import kind_of_pass


def make(task, **staging):
    overrides = {f"staging.{key}": value for key, value in staging.items()}
    return gymnasium.make(f"passerby.sim:{task}-v0", scenario="encounters", overrides=overrides, period=0.2).unwrapped


def paths(env, seed):
    """The person's and the robot's, until the robot, which follows the map's way, is at its first waypoint."""
    observation, info = env.reset(seed=seed)
    world, rows = env.batch.each[0], []
    goal = world.mission[0]["goal"]
    while not info and world.mission[0]["goal"] == goal:
        rows.append(world.crowd.bodies["at"][::-1].copy())
        error = math.atan2(observation["goal"][3], observation["goal"][2])
        observation, *_, info = env.step((max(math.cos(error), 0) ** 3, 2 * error))
    return np.array(rows).T


def kind_of(human, robot):
    walked, driven = human[-1] - human[0], robot[-1] - robot[0]
    if abs(walked) < 1:
        return "other"
    if min(abs(driven.real), abs(driven.imag)) > 1 and min(abs(walked.real), abs(walked.imag)) > 1:
        return "blind_corner"
    return kind_of_pass(human, robot, walked, driven)


@pytest.mark.parametrize("task", ["Corridor", "Avoid"])
@pytest.mark.parametrize("kind", KINDS)
def test_only_the_kinds_that_are_named_happen(task, kind):
    env = make(task, kinds=[kind])
    episodes = [paths(env, seed) for seed in range(12)]
    assert [kind_of(*episode) for episode in episodes] == [kind] * 12
    assert max(abs(human - robot).min() for human, robot in episodes) < 2


def test_by_default_every_kind_happens():
    env = make("Corridor")
    assert {kind_of(*paths(env, seed)) for seed in range(40)} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_the_person_to_approach_has_their_part_in_the_kind(kind):
    env = make("Approach", kinds=[kind])
    for seed in range(5):
        env.reset(seed=seed)
        assert env.batch.prepared.legs["activity"][env.batch.each[0].mission[0]["target_leg"]] == kind


def test_the_walkers_speed_reaction_and_distance_are_those_of_the_staging():
    env = make("Corridor", kinds=["head_on"], human_speed=[0.6, 0.9], reactions=["keep_distance"], approach=5)
    speeds = set()
    for seed in range(10):
        env.reset(seed=seed)
        robot, walker = env.batch.each[0].crowd.bodies
        assert abs(walker["at"] - robot["at"]) == pytest.approx(5, abs=0.3)
        assert walker["robot_margin"] == 0.9
        speeds.add(walker["speed"])
    assert 0.6 <= min(speeds) < max(speeds) <= 0.9
