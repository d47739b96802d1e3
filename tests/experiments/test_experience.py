"""What `learned` does with a traffic model: its way at each time, its speed at corners, and where it waits."""

from dataclasses import replace

import gymnasium
import numpy as np
import pandas as pd
import pytest

from passerby.dynamics import TrafficModel
from passerby.experiments.policies import POLICIES, Briefing, Memory
from passerby.experiments.policies.planning.giving_way import place_to_give_way
from passerby.scenarios import Scenario, load_scenario
from passerby.sim import observe
from passerby.tracks import Dataset, load

NAVIGATE = "passerby.sim:Navigate-v0"
HOUR, DAY = 3600.0, 86_400.0
MORNING, AFTERNOON = 10 * HOUR, 14 * HOUR
NORTH, SOUTH = 8.5, 1.5


@pytest.fixture(scope="module")
def env():
    """Two corridors lead round a block. The northern way is the shorter."""
    walls = [[[0, 0], [20, 0], [20, 10], [0, 10], [0, 0]], [[4, 3], [16, 3], [16, 7], [4, 7], [4, 3]]]
    navigate = {"start": [1, 6], "goal": [19, 6], "time_limit": 120}
    scenario = Scenario.model_validate({"world": {"walls": walls}, "navigate": navigate})
    return gymnasium.make(NAVIGATE, scenario=scenario, period=0.2)


def learned_from(env, walks):
    """A briefing with the model of these walks, each of which is a time and two ends."""
    tables = []
    for track, (time, start, end) in enumerate(walks):
        t = np.arange(0, abs(end - start), 0.5)
        at = start + (end - start) * t / abs(end - start)
        tables.append(pd.DataFrame({"track": track, "t": time + t, "x": at.real, "y": at.imag}))
    model = TrafficModel().fit(Dataset({"tracks": pd.concat(tables)}, Briefing.of(env).world))
    return Briefing.of(env, Memory(traffic=model))


def drive(env, policy, **options):
    """The robot's observed x, y and speed at each step."""
    (observation, info), rows = env.reset(seed=0, options=options), []
    while not info:
        observation, *_, info = env.step(policy(observation))
        rows.append(observation["robot"][[0, 1, 3]])
    assert info["metrics"]["success"]
    return np.array(rows).T


def test_it_takes_the_corridor_that_is_quiet_at_that_time(env):
    walks = [
        (day * DAY + time, 4 + y * 1j, 16 + y * 1j)
        for day in range(4)
        for busy, y in [(MORNING, NORTH), (AFTERNOON, SOUTH)]
        for time in [*np.arange(busy - HOUR / 2, busy + HOUR / 2, 40), *np.arange(9 * HOUR, 15 * HOUR, 240)]
    ]
    briefing = learned_from(env, walks)

    def goes_north(name, time):
        x, y, _ = drive(env, POLICIES[name](replace(briefing, clock=lambda: time)))
        return y[np.abs(x - 10).argmin()] > 5

    assert goes_north("reactive", MORNING)
    assert not goes_north("learned", MORNING)
    assert goes_north("learned", AFTERNOON)


def test_it_slows_where_people_come_round_a_corner(env):
    briefing = learned_from(env, [(time, 17 + 1j, 17 + 9.5j) for time in np.arange(0, 1200, 8.0)])

    def speeds(name):
        x, _, speed = drive(env, POLICIES[name](briefing), start=(8, 7.6), goal=(16.5, 7.6))
        return [speed[(low < x) & (x < high)].min() for low, high in [(10, 12), (14, 15.8)]]

    (away, at_the_corner), usual = speeds("learned"), speeds("reactive")
    assert away == pytest.approx(usual[0], rel=0.05)
    assert at_the_corner < 0.7 * usual[1]


@pytest.mark.parametrize("busy", [1.0, 3.0])
def test_it_gives_way_on_the_side_where_nobody_walks(busy, env):
    briefing = learned_from(env, [(time, busy + 1j, busy + 9j) for time in np.arange(0, 600, 8.0)])
    policy, here = POLICIES["learned"](briefing), 2 + 5j - briefing.corner
    costmap = policy.choose_costmap(here, here + 3j)
    place = place_to_give_way(policy.floor, costmap.around(here, 3), policy.limits, policy.people.records, costmap.cost)
    assert abs((place + briefing.corner).real - busy) > 1.3


def test_the_clock_tells_the_time_of_day_of_the_episode():
    scenario = load_scenario("office")
    env = gymnasium.make("passerby.sim:Avoid-v0", scenario=scenario, period=0.2)
    clock, times = Briefing.of(env).clock, []
    for seed in range(20):
        env.reset(seed=seed)
        times.append(clock())
        env.step((0, 0))
        assert clock() == pytest.approx(times[-1] + 0.2)
    since_opening = (np.array(times) - scenario.clock.start(0)) % DAY
    assert since_opening.max() < scenario.clock.steps * scenario.clock.step + 60
    assert np.ptp(since_opening) > 3 * HOUR


def test_a_robot_that_observes_a_recording_as_its_scenario_patrols_the_walked_floor(plaza):
    whole = load(plaza)
    middle, floor = (observe(whole, scenario).robot[["x", "y"]].to_numpy() for scenario in (None, plaza))
    assert np.ptp(floor, axis=0).prod() > 1.5 * np.ptp(middle, axis=0).prod()
