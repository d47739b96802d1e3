"""Durations that are no whole number of steps."""

import gymnasium
import numpy as np
import pytest

from passerby.experiments.policies import evaluate_policies
from passerby.sim import Rewards, simulate

AVOID = "passerby.sim:Avoid-v0"
THERE_AND_BACK = [{"at": [1, 3]}, {"at": [11, 3]}]
ONLY_TIME = Rewards(success=0, progress=0, time=-1, intrusion=0, collision=0, bump=0)


@pytest.mark.parametrize("period", [0.1, 0.05, 0.5, 1 / 30, 0.007])
def test_an_action_is_held_for_the_period_while_the_sensor_keeps_its_rate(hall, period):
    scenario = hall(robot__patrol=THERE_AND_BACK, people__walker__route=["east", "north"], sensor__field_of_view=6.28)
    env = gymnasium.make(AVOID, scenario=scenario, period=period, rewards=ONLY_TIME, record=True)
    env.reset(seed=0)
    steps = [env.step((0.5, 0)) for _ in range(round(3 / period))]
    robot = np.array([step[0]["robot"] for step in steps], float)
    assert env.unwrapped.period == period
    assert robot[:, 5] == pytest.approx(period * np.arange(1, len(steps) + 1), abs=1e-6)
    assert [step[1] for step in steps] == pytest.approx([-period] * len(steps))
    assert np.hypot(*np.diff(robot[len(steps) // 2 :, :2], axis=0).T) == pytest.approx(0.275 * period, abs=2e-6)
    assert env.unwrapped.metrics["time"] == pytest.approx(period * len(steps))
    assert np.diff(env.unwrapped.dataset().tracks["t"]) == pytest.approx(0.04)


def test_dividing_the_steps_leaves_the_episode_much_as_it_was(hall):
    def metrics(period):
        env, info = gymnasium.make(AVOID, scenario=hall(robot__patrol=THERE_AND_BACK), period=period), {}
        env.reset(seed=0)
        while not info:
            info = env.step((1, 0))[-1]
        return info["metrics"]

    whole, divided = metrics(0.04), metrics(0.05)
    assert whole["bumps"] == 1
    assert divided["time"] == pytest.approx(whole["time"])
    assert divided == pytest.approx(whole, rel=0.1)


def test_a_robot_far_from_everyone_delays_nobody_at_any_period(hall):
    scenario = hall(
        world__walls=[[[0, 0], [40, 0], [40, 6], [0, 6], [0, 0]]], robot__patrol=[{"at": [30, 3]}, {"at": [34, 3]}]
    )
    results = evaluate_policies("avoid", ["reactive"], episodes=3, scenario=scenario, period=0.07)
    assert results.episodes["delay"].tolist() == pytest.approx([0, 0, 0], abs=1e-9)


def test_the_other_durations_are_not_rounded(hall):
    assert len(simulate(hall(), seconds=0.09).tracks) == 3  # every frame within that time

    tracks = simulate(hall(tracker__chunk=0.1, tracker__confirmation=0.09)).tracks
    assert tracks["t"].min() == pytest.approx(9 * 3600 + 0.12)  # the first frame after it, not the nearest
    assert (tracks["chunk"] == np.arange(len(tracks)) * 4 // 10).all()

    tracks = simulate(hall(tracker__timeout=0.07, tracker__misses=0.5)).tracks
    assert tracks.groupby("track")["t"].diff().max() == pytest.approx(0.08)  # one frame missed; two take 0.08 s
