"""Every number and option works, or is refused by its name."""

import math
import re
from functools import partial

import gymnasium
import numpy as np
import pytest

from passerby.experiments.policies import evaluate_policies, long_loop
from passerby.scenarios import load_scenario
from passerby.sim import observe, simulate
from passerby.tracks import Dataset, InputError

AVOID = "passerby.sim:Avoid-v0"
EXTREMES = [0, -1, 5e-324, 1e-30, 1e30, 1.7e308, 10**30, math.nan, math.inf]
ERRAND = {"to": "north", "stay": 1, "per_day": 50}
EVERY_SECTION = {
    "run": {"seconds": 30},
    "clock.hours": ["09:00", "09:04"],
    "people.sitter": {"home": "east", "routines": {"errand": ERRAND}},
    "people.walker": {"route": ["south", "north"], "laps": 9, "talk": 1, "stay": 1},
    "people.pacer": {"route": ["west", "north"], "stay": 1},
    "robot.patrol": [{"at": [1, 1], "heading": 0, "observe": 1}, {"at": [10, 1]}],
    "robot.charger": {"at": [1, 5], "heading": 0, "hours": ["09:02", "09:03"]},
    "sensor.lidar": {"beams": 9},
    "tracker": {},
    "encounters": {"region": "all"},
    "world.furniture": [[3, 4, 4, 5]],
    "world.regions.all": [0, 0, 12, 6],
}


def number_keys(data, prefix=""):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, dict | list):
            yield from number_keys(value, f"{prefix}{key}.")
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield f"{prefix}{key}"


def dataset_is_finite(scenario):
    data = simulate(scenario, workers=1)
    for name in {"tracks", "robot", "truth"} & set(data.tables):
        assert np.isfinite(data.table(name).select_dtypes("number")).all(axis=None)


def episode_is_sound(scenario="corridor", make=gymnasium.make, **options):
    env = make(AVOID, scenario=scenario, **options)
    env.reset(seed=0)
    for _ in range(30):
        observation, reward, *_ = env.step(np.full(env.action_space.shape, 0.3))
        assert observation in env.observation_space
        assert np.isfinite(reward).all()
    env.close()


def faults(run, name):
    """What went wrong with each extreme value, other than a refusal that has the name."""
    for value in EXTREMES:
        try:
            run(value)
        except Exception as error:
            if not (isinstance(error, InputError) and name in str(error)):
                yield name, value, repr(error)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "section", ["clock", "people", "walking", "robot", "sensor", "tracker", "encounters", "world", "staging"]
)
def test_every_number_of_a_scenario_works_or_is_named(hall, section):
    staged = section == "staging"
    base = load_scenario("encounters", {"run.encounters": 1}) if staged else load_scenario(hall(), EVERY_SECTION)
    keys = list(number_keys(base.model_dump(mode="json")[section], f"{section}."))
    if section == "world":  # one of each kind of point
        keys = [key for key in keys if ".0.0." in key or "all.0" in key or "south" in key]

    def run(key, value):
        scenario = load_scenario(base, {key: value})
        dataset_is_finite(scenario)
        episode_is_sound(scenario, period=0.3)

    assert keys
    named = {key: re.sub(r"(\.(\d+|at))+$", "", key) for key in keys if "sitter.stay" not in key}
    assert [fault for key, name in named.items() for fault in faults(partial(run, key), name)] == []


@pytest.mark.parametrize("name", ["period", "people", "days_seed", "num_envs", "workers", "max_episode_steps"])
def test_every_number_of_an_environment_works_or_is_named(name):
    assert not list(faults(lambda value: episode_is_sound(make=gymnasium.make_vec, **{name: value}), name))


def test_every_weight_and_seed_works_or_is_named():
    assert not list(faults(lambda value: episode_is_sound(rewards={"time": value}), "time"))
    for env in gymnasium.make(AVOID, scenario="corridor"), gymnasium.make_vec(AVOID, 2, scenario="corridor"):
        assert not list(faults(lambda value, env=env: env.unwrapped.reset(seed=value), "seed"))


@pytest.mark.parametrize("run", [evaluate_policies, long_loop])
@pytest.mark.parametrize("name", ["episodes", "seed", "days", "workers"])
@pytest.mark.parametrize("value", [-1, 2.5, math.nan, math.inf])
def test_a_count_of_an_evaluation_is_named(run, name, value):
    with pytest.raises(InputError, match=f"{name} must be a whole number"):
        run("corridor", **{name: value})


def test_an_endless_timeout_never_ends_a_track(hall):
    assert simulate(hall(tracker__timeout=1e30, sensor__range=6)).tracks["track"].nunique() == 1
    assert simulate(hall(sensor__range=6)).tracks["track"].nunique() > 1


def observed(**options):
    return observe(
        Dataset({"tracks": simulate("corridor", seconds=20).tracks}, load_scenario("corridor").world.geometry()),
        **options,
    )


@pytest.mark.parametrize(
    ("run", "overrides", "message"),
    [
        (partial(simulate, "encounters"), {"tracker.noise": 0.2}, "tracker.noise: .*staging.noise"),
        (partial(simulate, "encounters"), {"robot": {"max_speed": 1}}, "robot.max_speed: .*staging.robot_speed"),
        (partial(gymnasium.make, AVOID), {"robot.policy": "stopping"}, "the policy drives"),
        (partial(gymnasium.make, AVOID), {"robot.patrol.0.observe": 3}, "the policy drives"),
        (partial(gymnasium.make_vec, AVOID, scenario="encounters"), {"staging.robot_speed": 1}, "robot.max_speed"),
        (partial(evaluate_policies, "avoid"), {"run.days": 2}, "run.days: .*no effect"),
        (partial(evaluate_policies, "avoid", days=0), {"robot.policy": "stopping"}, "the policy drives"),
        (partial(long_loop, "avoid"), {"tracker.chunk": 1}, "tracker.chunk"),
        (observed, {"run.seconds": 5}, "the recording decides"),
        (observed, {"world.landmarks.door.at": [1, 1]}, "landmarks of their own"),
        (partial(observed, scenario="encounters"), {}, "cannot be staged"),
    ],
)
def test_an_override_that_could_change_nothing_is_refused(run, overrides, message):
    with pytest.raises(InputError, match=message):
        run(overrides=overrides)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"record": True}, "only single"), ({"render_mode": "human"}, "render_mode"), ({"peroid": 1}, "mean 'period'")],
)
def test_a_keyword_that_would_be_ignored_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec(AVOID, 2, scenario="corridor", **options)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_option_of_reset_is_refused(make):
    with pytest.raises(InputError, match="unknown option of reset 'start'"):
        make(AVOID, scenario="corridor").reset(options={"start": (1, 1)})
