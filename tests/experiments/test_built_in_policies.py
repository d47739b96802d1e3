"""The built-in policies, and the perception and the planner that they share."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pandas as pd
import pytest

from passerby.experiments.policies import POLICIES, Briefing, evaluate_policies
from passerby.experiments.policies.navigator import situation_of
from passerby.experiments.policies.places import scenarios_for, set_up
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.tracking import RobotState, TrackedPeople
from passerby.experiments.policies.trials import Trials
from passerby.scenarios import Scenario, load_scenario, scenario_from_map
from passerby.tracks import World

NAVIGATE = "passerby.sim:Navigate-v0"
LOCAL_PLANNERS = ["orca", "social-force", "dwa", "reactive"]
ROBOTS = {"forwards": {}, "reversing": {"robot.max_reverse_speed": 0.3}, "holonomic": {"robot.kinematics": "holonomic"}}


def room(sitter=None, walls=()):
    """The robot crosses a room from (1, 3) to (9, 3). Someone may sit in it, unseen by the tracker."""
    world = {"walls": [[[0, 0], [10, 0], [10, 6], [0, 6], [0, 0]], *walls]}
    scenario = {"world": world, "navigate": {"start": [1, 3], "goal": [9, 3], "time_limit": 90}}
    if sitter:
        world["landmarks"] = {"seat": {"at": sitter, "radius": 0}}
        scenario |= {"people": {"sitter": {"route": ["seat"]}}, "tracker": {"misses": 1}}
    return Scenario.model_validate(scenario)


def play(env, policy, seed):
    """The policy at the end of an episode, and the episode's metrics."""
    (observation, info), policy = env.reset(seed=seed), policy(Briefing.of(env))
    while not info:
        observation, *_, info = env.step(policy(observation))
    return policy, info["metrics"]


def means(env, policy, episodes):
    return pd.DataFrame([play(env, policy, seed)[1] for seed in range(episodes)]).mean()


def observation_of(robot, goal=1 + 0j, people=(), tracks=()):
    return {
        "robot": np.array(robot, np.float32),
        "goal": np.array([goal.real, goal.imag, 1, 0], np.float32),
        "people": np.array(people, np.float32).reshape(-1, 6),
        "tracks": np.array(tracks, np.int64),
        "proximity": np.full(45, 2, np.float32),
    }


def test_orca_and_reactive_on_the_published_benchmark():
    env = gymnasium.make(NAVIGATE, scenario="circle-crossing")
    assert means(env, POLICIES["orca"], 400)["success"] == pytest.approx(0.43, abs=0.07)
    reactive = means(env, POLICIES["reactive"], 200)
    assert reactive["success"] >= 0.98
    assert reactive["time"] < 10.1


def test_settings_follow_the_robot_and_the_goal_and_not_a_name():
    briefing = Briefing.of(gymnasium.make(NAVIGATE, scenario="circle-crossing"))
    sluggish = briefing.robot.model_copy(update={"max_acceleration": 1.0})
    assert situation_of(briefing) == situation_of(replace(briefing, task="a new task")) == "ideal"
    assert situation_of(replace(briefing, robot=sluggish)) == "place"
    assert situation_of(replace(briefing, task="approach")) == "person"


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("name", LOCAL_PLANNERS)
def test_it_drives_round_someone_whom_only_the_scan_shows(name, robot):
    env = gymnasium.make(NAVIGATE, scenario=load_scenario(room(sitter=[5, 3]), ROBOTS[robot]), period=0.2)
    assert play(env, POLICIES["blind"], 0)[1]["collisions"] > 0
    assert means(env, POLICIES[name], 3)[["success", "contacts"]].tolist() == [1, 0]


@pytest.mark.parametrize("name", LOCAL_PLANNERS)
def test_it_gets_through_when_someone_stands_in_the_nearest_door(name):
    partition = [[[5, 0], [5, 2.5]], [[5, 3.5], [5, 4.7]], [[5, 5.7], [5, 6]]]
    env = gymnasium.make(NAVIGATE, scenario=room([5, 3], partition), period=0.2)
    assert means(env, POLICIES[name], 3)["success"] == 1


def test_reactive_plans_round_a_group_that_stands():
    seats = {f"seat_{n}": {"at": [5, y], "radius": 0} for n, y in enumerate([2.2, 3.0, 3.8])}
    scenario = load_scenario(room(), {"world.landmarks": seats, "people": {name: {"route": [name]} for name in seats}})
    env = gymnasium.make(NAVIGATE, scenario=scenario, period=0.2)
    polite, direct = (means(env, POLICIES[name], 3) for name in ("reactive", "non-stopping"))
    assert polite["success"] == 1
    assert polite["min_distance"] > 1.1 > direct["min_distance"]


def test_the_scan_gives_the_velocity_of_someone_who_comes_from_behind():
    env, errors = gymnasium.make(NAVIGATE, scenario="overtaken", overrides={"tracker.misses": 1}, period=0.2), []
    bodies = env.unwrapped.batch.each[0].crowd.bodies

    class Watched(POLICIES["reactive"]):
        def decide(self, state):
            known = self.people.records.slots
            fresh = known[known["present"] & known["timed"] & (known["seen"] == state.now)]
            errors.extend(np.abs(fresh["velocity"] - bodies["velocity"][1]))
            return super().decide(state)

    means(env, Watched, 5)
    assert len(errors) > 20
    assert np.median(errors) < 0.25


def test_a_robot_that_is_overdue_stops_waiting_for_room():
    class Haunted(POLICIES["reactive"]):
        """It expects a crowd to walk on the spot at its goal, for ever."""

        def forecast(self, slots, state, moments):
            paths = np.full((5, moments), 9 + 3.9j - self.briefing.corner)
            return Forecast(paths, np.ones((5, moments), bool), np.full(5, 9.0), np.zeros(5))

    env = gymnasium.make(NAVIGATE, scenario=room(), period=0.2)
    (plain, _), (haunted, metrics) = (play(env, policy, 0) for policy in (POLICIES["reactive"], Haunted))
    assert (plain.overdue, haunted.overdue, metrics["success"]) == (False, True, 1)


def test_blind_gets_free_of_a_post_that_holds_it():
    policy, actions = POLICIES["blind"](Briefing.of(gymnasium.make(NAVIGATE, scenario=room(), period=0.2))), []
    for step in range(60):
        actions.append(policy(observation_of([1, 3, 0, 0, 0, 0.2 * step], 5 + 0j)))
    turns = np.array(actions)[:, 1]
    assert not turns[:14].any()
    assert turns.min() < -0.5 < 0.5 < turns.max()


def test_blind_turns_away_from_a_person_to_whom_it_is_too_near():
    briefing = Briefing.of(gymnasium.make("passerby.sim:Approach-v0", scenario="corridor", period=0.2))
    near, right = (POLICIES["blind"](briefing)(observation_of([1, 3, 0, 0, 0, 0], x + 0j)) for x in (0.7, 1.0))
    assert (abs(near[1]) > 0.5, right) == (True, (0, 0))


def test_non_stopping_brakes_for_someone_who_cuts_into_a_door_in_front_of_it(real_data):
    scenario = scenario_from_map(real_data / "maps/aachen_umic/UMIC_first_floor.yaml")
    results = evaluate_policies("avoid", ["non-stopping"], scenario=scenario, episodes=2, days=0, seed=21)
    assert results.episodes["collisions"].sum() == 0


def test_reactive_drives_clear_of_someone_who_is_wedged_against_its_side(real_data):
    scenario = scenario_from_map(real_data / "maps/g4s_y2/g4s_y2.yaml")
    results = evaluate_policies("avoid", ["reactive"], scenario=scenario, episodes=14, days=0, seed=23)
    assert results.episodes["longest_wait"].max() < 30
    assert results.episodes["collisions"].sum() == 0


def test_the_oracle_does_not_wait_in_a_door_for_someone_whom_it_blocks():
    trials = Trials(
        set_up("avoid", "plan", scenarios_for("avoid", None, None, 200, 21, 0)["floor plan 436"], 21, days=0)
    )
    assert trials.run("oracle", POLICIES["oracle"], 21_000_196)["longest_wait"] < 30


def test_the_scan_corrects_the_drift_of_the_pose():
    env = gymnasium.make(NAVIGATE, scenario="narrow-hallway", overrides={"tracker.drift": 0.08}, period=0.2)
    bodies, errors = env.unwrapped.batch.each[0].crowd.bodies, []

    class Watched(POLICIES["reactive"]):
        def decide(self, state):
            error = state.at - bodies["at"][0]
            errors.append([error.imag, (error - self.scan.correction[0]).imag])  # across the hallway
            return super().decide(state)

    means(env, Watched, 5)
    corrected, believed = np.abs(errors).mean(axis=0)
    assert corrected < 0.3 * believed


@pytest.mark.parametrize("acceleration", [0.3, 0.8, 3.0])
def test_reactive_is_safer_than_blind_whatever_the_brakes(acceleration):
    overrides = {"robot.max_acceleration": acceleration}
    env = gymnasium.make(NAVIGATE, scenario="perpendicular-traffic", overrides=overrides, period=0.2)
    blind, reactive = (means(env, POLICIES[name], 15) for name in ("blind", "reactive"))
    assert reactive["collisions"] <= blind["collisions"]
    assert reactive["intrusions"] < blind["intrusions"]


def test_a_forecast_of_ones_own_steers_the_planner():
    class Haunted(POLICIES["reactive"]):
        def forecast(self, slots, state, moments):
            paths = np.full((1, moments), 5 + 3j - self.briefing.corner)
            return Forecast(paths, np.ones((1, moments), bool), np.ones(1), np.zeros(1))

    env = gymnasium.make(NAVIGATE, scenario=room(), period=0.2)
    straight, haunted = (play(env, policy, 0)[1] for policy in (POLICIES["reactive"], Haunted))
    assert haunted["success"]
    assert haunted["path_length"] > straight["path_length"] + 0.15


@pytest.mark.parametrize("task", ["approach", "avoid", "corridor", "navigate"])
def test_no_policy_but_blind_drives_into_anyone_and_knowing_more_helps(task):
    scenario = None if task == "corridor" else "office"
    episodes = evaluate_policies(
        task, list(POLICIES), episodes=30, seed=11, scenario=scenario, days=2, workers=1
    ).episodes
    table = episodes.groupby("policy")[["success", "intrusions", "collisions"]].mean().drop("blind")
    assert table["collisions"].sum() == 0
    if task == "approach":
        assert table["success"]["oracle"] > table["success"]["non-stopping"] > 0.2
    else:
        assert table["success"].min() > 0.9
        assert table["intrusions"]["oracle"] < 0.7 * table["intrusions"]["non-stopping"]


@pytest.mark.parametrize("name", [*LOCAL_PLANNERS, "learned", "qtc"])
@pytest.mark.parametrize("goal", [4 + 3j, -5.5 - 5.5j, 7 + 0j])
def test_it_reaches_any_goal_on_an_open_floor(name, goal):
    briefing = Briefing.of(gymnasium.make("passerby.sim:Corridor-v0", period=0.2))
    policy = POLICIES[name](replace(briefing, world=World(), bounds=(-8, -8, 8, 8), corner=0j))
    at, heading, speed, turn, robot = 0j, 0.0, 0.0, 0.0, briefing.robot
    for step in range(150):
        if abs(offset := (goal - at) * np.exp(-1j * heading)) < 0.4:
            break
        action = policy(observation_of([at.real, at.imag, heading, speed, turn, 0.2 * step], offset))
        speed, turn = action[0] * robot.max_speed, action[1] * robot.max_turn_rate
        heading += 0.2 * turn
        at += 0.2 * speed * np.exp(1j * heading)
    assert abs(goal - at) < 0.4


def test_a_person_is_followed_across_a_broken_track():
    people = TrackedPeople(track_timeout=2, inertia=0)
    for now, track, x in [(0, 4, 3.0), (0.2, 4, 2.8), (0.8, 5, 2.2), (1.0, 6, 6.0), (3.2, -1, 0)]:
        observation = observation_of([1, 1, math.pi / 2, 0, 0, now], people=[x, 0, -1, 0, 1, 0], tracks=[track])
        people.update(observation, RobotState.of(observation))
        if now == 1:
            assert [(one.track, len(one.history)) for one in people.known] == [(5, 3), (6, 1)]
            assert people.known[0].expected(now) == pytest.approx(1 + 3j, abs=1e-5)
    assert not people.known


@pytest.mark.parametrize("task", ["approach", "corridor"])
def test_learned_differs_from_reactive_only_by_what_it_has_learned(task):
    def paths(days):
        options = {"scenario": None if task == "corridor" else "office", "episodes": 6, "days": days, "workers": 1}
        episodes = evaluate_policies(task, ["reactive", "learned"], **options).episodes
        return episodes.pivot_table("path_length", "seed", "policy")

    unlearned, experienced = paths(0), paths(1)
    assert unlearned["learned"].equals(unlearned["reactive"])
    assert not experienced["learned"].equals(experienced["reactive"])


def test_non_stopping_does_not_pen_in_the_person_that_it_has_reached(real_data):
    scenario = scenario_from_map(real_data / "maps/kth_floor6/kth_y2_floorsix_full.yaml")
    results = evaluate_policies("approach", ["non-stopping"], scenario=scenario, episodes=2, days=0, seed=7)
    assert results.episodes["longest_wait"].max() < 30


@pytest.mark.parametrize("name", ["reactive", "dwa"])
def test_an_intention_shows_where_the_robot_then_drives_and_changes_nothing(name):
    env, driven = gymnasium.make(NAVIGATE, scenario="frontal", period=0.2), []
    for asks in (False, True):
        policy, observation, path, intentions = POLICIES[name](Briefing.of(env)), env.reset(seed=0)[0], [], []
        for _ in range(60):
            path.append(observation["robot"][:2].copy())
            observation = env.step(policy(observation))[0]
            intentions += [policy.intention()] if asks else []
        driven.append(np.array(path))
    np.testing.assert_array_equal(*driven)
    misses = [np.linalg.norm(one.path - driven[1][n + 4], axis=1).min() for n, one in enumerate(intentions[:-4])]
    assert np.median(misses) < 0.15
    assert any(one.probabilities.sum() == pytest.approx(1) and one.forecasts.shape[2] == 2 for one in intentions)
