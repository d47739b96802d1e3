"""Nothing protects people from a policy but their own reactions, and the robot is blamed for what it does."""

import math

import gymnasium
import numpy as np
import pytest

from passerby.scenarios import generate_office, load_scenario
from passerby.sim.people.registry import WALKING_MODELS

NAVIGATE, AVOID, APPROACH = (f"passerby.sim:{task}-v0" for task in ("Navigate", "Avoid", "Approach"))
THERE_AND_BACK = [{"at": [1, 3]}, {"at": [11, 3]}]
IGNORES = {"people.oncoming.robot_reaction": "ignore", "people.oncoming.sway": 0, "walking.keep": "neither"}


def bodies(env):
    return env.unwrapped.batch.each[0].crowd.bodies


def stand(observation):
    return 0, 0


@pytest.mark.parametrize("model", WALKING_MODELS)
def test_people_who_ignore_the_robot_walk_the_same_whatever_it_does(model, blind):
    env, paths = gymnasium.make(NAVIGATE, scenario="frontal", overrides=IGNORES | {"walking.model": model}), []
    for policy in (blind, stand):
        observation, path = env.reset(seed=0)[0], []
        for _ in range(280):
            observation = env.step(policy(observation))[0]
            path.append(bodies(env)[1]["at"])
        paths.append(path)
    assert paths[0] == paths[1]


def test_a_contact_is_a_collision_only_if_the_robot_drives_into_it(blind, episodes):
    env = gymnasium.make(NAVIGATE, scenario="frontal", period=0.2, overrides=IGNORES)
    driving, standing = (episodes(env, policy, 10) for policy in (blind, stand))
    assert driving[["contacts", "collisions", "success", "spl", "timeout"]].mean().tolist() == [1, 1, 0, 0, 0]
    assert standing[["contacts", "collisions", "success", "timeout"]].mean().tolist() == [1, 0, 0, 1]

    changes = {"people.quick.robot_reaction": "ignore", "people.quick.sway": 0, "walking.keep": "neither"}
    from_behind = episodes(gymnasium.make(NAVIGATE, scenario="overtaken", period=0.2, overrides=changes), blind, 10)
    assert from_behind[["contacts", "collisions", "success"]].mean().tolist() == [1, 0, 1]
    strict = gymnasium.make(NAVIGATE, scenario="overtaken", overrides=changes | {"navigate.contact_fails": True})
    assert not episodes(strict, blind, 5)["success"].any()


def test_a_contact_within_a_long_step_is_counted(blind, episodes):
    changes = IGNORES | {"clock.step": 0.25, "people.oncoming.speed": 2.5, "robot.max_speed": 2.5}
    found = episodes(gymnasium.make(NAVIGATE, scenario="frontal", overrides=changes), blind, 30)
    assert found["collisions"].min() == 1
    assert found["min_distance"].max() > 0.505


@pytest.mark.parametrize("scenario", ["crowd", "corridor"])
@pytest.mark.parametrize("reaction", ["ignore", "late", "give_way"])
def test_weaker_brakes_are_no_safer(scenario, reaction, blind, episodes):
    (group,) = load_scenario(scenario).people

    def harm(acceleration):
        changes = {"robot.max_acceleration": acceleration, f"people.{group}.robot_reaction": reaction}
        found = episodes(gymnasium.make(NAVIGATE, scenario=scenario, period=0.2, overrides=changes), blind, 400)
        return found[["collisions", "intrusions"]]

    weak, strong = harm(0.3), harm(3.0)
    assert (weak.mean() > strong.mean() - 2 * np.hypot(weak.sem(), strong.sem())).all()


@pytest.mark.parametrize("acceleration", [0.3, 3.0])
def test_pushing_someone_from_rest_is_a_collision_however_weak_the_motors(acceleration, hall):
    stands = {"a": {"route": ["north"], "stay": 1000}}
    scenario = hall(robot__patrol=THERE_AND_BACK, robot__max_acceleration=acceleration, people=stands)
    env = gymnasium.make(NAVIGATE, scenario=scenario)
    env.reset(options={"start": (5, 3), "goal": (9, 3)})
    robot, person = bodies(env)
    robot["at"] = person["at"] - robot["radius"] - person["radius"] - 0.01
    metrics = env.unwrapped.batch.each[0].metrics[0]
    env.step((0, 0))
    assert (metrics["contacts"], metrics["collisions"]) == (1, 0)
    env.step((1, 0))
    assert (metrics["contacts"], metrics["collisions"]) == (1, 1)


@pytest.mark.parametrize("width", [1.15, 1.25])
def test_a_robot_that_presses_on_pins_nobody_to_a_wall(width, hall, blind, episodes):
    walls = [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]]
    walls += [[[4, y], [4, side], [8, side], [8, y]] for y, side in [(0, 3 - width / 2), (6, 3 + width / 2)]]
    places = {"west": {"at": [1.5, 3]}, "east": {"at": [11, 3]}}
    people = {"walker": {"route": ["east", "west"], "stay": 0.1}}
    scenario = hall(world={"walls": walls, "landmarks": places}, people=people, robot__patrol=THERE_AND_BACK)
    found = episodes(gymnasium.make(AVOID, scenario=scenario, period=0.2), blind, 60)
    assert found["contacts"].sum() > 5
    assert found["longest_wait"].max() < 20


def test_the_robot_senses_a_seated_person_whom_it_cannot_track(hall):
    scenario = hall(
        robot__patrol=THERE_AND_BACK, people={"a": {"home": "desk"}}, world__landmarks__desk={"at": [6, 3], "radius": 0}
    )
    observation = gymnasium.make(NAVIGATE, scenario=scenario).reset(options={"start": (5, 3), "goal": (5, 5)})[0]
    bearings = np.radians(np.arange(-176, 177, 8)) + observation["robot"][2]
    nearest = observation["proximity"].argmin()
    assert (observation["tracks"] == -1).all()
    assert (observation["proximity"][nearest], bearings[nearest]) == pytest.approx((0.8, 0), abs=0.075)
    assert observation["proximity"].max() == 2


def test_the_pose_drifts_and_the_offsets_to_people_do_not(hall):
    changes = {"tracker__drift": 0.3, "tracker__heading_drift": 0.1, "sensor__field_of_view": 6.28}
    stands = {"a": {"route": ["north"], "stay": 1000}}
    env, pose_errors = gymnasium.make(AVOID, scenario=hall(robot__patrol=THERE_AND_BACK, people=stands, **changes)), []
    for seed in range(30):
        observation = env.reset(seed=seed)[0]
        (robot, person), base = bodies(env), env.unwrapped.batch.each[0].crowd.base[0]
        pose_errors.append(
            [
                abs(complex(*observation["robot"][:2]) - robot["at"]),
                np.angle(np.exp(1j * observation["robot"][2]) / base["forward"]),
            ]
        )
        offset = complex(*observation["people"][0, :2])
        assert offset == pytest.approx((person["at"] - robot["at"]) / base["forward"], abs=1e-4)
    assert np.sqrt(np.mean(np.square(pose_errors), axis=0)) == pytest.approx([0.3 * 2**0.5, 0.1], rel=0.3)


@pytest.mark.parametrize("model", WALKING_MODELS)
def test_nobody_freezes_beside_a_standing_robot(model, episodes):
    scenario = load_scenario(generate_office(3), {"walking.model": model})
    env, rng = gymnasium.make(NAVIGATE, scenario=scenario, period=0.2), np.random.default_rng(0)
    waits = []
    for seed in range(60):
        observation, info, drives = *env.reset(seed=seed), rng.integers(5, 80)
        while not info:
            error = math.atan2(observation["goal"][3], observation["goal"][2]) + 0.5 * (drives < 8)
            observation, *_, info = env.step(((drives := drives - 1) > 0, 2 * error * (drives > 0)))
        at = bodies(env)[0]["at"] - env.unwrapped.batch.prepared.site.origin
        cell = env.unwrapped.batch.prepared.site.cells[int(at.imag * 10), int(at.real * 10)]
        if not cell["near_door"]:  # in a door there is no way round
            waits.append(info["metrics"]["longest_wait"])
    assert len(waits) > 15
    assert max(waits) < 15


def approach_hall(hall, **changes):
    walker = {"route": ["east", "west"], "sway": 0, "stay": 0.1}
    patrol = [{"at": [5, 3.3]}, {"at": [5, 3.4]}]
    return gymnasium.make(APPROACH, scenario=hall(people={"a": walker | changes}, robot__patrol=patrol), period=0.04)


def face(observation):
    return 0, 3 * math.atan2(observation["goal"][1], observation["goal"][0])


def test_a_walker_stops_for_a_robot_that_waits_ahead_and_both_stand_for_a_second(hall):
    env, successes = approach_hall(hall), 0
    for seed in range(10):
        (observation, info), history = env.reset(seed=seed), []
        while not info:
            observation, *_, info = env.step(face(observation))
            robot, person = bodies(env)
            history.append([abs(person["at"] - robot["at"]), abs(person["velocity"]), abs(robot["velocity"])])
        if info["is_success"]:
            distance, walking, driving = np.array(history[-25:]).T
            assert ((distance >= 0.8) & (distance <= 1.5) & (walking < 0.2) & (driving < 0.05)).all()
            successes += 1
    assert successes >= 4


def test_a_walker_does_not_stop_for_a_robot_that_keeps_moving(hall):
    env = approach_hall(hall)
    for seed in range(10):
        observation, info = env.reset(seed=seed)
        while not info:
            observation, *_, info = env.step((0.15, face(observation)[1]))
            assert bodies(env)[1]["paused_until"] == 0
        assert not info["is_success"]
