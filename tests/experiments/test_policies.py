import copy
import gc
import json
import math
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType

import gymnasium
import numpy as np
import pandas as pd
import pytest
import shapely
from gymnasium.utils.env_checker import check_env

from passerby.cli import main
from passerby.core.cells import locate
from passerby.dynamics import TrafficModel
from passerby.experiments.policies import (
    POLICIES,
    Briefing,
    Memory,
    PolicyError,
    Predictions,
    QualitativeStates,
    evaluate_policies,
    long_loop,
)
from passerby.experiments.policies.intervals import MEASURES, summarised
from passerby.experiments.policies.memory import patrol
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.traffic_cost import ExpectedTraffic
from passerby.qsr import CALCULI
from passerby.scenarios import load_scenario
from passerby.scenarios.schema import Group, Routine
from passerby.sim import simulate
from passerby.sim.state import Body, Leg
from passerby.tracks import Dataset, InputError, World

EXAMPLES = Path(__file__).parents[2] / "examples"
FAULTY = """class Policy:
    made = 0
    def __init__(self, briefing):
        Policy.made += 1
        self.steps = 0
    def __call__(self, observation):
        self.steps += 1
        if Policy.made == 3 and self.steps == 8:
            return {}
        return 1, 0
"""


@pytest.fixture(scope="module")
def memory():
    return Memory.after(load_scenario("corridor"), days=5)


@pytest.fixture(scope="module", params=["approach", "avoid", "corridor"])
def results(request):
    scenario = None if request.param == "corridor" else "office"
    options = {"episodes": 40, "seed": 11, "scenario": scenario, "days": 1, "workers": 1}
    return evaluate_policies(request.param, ["reactive", "learned"], **options)


def passerby(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["passerby", *map(str, words)])
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


def test_differences_are_paired(results):
    wide = results.episodes.pivot(index=["place", "seed"], columns="policy", values="time")
    gaps = wide["learned"] - wide["reactive"]
    assert results.sampling_unit == ("places" if results.task == "corridor" else "episodes")
    gaps, quantile = (gaps.groupby("place").mean(), 2.365) if results.task == "corridor" else (gaps, 2.023)
    row = results.differences("reactive").set_index(["policy", "metric"]).loc["learned", "time"]
    assert row["mean"] == pytest.approx(gaps.mean())
    assert row["high"] - row["mean"] == pytest.approx(quantile * gaps.sem(), rel=1e-3)


def test_a_replay_is_the_episode_that_was_scored(results):
    worst = results.worst("learned")
    (replay,) = results.replays(worst)
    assert replay.dataset.manifest["episode"]["intrusions"] == pytest.approx(worst["intrusions"].item(), abs=0.006)
    assert np.ptp(replay.dataset.robot["t"]) == pytest.approx(worst["time"].item() + 1, abs=0.05)


def test_the_results_do_not_depend_on_the_workers():
    def wobbly(observation):
        return 1, 2 * math.atan2(observation["goal"][3], observation["goal"][2]) + np.random.normal()  # noqa: NPY002

    one, two = (evaluate_policies("corridor", [wobbly, "reactive"], episodes=30, workers=n).episodes for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)


def test_success_has_an_interval_even_when_every_episode_succeeds():
    table = pd.DataFrame(dict.fromkeys(MEASURES, 1.0) | {"policy": ["a"] * 50, "place": "here"})
    assert summarised(table, ["policy"]).iloc[0].tolist() == ["a", "success", 1, pytest.approx(0.951, abs=1e-3), 1]


@pytest.mark.parametrize(("places", "episodes"), [(4, 100), (20, 200), (20, 110)])
def test_intervals_cover_the_mean_over_places(places, episodes):
    """Each of 600 policies is one experiment. Places differ as much as the episodes within one do."""
    rng, runs, place = np.random.default_rng(0), 600, np.arange(episodes) % places
    effect, rate = rng.normal(10, 1, (runs, places)), rng.beta(4, 1, (runs, places))
    table = pd.DataFrame(
        dict.fromkeys(MEASURES, 0.0)
        | {"policy": np.repeat(range(runs), episodes), "place": np.tile(place, runs)}
        | {"time": rng.normal(effect[:, place]).ravel(), "success": rng.binomial(1, rate[:, place]).ravel()}
    )

    def coverage(table, metric, truth, **options):
        rows = summarised(table, ["policy"], **options).query(f"metric == '{metric}'")
        return ((rows["low"] <= truth) & (truth <= rows["high"])).mean()

    assert coverage(table, "time", 10) == pytest.approx(0.95, abs=0.025)
    assert coverage(table.assign(time=table["time"] - 10), "time", 0, differences=True) == pytest.approx(
        0.95, abs=0.025
    )
    assert 0.92 < coverage(table, "success", 0.8) < 0.995
    assert coverage(table.assign(place=0), "time", 10) < 0.8  # as if the episodes were independent


def test_a_policy_learns_from_what_the_robot_saw(memory):
    day = patrol(load_scenario("corridor"), 0, 0)
    assert set(day.tables) == {"tracks", "robot"}
    simulated = simulate("corridor", days=1).tracks
    assert np.array_equal(day.tracks[["t", "x", "y"]], simulated[["t", "x", "y"]])
    assert {"head_on", "overtaking"} <= set(memory.encounters.classes_)
    briefing = Briefing.of(gymnasium.make("passerby.sim:Corridor-v0"), memory)
    assert briefing.memory is memory


def reachable(root):
    """All that the attributes, items and closures of an object lead to. Code and its globals are anyone's to import."""
    found, waiting = {}, [root]
    while waiting:
        if id(one := waiting.pop()) in found or isinstance(one, type | ModuleType):
            continue
        found[id(one)] = one
        if isinstance(one, FunctionType):
            waiting += [one.__closure__, one.__defaults__, one.__kwdefaults__, vars(one)]
        elif isinstance(one, np.ndarray | np.void):
            waiting += [one.base, *(one.flat if one.dtype == object else ())]
        else:
            waiting += gc.get_referents(one)
    return found.values()


def secrets_in(given):
    """Whatever it leads to that tells of the people: their group or its name, their bodies or legs, or the truth."""

    def is_secret(one):
        if isinstance(one, np.ndarray):
            return one.dtype in (Body.array(0).dtype, Leg.array(0).dtype)
        if isinstance(one, pd.DataFrame):
            return bool({"person", "activity", "walk", "is_false"} & set(one))
        return isinstance(one, Group | Routine | Dataset) or (isinstance(one, str) and "waiter" in one)

    return [type(one).__name__ for one in reachable(given) if is_secret(one)]


def test_a_policy_is_told_no_plans():
    secrets, looks = [], []

    class Spy:
        def __init__(self, briefing):
            secrets.extend(secrets_in(briefing))
            assert briefing.memory.behaviours
            assert copy.deepcopy(briefing).recall().behaviours
            self.briefing, self.planner = briefing, POLICIES["learned"](briefing)

        def __call__(self, observation):
            if looks.append(observation) or len(looks) % 20 == 0:
                secrets.extend(secrets_in((self.briefing, self.planner, observation)))
                assert all(rows.base is None for rows in observation.values())  # no view of the simulator's memory
            return self.planner(observation)

    evaluate_policies("corridor", [Spy], episodes=2, days=2)
    assert len(looks) > 40
    assert secrets == []


def test_the_search_for_plans_finds_them_wherever_they_hide():
    env = gymnasium.make("passerby.sim:Corridor-v0").unwrapped
    briefing, text = Briefing.of(env), env.scenario.model_dump_json()
    assert not secrets_in(briefing)
    assert secrets_in(replace(briefing, recall=lambda: text))
    assert secrets_in(replace(briefing, bounds=env.batch.each[0].crowd.bodies["at"]))
    assert secrets_in(replace(briefing, recall=Memory(days=(simulate("corridor", seconds=9).truth,)).learn))


def test_a_policy_holds_none_of_the_arrays_that_people_walk_by(memory):
    env = gymnasium.make("passerby.sim:Corridor-v0", period=0.2)
    policy = POLICIES["learned"](Briefing.of(env, memory))
    policy(env.reset(seed=0)[0])
    theirs = [part for part in env.unwrapped.batch.prepared.site if isinstance(part, np.ndarray)]
    ours = [one for one in reachable(policy) if isinstance(one, np.ndarray)]
    assert ours
    assert not any(np.may_share_memory(one, other) for one in ours for other in theirs)


def test_learning_by_night_adds_to_the_memory_and_leaves_the_old_one(memory):
    before = memory.behaviours.sizes_.sum()
    after = memory.learn([day := patrol(load_scenario("corridor"), 0, 5)])
    assert after.behaviours.sizes_.sum() > before == memory.behaviours.sizes_.sum()
    blind = replace(day, tables={"tracks": day.tracks[:0], "robot": day.robot})
    assert (nothing := Memory().learn([blind])).behaviours is nothing.encounters is None


def test_the_long_loop_starts_without_experience():
    table = long_loop("approach", days=1, episodes=12, scenario="office", workers=1)
    success = table[table["metric"] == "success"].set_index(["policy", "days"])["mean"]
    assert len(success) == 8
    assert table.attrs["sampling_unit"] == "episodes"
    assert success["curious, of an anomaly", 0] < 0.25 < 0.6 < success["learned", 0]


def test_the_long_loop_pairs_each_day_with_the_first_and_has_a_control():
    table = long_loop("corridor", days=1, episodes=4, scenario="corridor", workers=1)
    rows = table[table["metric"] == "path_length"].set_index(["policy", "days"])
    assert rows["mean"]["learned", 0] == rows["mean"]["shuffled", 0] == rows["mean"]["reactive"].item()
    assert rows["mean"]["learned", 1] != rows["mean"]["shuffled", 1]
    assert rows["change"]["learned", 1] == pytest.approx(rows["mean"]["learned", 1] - rows["mean"]["learned", 0])
    assert rows["change_high"]["learned", 0] == 0


@pytest.mark.parametrize("corner", [0j, 500_000 + 4_000_000j])
def test_the_cost_of_traffic_is_highest_where_people_walked(corner):
    t = np.arange(0, 10, 0.2)
    walks = [
        pd.DataFrame({"track": n, "t": 20 * n + t, "x": corner.real + t, "y": corner.imag + 2.2}) for n in range(9)
    ]
    box = shapely.box(corner.real, corner.imag, corner.real + 10, corner.imag + 8)
    world = World(walls=(box.boundary,))
    floor = FloorMap.of(world, box.bounds, corner)
    model = TrafficModel().fit(Dataset({"tracks": pd.concat(walks)}, world))
    cost = ExpectedTraffic(model, floor, corner).relative(None)
    on, left, right, away = (cost[locate(floor, 5 + y * 1j)] for y in (2.25, 3.45, 1.05, 6))
    assert 1 < on < 2
    assert on > left == pytest.approx(right, abs=0.15)
    assert away < 0.1 * on


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
def test_the_wrappers_add_relations_and_predictions(memory):
    plain = gymnasium.make("passerby.sim:Corridor-v0", period=0.2)
    env = Predictions(QualitativeStates(plain), memory.behaviours, memory.encounters)
    check_env(QualitativeStates(plain), skip_render_check=True)
    briefing, towards, believed = Briefing.of(env, memory), [], []
    for seed in range(25):
        observation, info, policy = *env.reset(seed=seed), POLICIES["non-stopping"](briefing)
        while not info:
            observation, *_, info = env.step(policy(observation))
            assert observation in env.observation_space
            x, y, vx, _, present, _ = observation["people"][0]
            assert (observation["qtc_c"][0] >= 0) == (observation["qdc"][0] >= 0) == present
            if 1.5 < x < 3 and vx < -0.8 and abs(y) < 0.9 and observation["robot"][3] > 0.4:
                towards.append(CALCULI["qtc_c"].labels[observation["qtc_c"][0]][:2])
                believed.append(memory.encounters.classes_[observation["encounter"][0].argmax()])
            if observation["behaviour"][0] >= 0:
                assert observation["destination"][0].sum() == pytest.approx(1)
    assert set(towards) == {"--"}
    assert believed.count("head_on") > 0.8 * len(believed)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_the_wrappers_give_the_same_on_a_vector_environment(memory, mode):
    def wrapped(env):
        return Predictions(QualitativeStates(env, still=0.2), memory.behaviours, encounters=memory.encounters)

    options = {"id": "passerby.sim:Corridor-v0", "period": 0.4, "max_episode_steps": 25}
    ours = wrapped(gymnasium.make_vec(**options, num_envs=3, vectorization_mode=mode))
    singles = gymnasium.make_vec(**options, num_envs=3, vectorization_mode="sync", wrappers=[wrapped])
    assert ours.observation_space == singles.observation_space
    observations = [[envs.reset(seed=0)[0]] for envs in (ours, singles)]
    for envs, own in zip((ours, singles), observations, strict=True):
        for step in range(40):
            own.append(envs.step([[1.0, 0.0]] * 3)[0])
            if step == 10:
                own.append(envs.reset(options={"reset_mask": np.array([False, True, False])})[0])
    for given, expected in zip(*observations, strict=True):
        assert all(np.array_equal(given[key], expected[key]) for key in expected)
    assert all(any((one[key] > 0).any() for one in observations[0]) for key in ("qtc_c", "destination", "encounter"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("1 / 0", "ZeroDivisionError.*line 9"), ("float('nan'), 0", "finite numbers.*nan"), ("1, 0, 0", "two finite")],
)
def test_a_failing_policy_is_named_and_the_finished_episodes_are_kept(fault, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    module = f"faulty_{len(fault)}"
    Path(f"{module}.py").write_text(FAULTY.format(fault))
    words = "policies", "evaluate", "corridor", "--policy", "reactive", "--policy", f"{module}:Policy", "--episodes", 5
    assert passerby(monkeypatch, *words, "--out", "out") == 2
    assert re.search(f"{module}:Policy failed in floor plan 0 with seed 2 at step 7.*{cause}", capsys.readouterr().err)
    assert pd.read_csv("out.partial/episodes.csv")["seed"].tolist() == [0, 0, 1, 1, 2]
    assert not Path("out").exists()


def test_two_files_of_one_name_are_two_policies(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for speed in (0, 1):
        (tmp_path / str(speed)).mkdir()
        (tmp_path / f"{speed}/policy.py").write_text(f"def act(observation): return {speed}, 0")
    found = evaluate_policies("corridor", [f"{tmp_path}/{speed}/policy.py:act" for speed in (0, 1)], episodes=2)
    assert (found.episodes["path_length"] > 0).tolist() == [False, True] * 2


def test_the_error_in_python_has_the_finished_episodes():
    with pytest.raises(PolicyError, match=r"<lambda>.*seed 0 at step 0") as caught:
        evaluate_policies("corridor", ["reactive", lambda observation: None], episodes=3)
    assert caught.value.episodes["policy"].tolist() == ["reactive"]


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("avoiding", {}, "did you mean 'avoid'"),
        ("avoid", {"policies": ["reactiv"]}, "did you mean 'reactive'"),
        ("avoid", {"policies": ["no_such_module:go"]}, "ModuleNotFoundError"),
        ("avoid", {"policies": ["math:pi"]}, "neither a function nor a class"),
        ("avoid", {"policies": [lambda o: 0, lambda o: 1]}, "same name"),
        ("avoid", {"episodes": 10**9}, "episodes must be"),
    ],
)
def test_bad_arguments_are_refused_at_once(task, options, message, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(InputError, match=message):
        evaluate_policies(task, **options)


def test_the_example_policy_through_the_command(tmp_path, monkeypatch, capsys):
    name, out = f"{EXAMPLES}/keep_away.py:keep_away", tmp_path / "out"
    words = "policies", "evaluate", "corridor", "--policy", name, "--policy", "stopping", "--episodes", 10, "--json"
    assert passerby(monkeypatch, *words, "--out", out) == 0
    found = json.loads(capsys.readouterr().out)["policies"]
    assert list(found) == [name, "stopping"]
    assert found[name]["success"]["mean"] >= 0.8
    assert all(row["low"] <= row["mean"] <= row["high"] for row in found["stopping"].values())
    assert all(
        f'href="{file}"' in (out / "report.html").read_text("utf-8") for file in ("worst_1.html", "episodes.csv")
    )
    assert "over the places" in (out / "report.html").read_text("utf-8")
    assert (out / "worst_2.html").stat().st_size > 10_000
