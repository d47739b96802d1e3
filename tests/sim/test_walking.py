from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passerby.experiments.audit import audit
from passerby.sim import check_scenario, simulate
from passerby.tracks import InputError

ROOM = [[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]
BOTH_WAYS = {"a": {"route": ["west", "east"]}, "b": {"route": ["east", "west"]}}


def partitioned(door):
    return [ROOM, [[7, 0], [7, 3 - door / 2]], [[7, 3 + door / 2], [7, 6]]]


def paths(data):
    return {person: own.set_index("t").eval("x + 1j * y") for person, own in data.truth.groupby("person")}


def test_office_life_is_physically_sound(office):
    assert audit(office).passed


def test_the_audit_finds_each_kind_of_fault(hall):
    data = simulate(hall(people=BOTH_WAYS))
    walled = replace(data, world=hall(world__walls=[ROOM, [[7, 0], [7, 6]]]).world.geometry())
    assert audit(walled).wall_contacts > 0
    assert audit(walled).seen_through_walls > 0
    frozen = audit(replace(data, tables=data.tables | {"truth": data.truth.assign(x=5.0, y=3.0)}))
    assert frozen.least_gap == pytest.approx(-0.4)
    assert frozen.longest_stuck > audit(data).longest_stuck + 3


def test_a_hundred_people_keep_flowing_for_ten_minutes():
    data = simulate("benchmark-100", seconds=600, seed=7)
    arrivals = np.histogram(data.table("walks").query("finished")["end"], np.arange(0, 601, 60))[0]
    assert arrivals.min() > 200
    assert audit(data).passed


@settings(max_examples=12)
@given(st.floats(0.65, 1.4), st.integers(1, 4), st.sampled_from([0.02, 0.04, 0.1]), st.integers(0, 999))
def test_a_narrow_door_never_jams(door, each_way, step, seed):
    from passerby.scenarios import Scenario

    ends = {"west": {"at": [2, 3], "radius": 1.5}, "east": {"at": [10, 3], "radius": 1.5}}
    people = {name: group | {"count": each_way, "stay": [0, 5]} for name, group in BOTH_WAYS.items()}
    robot = {"patrol": [{"at": [5, 1]}, {"at": [9, 5]} if door > 0.85 else {"at": [5, 5]}]}
    world = {"walls": partitioned(door), "landmarks": ends}
    scenario = Scenario.model_validate({"world": world, "people": people, "robot": robot, "clock": {"step": step}})
    assert audit(simulate(scenario, seconds=300, seed=seed)).passed


def test_of_two_who_meet_at_a_door_one_waits_outside_it(hall):
    ends = {"west": {"at": [3, 3], "radius": 0}, "east": {"at": [11, 3], "radius": 0}}
    people = {name: group | {"speed_spread": 0, "laps": 1} for name, group in BOTH_WAYS.items()}
    a, b = paths(
        simulate(hall(world__walls=partitioned(0.8), world__landmarks=ends, people=people), seconds=9)
    ).values()
    assert not ((abs(a - (7 + 3j)) < 0.5) & (abs(b - (7 + 3j)) < 0.5)).any()
    assert a.to_numpy().real.max() > 9 > 5 > b.to_numpy().real.min()


@pytest.mark.parametrize(("keep", "sign"), [("right", -1), ("left", 1)])
def test_people_pass_on_their_side_and_start_to_well_before(hall, keep, sign):
    people = {name: group | {"sway": 0} for name, group in BOTH_WAYS.items()}
    eastbound, westbound = paths(simulate(hall(people=people, walking__keep=keep), seconds=6)).values()
    offset = (eastbound - westbound).dropna().to_numpy()
    assert sign * offset[np.abs(offset).argmin()].imag > 0.5
    assert sign * offset[(offset.real > -2).argmax()].imag > 0.25


def test_reactions_to_the_robot_keep_ever_more_distance(hall):
    def closest(reaction):
        people = {"a": {"route": ["west", "east"], "robot_reaction": reaction}}
        (path,) = paths(simulate(hall(people=people, robot__patrol=[{"at": [6, 3]}]))).values()
        return abs(path - (6 + 3j)).min()

    ignore, give_way, keep_distance = map(closest, ["ignore", "give_way", "keep_distance"])
    assert ignore + 0.1 < give_way < keep_distance - 0.3


def test_a_margin_in_the_scenario_replaces_the_calibrated_one_whole(hall):
    def gap(**habits):
        people = {"a": {"route": ["west", "east"], "robot_reaction": "calibrated", **habits}}
        (path,) = paths(simulate(hall(people=people, robot__patrol=[{"at": [6, 3]}]))).values()
        return abs(path - (6 + 3j)).min() - 0.505

    assert gap(robot_margin=0.1) < 0.25 < gap()


@pytest.mark.parametrize("name", ["office", "corridor"])
def test_the_robot_keeps_within_its_limits_and_never_slides(name, request):
    data = request.getfixturevalue(name)
    robot, limits = data.robot, data.manifest["scenario"]["robot"]
    step = np.isclose(np.diff(robot["t"]), 0.04)
    velocity = np.diff(robot["x"] + 1j * robot["y"]) / 0.04 * np.exp(-1j * robot["heading"].to_numpy()[1:])
    turn = np.angle(np.exp(1j * np.diff(robot["heading"]))) / 0.04
    assert np.abs(velocity.imag[step]).max() < 1e-6
    for rate, most, change in [
        (velocity.real, "max_speed", "max_acceleration"),
        (turn, "max_turn_rate", "max_turn_acceleration"),
    ]:
        assert np.abs(rate[step]).max() == pytest.approx(limits[most], abs=1e-3)
        assert np.abs(np.diff(rate)[step[1:] & step[:-1]]).max() <= limits[change] * 0.04 + 1e-6


def test_a_stopping_robot_halts_as_the_person_passes(corridor):
    rows = corridor.encounters.assign(apart=lambda e: np.hypot(e.human_x - e.robot_x, e.human_y - e.robot_y))
    rows["speed"] = np.hypot(*(rows.groupby("encounter")[axis].diff(10) for axis in ("robot_x", "robot_y"))) / 0.4
    at_closest = rows.loc[rows.groupby("encounter")["apart"].idxmin()].groupby("robot_policy")["speed"].median()
    assert at_closest["stopping"] < 0.03 < 0.2 < at_closest["non-stopping"]


def test_the_office_follows_its_routines(office):
    walks = office.table("walks")
    hour = (walks["start"] % 86400 / 3600).groupby(walks["activity"]).agg(["min", "max"])
    assert 12 <= hour.loc["lunch", "min"] < hour.loc["lunch", "max"] < 13.1
    assert hour.loc["arrive", "max"] < 9.7 < 16.2 < hour.loc["leave", "min"]
    assert set(walks.query("activity == 'meeting'")["start"] // 86400) == {0, 2}
    staff = walks[walks["group"] == "staff"]
    assert (staff.query("activity == 'return'").groupby("person")["destination"].nunique() == 1).all()
    assert (staff["origin"] == staff.groupby("person")["destination"].shift().fillna("exit")).all()
    assert walks["finished"].all()
    charges = office.table("patrol").query("activity == 'charge'")
    assert (charges["start"] % 86400 / 3600).between(13.5, 13.55).tolist() == [True] * 3


def test_pairs_set_out_together_and_stay_together(office):
    walks, path = office.table("walks").dropna(subset="partner"), paths(office)
    assert len(walks) > 50
    apart = [
        abs(path[w.person].loc[w.start : w.end] - path[w.partner].loc[w.start : w.end]).median()
        for w in walks.itertuples()
    ]
    assert np.median(apart) < 1.0


def test_people_who_meet_may_stop_to_talk(hall):
    def longest(talk):
        people = {name: group | {"talk": talk, "talk_time": 10} for name, group in BOTH_WAYS.items()}
        return simulate(hall(people=people)).table("walks").eval("end - start").max()

    assert longest(1) == pytest.approx(longest(0) + 10, abs=2)


def test_weekends_pass_and_rests_are_two_rows(hall):
    data = simulate(hall(people={"a": {"home": "east"}}, clock={"hours": ["09:00", "09:01"]}), days=6)
    starts = 86400 * np.array([0, 1, 2, 3, 4, 7]) + 9 * 3600
    expected = pd.DataFrame({"t": np.ravel([starts, starts + 59.96], "F"), "leaves": [False, True] * 6})
    pd.testing.assert_frame_equal(data.truth[["t", "leaves"]], expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"world__walls": partitioned(0.3)}, "world.landmarks.east: .* is cut off"),
        ({"world__furniture": [[9, 0, 12, 6]]}, "world.landmarks.east: .* no free floor"),
        ({"people__walker__count": 2}, "world.landmarks.south: 2 people start here"),
        ({"robot__patrol": [{"at": [6, 1]}]}, "south and robot.patrol.0: two bodies would overlap"),
        ({"world__walls": partitioned(1), "robot__patrol": [{"at": [7, 3]}]}, "blocks a passage"),
    ],
)
def test_a_world_that_cannot_work_is_refused(hall, changes, message):
    assert len(check_scenario(hall(**changes))) == 1
    with pytest.raises(InputError, match=message):
        simulate(hall(**changes))


def test_one_stray_coordinate_is_refused(hall):
    with pytest.raises(InputError, match="past the limit"):
        simulate(hall(world__landmarks__east__at=[1e7, 3]))
