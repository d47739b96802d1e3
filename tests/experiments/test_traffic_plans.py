import numpy as np
import pandas as pd
import pytest

from passerby.dynamics import TrafficModel
from passerby.experiments.traffic import evaluate_traffic, plan_patrol, truth
from passerby.experiments.traffic.baselines import fremen
from passerby.scenarios import load_scenario
from passerby.sim import simulate
from passerby.tracks import InputError
from passerby.tracks.counts import counts_dataset


def passers(door, rhythm):
    return {"count": 10, "entrance": door, "route": [door], "per_day": 50, "rhythm": rhythm}


@pytest.fixture(scope="module")
def loop():
    """Round a block. The south is busy in the first hour and the far north in the second; the third is quiet."""
    doors = {"south": [(1, 1.2), (19, 1.2)], "north": [(1, 21), (19, 21)]}
    world = {
        "walls": [[[0, 0], [20, 0], [20, 22], [0, 22], [0, 0]], [[4, 2.4], [16, 2.4], [16, 9], [4, 9], [4, 2.4]]],
        "landmarks": {f"{kind}{n}": {"type": kind, "at": at} for kind in doors for n, at in enumerate(doors[kind])},
    }
    people = {
        "south": passers("south", [["09:00", 8], ["10:00", 1]]),
        "north": passers("north", [["09:00", 0], ["10:00", 1], ["11:00", 0]]),
    }
    stops = [(2, 4), (18, 4), (10, 17)]
    patrol = [{"at": at, "observe": 30, "heading": h} for at, h in zip(stops, (-1.57, -1.57, 1.57), strict=True)]
    changes = {"world": world, "people": people, "robot": {"patrol": patrol}, "clock.hours": ["09:00", "12:00"]}
    return load_scenario("department", changes)


@pytest.fixture(scope="module")
def days(loop):
    return simulate(loop, days=4)


@pytest.fixture(scope="module")
def model(days):
    return TrafficModel().fit(days)


def scores(scenario):
    return truth.patrol_scores(simulate(scenario, days=1, seed=1)).mean()


def test_the_rates_match_the_truth(model, days):
    true = truth.true_density(model, days)
    assert truth.correlation(model, true) > 0.9
    assert abs(truth.correlation(model.shuffled(), true)) < 0.2


def test_the_avoiding_patrol_makes_the_same_rounds_with_fewer_intrusions(model, loop):
    planned = plan_patrol(model, loop, rounds=6)
    assert planned.robot.rounds == 6
    assert [stop.at for stop in planned.robot.patrol if any(stop.observe)] == [stop.at for stop in loop.robot.patrol]
    even = load_scenario(loop, {"robot.patrol.0.departures": [f"{h}:{m}" for h in (9, 10, 11) for m in (10, 40)]})
    assert scores(planned)["intrusions"] < 0.4 * scores(even)["intrusions"]


def test_rounds_keep_clear_of_charging(model, loop):
    charging = load_scenario(loop, {"robot.charger": {"at": [1, 12], "hours": ["10:00", "12:00"]}})
    assert max(plan_patrol(model, charging).robot.patrol[0].departures).hour == 9


def test_the_observing_patrol_follows_the_people(model, loop):
    planned = plan_patrol(model, loop, "observe")
    assert planned.robot.patrol[0].at[1] < 9 < planned.robot.patrol[1].at[1]
    parked = load_scenario(
        loop, {"robot.patrol": [{"at": planned.robot.patrol[0].at, "heading": planned.robot.patrol[0].heading}]}
    )
    assert scores(planned)["walks"] > 1.3 * max(scores(parked)["walks"], scores(loop)["walks"])


def test_impossible_plans_are_refused(model, loop):
    with pytest.raises(InputError, match="do not fit into the working day"):
        plan_patrol(model, loop, rounds=500)
    with pytest.raises(InputError, match="other walls"):
        plan_patrol(model, "office")
    with pytest.raises(InputError, match="no effect"):
        plan_patrol(model, loop, "observe", rounds=3)


def test_the_model_beats_the_control_and_the_baseline_without_time(days):
    results = evaluate_traffic(days)
    leads = results.likelihoods.query("measure != 'log-likelihood'").set_index("method")["mean"]
    assert (results.unit, results.train, results.test) == ("day", 2, 2)
    assert (leads[["no time", "shuffled"]] > 0).all()
    assert results.curves.query("method == 'traffic model' and share == 0.25")["mean"].item() < 0.5


def test_later_data_do_not_reach_the_model():
    t = np.arange(0, 4 * 86400, 600)
    table = pd.DataFrame({"region": "hall", "t": t, "seconds": 600, "count": np.where(t < 2 * 86400, 6, 600)})
    assert evaluate_traffic(counts_dataset(table)).model.density("hall") == pytest.approx(0.01, rel=0.01)


def test_fremen_recovers_a_daily_wave():
    slots = np.arange(2 * 2016)
    wave = 1 + 0.5 * np.cos(2 * np.pi * (slots - 50) / 288)
    assert fremen(slots, wave[:, None], np.ones((len(slots), 1)))[:, 0] == pytest.approx(wave[:2016])
