import copy
import math
import multiprocessing
import pickle
import tracemalloc

import gymnasium
import numpy as np
import pandas as pd
import pytest
import shapely
from gymnasium.utils.env_checker import check_env, data_equivalence

from passerby.scenarios import BUILT_IN
from passerby.sim import DiscreteActions, Rewards
from passerby.sim.envs import TASKS
from passerby.sim.envs.counterfactual import Counterfactual
from passerby.tracks import InputError

IDS = [f"passerby.sim:{task.env_id}" for task in TASKS.values()]
APPROACH, AVOID, CORRIDOR, NAVIGATE = IDS
THERE_AND_BACK = [{"at": [1, 3]}, {"at": [11, 3]}]


def along_the_way(observation):
    error = math.atan2(observation["goal"][3], observation["goal"][2])
    return max(math.cos(error), 0) ** 3, 2 * error


def straight_at_the_goal(observation):
    return along_the_way({"goal": np.tile(observation["goal"][:2], 2)})


def play(env, seed, policy=along_the_way):
    observation, total = env.reset(seed=seed)[0], 0.0
    while True:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        total += reward
        assert observation in env.observation_space
        if terminated or truncated:
            return info["metrics"], total


@pytest.mark.parametrize("scenario", [None, "benchmark-10"])
@pytest.mark.parametrize("env_id", IDS)
def test_every_environment_passes_the_checker(env_id, scenario):
    check_env(gymnasium.make(env_id, scenario=scenario, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize(
    ("env_id", "scenario"),
    [(env_id, name) for env_id in IDS for name in ("office", "corridor", "encounters", "benchmark-100", "frontal")]
    + [
        (NAVIGATE, name)
        for name in BUILT_IN
        if name not in ("office", "corridor", "encounters", "benchmark-100", "frontal")
    ],
)
def test_every_task_and_every_scenario_runs_and_repeats_under_a_seed(env_id, scenario):
    env, other = (gymnasium.make(env_id, scenario=scenario, period=0.2) for _ in range(2))
    play(other, 9, lambda observation: (0.3, 1))  # what came before leaves no trace
    assert play(env, 4) == play(other, 4) != play(env, 5)


@pytest.mark.parametrize(
    ("env_id", "scenario"), [(APPROACH, None), (AVOID, "benchmark-10"), (CORRIDOR, None), (NAVIGATE, "group")]
)
def test_the_vector_environment_equals_single_ones_step_for_step(env_id, scenario):
    options = {"scenario": scenario, "period": 0.2, "max_episode_steps": 60}
    native = gymnasium.make_vec(env_id, 5, workers=2, **options)
    singles = gymnasium.make_vec(env_id, 5, "sync", **options)
    assert type(native) is not type(singles)
    assert data_equivalence(native.reset(seed=3), singles.reset(seed=3), exact=True)
    rng, ends = np.random.default_rng(0), 0
    for step in range(200):
        actions = rng.uniform([0, -0.4], [1, 0.4], (5, 2)).astype(np.float32)
        found = native.step(actions)
        assert data_equivalence(found, singles.step(actions), exact=True)
        ends += np.sum(found[2] | found[3])
        if step == 100:
            some = [env.reset(options={"reset_mask": np.arange(5) == 2}) for env in (native, singles)]
            assert data_equivalence(*some, exact=True)
    assert ends >= 10
    native.close()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_vector_environment_goes_on_after_a_fork_and_in_a_copy():
    envs, actions, context = (
        gymnasium.make_vec(CORRIDOR, 4, workers=2),
        np.ones((4, 2)),
        multiprocessing.get_context("fork"),
    )
    envs.reset(seed=0)
    for _ in range(20):  # so that all its threads have started
        envs.step(actions)
    twin, (ours, theirs) = copy.deepcopy(envs), context.Pipe()
    child = context.Process(target=lambda: theirs.send((envs.step(actions), envs.close())[0]), daemon=True)
    child.start()
    assert ours.poll(60)
    assert data_equivalence(ours.recv(), step := envs.step(actions), exact=True)
    assert data_equivalence(twin.step(actions), step, exact=True)
    child.join()


@pytest.mark.parametrize("seed", [7, np.int64(7), [7, 8], np.array([7, 8]), np.array([7, 8], np.uint32), range(7, 9)])
def test_the_vector_environment_takes_any_kind_of_seeds(seed):
    envs = gymnasium.make_vec(CORRIDOR, 2)
    assert data_equivalence(envs.reset(seed=seed), gymnasium.make_vec(CORRIDOR, 2, "sync").reset(seed=7), exact=True)
    assert envs.np_random_seed == 7
    assert envs.np_random.random() == np.random.default_rng(7).random()


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make(CORRIDOR, max_episode_steps=5),
        lambda: gymnasium.wrappers.TimeLimit(gymnasium.make(CORRIDOR, max_episode_steps=9), 5),
        lambda: gymnasium.make_vec(CORRIDOR, 2, max_episode_steps=5),
    ],
)
def test_an_episode_that_is_cut_short_has_its_metrics(make):
    env = make()
    for seed in range(2):
        env.reset(seed=seed)
        *before, (*_, truncated, info) = (env.step(np.ones(env.action_space.shape)) for _ in range(5))
        assert not any(step[-1] for step in before)
        assert np.all(truncated)
        assert not np.any(info["is_success"])
        assert info["metrics"]["time"] == pytest.approx(0.2)


def test_a_copy_of_a_recording_takes_only_what_has_been_recorded():
    env = gymnasium.make(AVOID, scenario="benchmark-100", record=True, period=0.1)
    env.reset(seed=0)
    for _ in range(21):
        env.step((1, 0))
    tracemalloc.start()
    twin, peak = copy.deepcopy(env), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    for _ in range(100):
        env.step((1, 0.1)), twin.step((1, 0.1))
    ours, theirs = env.unwrapped.dataset(), twin.unwrapped.dataset()
    assert np.ptp(ours.truth["t"]) == pytest.approx(13.1, abs=0.07)
    assert all(ours.table(name).equals(theirs.table(name)) for name in ours.tables)


def test_in_one_frozen_state_an_unseen_person_changes_no_observation(hall):
    """Twin worlds, in one of which somebody is put behind a wall, and then in front of the robot."""
    scenario = hall(
        world__walls=[[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]], [[7, 5], [12, 5]]],
        robot__patrol=[{"at": [3, 3]}, {"at": [9, 3]}],
        people__late={"route": ["east"], "entrance": "west", "arrive": ["16:00", "16:01"], "laps": 1, "chance": 0},
        sensor__lidar={},
        tracker={},
    )

    def observations(at):
        env = gymnasium.make(AVOID, scenario=scenario)
        seed = next(seed for seed in range(20) if env.reset(seed=seed)[0]["robot"][0] < 4)
        env.reset(seed=seed)
        if at:
            extra = env.unwrapped.batch.each[0].crowd.bodies[2]
            extra["present"], extra["at"] = True, at
        return [env.step((0, 0))[0] for _ in range(25)]

    assert data_equivalence(observations(None), observations(11 + 5.5j), exact=True)
    assert not data_equivalence(observations(None), observations(5 + 3j), exact=True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_and_alone(clone):
    env = gymnasium.make(CORRIDOR, period=0.2)
    env.reset(seed=0)
    env.step((1, 0))
    twin = clone(env)
    theirs = [twin.step((1, 0.1)) for _ in range(30)]
    assert data_equivalence([env.step((1, 0.1)) for _ in range(30)], theirs, exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_what_the_robot_does_changes_neither_this_episodes_start_nor_the_next():
    starts = []
    for policy in (along_the_way, lambda observation: (0, 1)):
        env = gymnasium.make(CORRIDOR, period=0.2)
        play(env, 2, policy)
        starts.append(env.reset())
    assert data_equivalence(*starts, exact=True)


def test_the_metrics_are_those_of_the_recorded_truth():
    env = gymnasium.make(CORRIDOR, record=True)
    for seed in range(4):
        metrics = play(env, seed)[0]
        data = env.unwrapped.dataset()
        t = data.robot["t"].max() - 0.04 * np.arange(round(metrics["time"] / 0.04))
        robot, person = (np.interp(t, rows["t"], rows["x"] + 1j * rows["y"]) for rows in (data.robot, data.truth))
        walking = sum(
            (t >= start - 1e-6) & (t < end + 1e-6) for start, end in data.table("walks")[["start", "end"]].to_numpy()
        )
        assert metrics["intrusions"] == pytest.approx(
            0.04 * np.sum((abs(robot - person) < 1.2) & (walking > 0)), abs=0.09
        )
        assert metrics["min_distance"] == pytest.approx(abs(robot - person).min())
        assert metrics["path_length"] == pytest.approx(abs(np.diff(robot)).sum(), abs=0.03)
        assert metrics["success"] == 1
        assert 0.9 < metrics["spl"] <= 1
        assert set(data.labels["track"]) == set(data.tracks["track"])


def test_nobody_starts_in_a_wall_or_in_someone_else():
    env = gymnasium.make(AVOID, scenario="benchmark-100").unwrapped
    walls = shapely.MultiLineString(env.scenario.world.walls)
    for seed in range(15):
        env.reset(seed=seed)
        bodies = env.batch.each[0].crowd.bodies
        at = bodies["at"][bodies["present"]]
        assert len(at) > 95
        assert (abs(at[:, None] - at) + np.eye(len(at))).min() >= 0.4
        assert shapely.distance(walls, shapely.points(at.real, at.imag)).min() >= 0.2


def test_a_tracked_walker_is_reported_in_the_robots_frame(hall):
    env = gymnasium.make(AVOID, scenario=hall(robot__patrol=THERE_AND_BACK, people__walker__sway=0))
    env.reset(seed=1)
    errors = []
    for _ in range(300):
        observation = env.step((0, 0.02))[0]
        (robot, person), forward = env.unwrapped.batch.each[0].crowd.bodies, np.exp(1j * observation["robot"][2])
        if observation["tracks"][0] >= 0:
            x, y, vx, vy, present, target = observation["people"][0]
            assert (present, target) == (1, 0)
            errors.append(
                [robot["at"] + (x + 1j * y) * forward - person["at"], (vx + 1j * vy) * forward - person["velocity"]]
            )
        assert not observation["people"][1:].any()
    assert len(errors) > 200
    assert (np.median(np.abs(errors), axis=0) < [0.05, 0.15]).all()


def test_an_approach_succeeds_only_when_stopped_facing_the_person_at_a_social_distance():
    def chase(observation):
        error = math.atan2(observation["goal"][1], observation["goal"][0])
        return float(math.hypot(*observation["goal"][:2]) > 1.6), 2 * error

    env, successes = gymnasium.make(APPROACH, period=0.2), 0
    for seed in range(40):
        metrics, world = play(env, seed, chase)[0], env.unwrapped.batch.each[0]
        offset = world.crowd.bodies[world.mission[0]["target"]]["at"] - world.crowd.bodies[0]["at"]
        if metrics["success"]:
            assert 0.8 <= abs(offset) <= 1.5
            assert world.crowd.bodies[0]["pace"] < 0.05
            assert abs(np.angle(offset / world.crowd.base[0]["forward"])) <= math.radians(30)
        successes += metrics["success"]
    assert 5 < successes < 35
    assert sum(play(env, seed, lambda observation: (0, 0))[0]["success"] for seed in range(40)) <= 2


def test_an_anomalous_target_is_one():
    env = gymnasium.make(APPROACH, target="anomalous").unwrapped
    for seed in range(5):
        env.reset(seed=seed)
        assert env.batch.each[0].mission[0]["target"] > 20  # the staff come first


def test_driving_into_a_wall_or_a_person_is_counted_and_a_timeout_fails(hall):
    nobody = gymnasium.make(AVOID, scenario=hall(robot__patrol=THERE_AND_BACK, people={}), period=0.2)
    metrics = play(nobody, 0, lambda observation: (1, 0))[0]
    assert (metrics["success"], metrics["bumps"], metrics["collisions"], metrics["stalls"]) == (0, 1, 0, 1)
    assert metrics["time"] > 3 * 18 / 0.55

    stands = {"walker": {"route": ["middle"], "stay": 1000}}
    scenario = hall(robot__patrol=THERE_AND_BACK, people=stands, world__landmarks__middle={"at": [6, 3], "radius": 0})
    metrics = play(gymnasium.make(AVOID, scenario=scenario), 0, straight_at_the_goal)[0]
    assert metrics["collisions"] == metrics["seen_collisions"] >= 1
    assert metrics["min_distance"] >= 0.505
    assert metrics["time_to_collision"] < 0.1


def test_the_way_keeps_off_a_landmark_where_someone_may_sit(hall):
    sits = {"walker": {"home": "middle"}}
    scenario = hall(robot__patrol=THERE_AND_BACK, people=sits, world__landmarks__middle={"at": [6, 3], "radius": 0})
    metrics = play(gymnasium.make(AVOID, scenario=scenario), 0)[0]
    assert (metrics["success"], metrics["collisions"]) == (1, 0)
    assert metrics["min_distance"] < 1.2


def test_the_reward_is_the_sum_of_its_terms():
    weights = Rewards(success=7, progress=0, time=-1, intrusion=-2, collision=-3, bump=-4)
    metrics, total = play(gymnasium.make(CORRIDOR, rewards=weights), 1)
    terms = [metrics[name] for name in ("success", "spl", "time", "intrusions", "collisions", "bumps")]
    assert metrics["intrusions"] > 0
    assert total == pytest.approx(np.dot(weights, terms))
    metrics, total = play(gymnasium.make(CORRIDOR, rewards=dict.fromkeys(Rewards._fields, 0) | {"progress": 1}), 1)
    assert total == pytest.approx(metrics["path_length"], rel=0.05)


def test_a_robot_in_the_way_delays_people_and_foresight_leaves_the_world_alone():
    env = gymnasium.make(CORRIDOR, period=0.2).unwrapped
    foresight, peek, delays = Counterfactual(env.batch), Counterfactual(env.batch), []
    for seed in range(12):
        observation, info = env.reset(seed=seed)
        foresight.take_over()
        before = copy.deepcopy(env.batch.each[0].crowd.bodies)
        paths, walking = peek.paths(5, 0.4)
        assert paths[0, 0] == before[1]["at"]
        assert walking[0, 0] == before[1]["walking"]
        assert (before == env.batch.each[0].crowd.bodies).all()
        while not info:
            observation, *_, info = env.step(along_the_way(observation))
        delays.append(foresight.delay())
    assert pd.Series(delays).mean() > 0.3


def test_discrete_actions():
    env = DiscreteActions(gymnasium.make(CORRIDOR, period=1))
    env.reset(seed=0)
    assert env.step(1)[0]["robot"][3:5] == pytest.approx([0, 1.5])
    with pytest.raises(InputError, match="from 0 to 8"):
        env.step(-1)


@pytest.mark.parametrize("action", [(math.nan, 0), (1, math.inf), 1.0, (1, 0, 0), None, "go", [[1, 0]]])
def test_what_is_no_action_is_refused(action):
    env = gymnasium.make(CORRIDOR, disable_env_checker=True)
    env.reset(seed=0)
    with pytest.raises(InputError, match="two finite numbers"):
        env.step(action)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rewards": {"intrusions": 1}}, "did you mean 'intrusion'"),
        ({"rewards": {"time": math.nan}}, "finite"),
        ({"target": "anomalous"}, "nobody anomalous"),
        ({"period": 0}, "period"),
        ({"overrides": {"people": {}}}, "nobody ever walks"),
        ({"overrides": {"robot.patrol": [{"at": [8.3, 3]}]}}, "two waypoints"),
        ({"overrides": {"robot.patrol": [{"at": [1.5, 0.5]}, {"at": [2.5, 4.5]}]}}, "no start"),
    ],
)
def test_an_impossible_environment_says_why(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(CORRIDOR, **options).reset(seed=0)
