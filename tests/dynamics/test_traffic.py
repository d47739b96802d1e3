import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from passerby.dynamics import TrafficModel
from passerby.tracks import Dataset, InputError, World

DAY, NINE = 86_400, 9 * 3600
BOX = shapely.LineString([(0, 0), (20, 0), (20, 10), (0, 10), (0, 0)])
BLOCK = shapely.LineString([(4, 3), (16, 3), (16, 7.5), (4, 7.5), (4, 3)])
LOOP = World(walls=(BOX, BLOCK))  # the south corridor is the shorter way from (2, 5) to (18, 5)


def walks(starts, y=1.7, since=0.5, until=19.5, first=0):
    """People who walk along x at 1 m/s."""
    x = np.arange(since, until, 0.25 * np.sign(until - since))
    return pd.concat(
        pd.DataFrame({"track": first + n, "t": start + abs(x - since), "x": x, "y": y})
        for n, start in enumerate(starts)
    )


def standing(start, end, x, y, heading):
    return [(start, x, y, heading), (end, x, y, heading)]


def recorded(tracks, poses=None, world=LOOP):
    data = Dataset.from_table(tracks, world)
    return data if poses is None else data.with_robot(np.array(poses, float))


def lane(x, y=1.7):
    return [(x + dx, y) for dx in (0, 0.5, 1, 1.5)]


@pytest.fixture(scope="module")
def busy_south():
    return TrafficModel().fit(recorded(walks(np.arange(0, 1800, 10.1))))


def test_the_density_is_the_flow_over_the_speed(busy_south):
    assert busy_south.density(lane(9)).mean() == pytest.approx(1 / 10.1 / 0.5, rel=0.05)
    assert busy_south.nearby([(10, 1.75)]) == pytest.approx(2.4 / 10.1, rel=0.08)
    assert busy_south.density([(10, 9)]) < 1e-3
    assert busy_south.speed == pytest.approx(1)


def test_directions_are_told_apart(busy_south):
    east, west = (busy_south.density([(10, 1.7)], heading=heading) for heading in (0, math.pi))
    assert west < 0.01 * east
    along, against = busy_south.encounter_rate([(10, 1.7)] * 2, [(0.5, 0), (-0.5, 0)])
    assert against / along == pytest.approx(1.5 / 0.5, rel=0.02)


def test_a_place_that_was_watched_longer_is_no_busier():
    tracks = walks(np.arange(0, 6000, 10.1))
    poses = standing(0, 5000, 7, 0.6, math.pi) + standing(5001, 6000, 13, 0.6, 0)
    model = TrafficModel(sensor_range=5).fit(recorded(tracks, poses))
    assert model.watched([(5, 1.7), (15, 1.7)]) == pytest.approx([5001, 999], abs=1)
    assert model.density(lane(14)).mean() == pytest.approx(model.density(lane(4)).mean(), rel=0.1)


def test_walls_range_and_field_of_view_limit_what_was_watched():
    data = recorded(walks([5]), standing(0, 600, 8, 1, 0))
    ahead, behind, far, walled = TrafficModel().fit(data).watched([(12, 1), (5, 1), (18, 1), (10, 5)])
    assert (ahead, behind, far, walled) == (600, 0, 0, 0)
    wide = TrafficModel(sensor_range=12, field_of_view=math.tau).fit(data)
    assert wide.watched([(5, 1), (18, 1), (10, 5)]).tolist() == [600, 600, 0]
    described = replace(data, manifest={"scenario": {"sensor": {"range": 3, "field_of_view": math.tau}}})
    assert TrafficModel().fit(described).watched([(6, 1), (12, 1)]).tolist() == [600, 0]


def test_nights_are_not_watched():
    poses = standing(NINE, NINE + 600, 8, 1, 0) + standing(DAY + NINE, DAY + NINE + 600, 8, 1, 0)
    tracks = walks([NINE, NINE + 580, DAY + NINE, DAY + NINE + 580])
    assert TrafficModel().fit(recorded(tracks, poses)).watched([(10, 1)]) == 1200
    assert TrafficModel().fit(recorded(tracks)).watched([(10, 1)]) == pytest.approx(1200, abs=5)


def test_what_was_not_watched_is_uncertain_and_not_empty():
    model = TrafficModel().fit(recorded(walks(np.arange(0, 6000, 10.1)), standing(0, 6000, 8, 0.6, 0)))
    places = [(11, 1.7), (11, 2.7), (10, 9), (500, 500)]
    (busy, empty, *unseen), (sure, _, *unsure) = model.density(places), model.uncertainty(places)
    assert min(unseen) > 20 * empty
    assert sure < 0.1 * busy
    assert (np.array(unsure) > unseen).all()
    assert model.uncertainty(places[:1], "15:00") > 3 * model.uncertainty(places[:1], "00:30")


def test_false_tracks_change_nothing(busy_south):
    noise = np.random.default_rng(0).normal(0, 0.04, (2, 5000))
    false = pd.DataFrame(
        {"track": -1 - np.arange(5000) // 50, "t": np.arange(5000) * 0.04, "x": 10 + noise[0], "y": 9 + noise[1]}
    )
    model = TrafficModel().fit(recorded(pd.concat([walks(np.arange(0, 1800, 10.1)), false])))
    assert np.array_equal(model.density_grid()[1], busy_south.density_grid()[1])


def test_people_appear_at_corners():
    model = TrafficModel().fit(recorded(walks(np.arange(0, 1800, 10.1), y=2.3, since=19.5, until=0.5)))
    corner, in_the_open, behind_the_wall = model.appearances([(3.6, 4), (10, 1), (10, 4)])
    assert corner == pytest.approx(1 / 10.1, rel=0.15)
    assert max(in_the_open, behind_the_wall) < 0.1 * corner


@pytest.mark.parametrize("world", [LOOP, World()], ids=["map", "no map"])
def test_row_order_and_origin_change_nothing(world):
    tracks, shift = pd.concat([walks(np.arange(0, 600, 10.1)), walks([7, 99], y=2.6, first=100)]), (512_345.678, 5e6)
    moved = tracks.assign(x=tracks["x"] + shift[0], y=tracks["y"] + shift[1]).sample(frac=1, random_state=0)
    walls = tuple(shapely.transform(wall, lambda xy: xy + shift) for wall in world.walls)
    here, there = (
        TrafficModel().fit(recorded(tracks, world=world)),
        TrafficModel().fit(recorded(moved, world=World(walls))),
    )
    assert np.allclose(here.density_grid()[1], there.density_grid()[1])
    ends = np.array([(2, 2), (18, 2)])
    assert np.allclose(here.route(*ends), there.route(*(ends + shift)) - shift, atol=1e-5)


def test_the_route_takes_the_quiet_way_only_if_the_detour_allows(busy_south):
    def route(detour):
        return shapely.LineString(busy_south.route((2, 3.5), (18, 3.5), detour=detour))

    shortest = route(1)
    assert shortest.length == pytest.approx(12 + 2 * math.hypot(2, 0.85), rel=0.02)
    assert route(1.15).length <= 1.15 * shortest.length
    assert route(1.15).centroid.y < 4 < 6 < route(1.5).centroid.y
    assert route(1.5).distance(shapely.MultiLineString(LOOP.walls)) > 0.25


def test_the_route_depends_on_the_time():
    starts = np.add.outer(DAY * np.arange(4), np.arange(NINE, NINE + 3600, 30.0)).ravel()
    model = TrafficModel().fit(recorded(pd.concat([walks(starts), walks(starts + 3600, y=8.8, first=1000)])))
    morning, later = (model.route((2, 5.2), (18, 5.2), time, detour=1.3)[:, 1].mean() for time in ("09:20", "10:40"))
    assert later < 5 < morning


def test_without_a_map_the_route_stays_where_people_walked():
    turned = walks([0, 30], y=0, first=5).rename(columns={"x": "y", "y": "x"})
    model = TrafficModel().fit(recorded(pd.concat([walks([0, 30], y=0), turned]), world=World()))
    assert np.abs(model.route((18, 0), (0, 18))).min(axis=1).max() < 1
    with pytest.raises(InputError, match="goal 10,10 is not on the floor"):
        model.route((18, 0), (10, 10))


def test_learning_on_from_a_file_equals_learning_at_once(tmp_path):
    first, second = walks(np.arange(0, 900, 10.1)), walks(np.arange(DAY, DAY + 900, 20.1), y=8.8, first=1000)
    TrafficModel().fit(recorded(first)).save(tmp_path / "model")
    stepwise = TrafficModel.load(tmp_path / "model").partial_fit(recorded(second))
    assert np.allclose(
        stepwise.density_grid()[1], TrafficModel().fit(recorded(pd.concat([first, second]))).density_grid()[1]
    )


def test_the_grid_grows_with_new_data():
    model = TrafficModel().fit(recorded(walks(np.arange(0, 900, 10.1)), world=World()))
    before = model.density(lane(9)).mean()
    model.partial_fit(recorded(walks(np.arange(DAY, DAY + 900, 10.1), since=-20, until=-5), world=World()))
    assert model.density(lane(9)).mean() == pytest.approx(before / 2, rel=0.1)
    assert model.density(lane(-12)).mean() == pytest.approx(before / 2, rel=0.1)


def test_the_shuffled_control_keeps_the_amount_and_loses_the_places(busy_south):
    true, control = (model.density_grid()[1].sum(axis=2).ravel() for model in (busy_south, busy_south.shuffled()))
    assert control.sum() == pytest.approx(true.sum(), rel=0.02)
    assert abs(np.corrcoef(true, control)[0, 1]) < 0.1


def counts(rate, days=12, start=0):
    t = start + np.add.outer(DAY * np.arange(days), np.arange(NINE, NINE + 8 * 3600, 60)).ravel()
    return pd.DataFrame({"region": "hall", "t": t, "seconds": 60, "count": np.random.default_rng(0).poisson(rate(t))})


def test_a_rhythm_is_learned_only_if_there_is_one():
    peaked = TrafficModel().fit(counts(lambda t: np.where(t % 3600 < 600, 6, 1)))
    assert 60 * np.array([peaked.density("hall", time)[0] for time in ("11:03", "11:30")]) == pytest.approx(
        [6, 1], rel=0.2
    )
    flat = TrafficModel().fit(counts(lambda t: np.full(len(t), 2)))
    assert np.ptp(flat.rhythm_.level) < 0.1


def test_weekends_and_summer_time_follow_the_local_clock():
    monday = pd.Timestamp("2017-10-09").timestamp()  # the clocks go back three weeks later

    def rate(t):
        local = pd.to_datetime(t, unit="s", utc=True).tz_convert("Europe/London")
        return np.where((local.hour == 12) & (local.day_of_week < 5), 8, 1)

    model = TrafficModel(timezone="Europe/London").fit(counts(rate, 42, monday))
    noon, after, sunday = (60 * model.density("hall", time)[0] for time in ("tue 12:30", "tue 13:30", "sun 12:30"))
    assert noon == pytest.approx(8, rel=0.2)
    assert max(after, sunday) < 2


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda model: model.route((2, 5), (10, 5)), "no way from the start"),
        (lambda model: model.route((2, 5), (18, 5), detour=0.9), "1 or more"),
        (lambda model: model.route((2, 5), (18, math.nan)), "finite"),
        (lambda model: model.density([(1, 1)], "25:00"), "like 14:30"),
        (lambda model: model.partial_fit(counts(lambda t: t * 0, 1)), "'count' data"),
        (lambda model: model.partial_fit(recorded(walks([0]), world=World((BOX,)))), "another map"),
        (lambda model: TrafficModel().density([(1, 1)]), "not been fitted"),
        (lambda model: TrafficModel(sensor_range=5).fit(walks([0])), "no robot"),
        (lambda model: TrafficModel(timezone="Mars").fit(walks([1.5e9])), "unknown timezone"),
        (lambda model: TrafficModel().fit(counts(lambda t: t * 0, 1)).route((0, 0), (1, 1)), "regions"),
        (lambda model: TrafficModel().fit(counts(lambda t: t * 0, 1).assign(seconds=0)), "seconds must be above 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(busy_south, act, cause):
    with pytest.raises(InputError, match=cause):
        act(busy_south)
