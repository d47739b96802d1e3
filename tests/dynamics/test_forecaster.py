import numpy as np
import pandas as pd
import pytest
import shapely

from passerby.dynamics.forecasts import DestinationPredictor, Forecaster, forecast_times
from passerby.dynamics.forecasts.walks import Walks
from passerby.experiments.forecasts.scores import through_walls
from passerby.experiments.forecasts.windows import fragments
from passerby.qsr import BehaviourModel
from passerby.tracks import Dataset, InputError, Tracks, World, as_paths
from passerby.tracks.world import landmark_table

LEFT, RIGHT = [(0, 0), (10, 0), (10, 12)], [(0, 0), (10, 0), (10, -12)]
TIMES = forecast_times(8, 1)


def walking(*routes, each=40, speed=1.0, noise=0.02, seed=0):
    rng, tables = np.random.default_rng(seed), []
    for number, route in enumerate(routes * each):
        line = shapely.LineString(np.array(route) + rng.normal(0, 5 * noise, 2))
        t = np.arange(0, line.length / speed + 1e-9, 0.25)
        x, y = (shapely.get_coordinates(line.interpolate(t * speed)) + rng.normal(0, noise, (len(t), 2))).T
        tables.append(pd.DataFrame({"track": number, "t": 60 * number + t, "x": x, "y": y}))
    return pd.concat(tables, ignore_index=True)


def person(*route, speed=1.0):
    return as_paths(walking(route, each=1, speed=speed, noise=0), Tracks)


@pytest.mark.parametrize("cut", [False, True], ids=["whole", "fragments"])
def test_a_person_is_forecast_to_turn_where_others_did(cut):
    tracks = as_paths(walking(LEFT, each=200), Tracks)
    paths = Forecaster().fit(fragments(tracks, 0) if cut else tracks).paths(person((3, 0), (6, 0)), TIMES)
    assert paths[0, 0, [1, 7]] == pytest.approx(np.array([[8, 0], [10, 4]]), abs=0.7)


def test_a_person_keeps_their_own_pace():
    paths = Forecaster().fit(walking([(0, 0), (30, 0)])).paths(person((1, 0), (5.2, 0), speed=1.4), [8])
    assert paths[0, 0, 0] == pytest.approx([5.2 + 8 * 1.4, 0], abs=0.7)


def test_samples_divide_as_people_did_and_the_best_path_takes_the_commoner_way():
    forecaster, seen = Forecaster().fit(walking(LEFT, LEFT, LEFT, RIGHT)), person((3, 0), (6, 0))
    y = forecaster.paths(seen, TIMES, 400)[0, :, -1, 1]
    assert y[0] > 3
    assert (y[1:] > 0).mean() == pytest.approx(0.75, abs=0.12)
    assert 0.55 < (y[1:61] > 0).mean() < 0.95
    assert forecaster.paths(seen, TIMES)[0, 0, -1, 1] == y[0]


def test_a_halt_is_forecast_also_by_a_stored_model(tmp_path):
    table = walking([(0, 0), (12, 0)])
    waiting = table.groupby("track").tail(1).assign(t=lambda rows: [t + np.arange(1, 20) for t in rows["t"]])
    table = pd.concat([table, waiting.explode("t").astype({"t": float})])
    BehaviourModel(n_behaviours=1).fit(table).save(tmp_path / "model")
    ends = BehaviourModel.load(tmp_path / "model").forecast(person((6, 0), (9, 0)), seconds=10, step=10)
    assert ends[["x", "y"]].to_numpy()[0] == pytest.approx([12, 0], abs=0.6)


@pytest.mark.parametrize("training", [None, walking([(50, 50), (60, 50)])], ids=["none", "elsewhere"])
def test_without_analogues_the_forecast_is_constant_velocity(training):
    forecaster = Forecaster() if training is None else Forecaster().fit(training)
    path = forecaster.paths(person((0, 0), (0, 3)), [0, 0.2, 5])[0, 0]
    assert path == pytest.approx(np.c_[[0] * 3, [3, 3.2, 8]], abs=1e-5)
    assert forecaster.paths(person((0, 0), (0, 3)).head(0), [5])[0, 0, 0] == pytest.approx([0, 0], abs=1e-5)


def test_without_tracks_the_map_and_the_landmarks_still_count():
    marks = landmark_table([("behind", "door", -4, 0), ("ahead", "door", 4, 4)])
    world = World(walls=(shapely.LineString([(5, -20), (5, 20)]),), landmarks=marks)
    forecaster, seen = Forecaster().fit(Dataset({"tracks": walking(LEFT)[:0]}, world)), person((0, 0), (3, 3))
    x, y = forecaster.paths(seen, TIMES)[0, 0, -1]
    assert 4.5 < x < 5
    assert y > 8
    assert isinstance(forecaster, DestinationPredictor)
    assert forecaster.destinations(seen)[0, 1] > 0.9


def test_furniture_is_not_entered_but_may_be_left():
    forecaster = Forecaster(World(furniture=(shapely.box(4, -1, 6, 1),)))
    assert forecaster.paths(person((0, 0), (3, 0)), [5])[0, 0, 0, 0] < 4
    assert forecaster.paths(person((2, 0), (5, 0)), [5])[0, 0, 0, 0] == pytest.approx(10)


@pytest.mark.parametrize("step", [0.2, 1, 5])
@pytest.mark.parametrize("trained", [False, True])
def test_no_path_goes_through_a_wall(office, step, trained):
    tracks, forecaster = as_paths(office, Tracks)[::10], Forecaster(office.world)
    paths = (forecaster.fit(office) if trained else forecaster).paths(tracks, forecast_times(20, step), 10)
    assert not through_walls(tracks.xy[tracks.last], paths, office.world).any()
    unmapped = Forecaster().paths(tracks, forecast_times(20, step))
    assert through_walls(tracks.xy[tracks.last], unmapped, office.world).mean() > 0.2


def test_a_target_area_and_a_later_map_stop_at_walls():
    world = World(walls=(shapely.LineString([(-5, 0.35), (40, 0.35)]),))
    table, seen = walking([(0, 0), (30, 0)]), person((3, 0), (6, 0))
    (grid,) = BehaviourModel(n_behaviours=1).fit(Dataset.from_table(table, world)).target_areas(seen)
    assert grid.values.sum() == pytest.approx(1)
    assert grid.values[grid.centres.imag > 0.35].sum() == 0
    model = BehaviourModel(n_behaviours=1).fit(table)
    assert model.forecast(seen, seconds=8, step=1, samples=50)["y"].max() > 0.35
    assert model.forecast(Dataset.from_table(seen.to_table(), world), seconds=8, step=1, samples=50)["y"].max() < 0.35


def test_row_order_origin_and_clock_have_no_effect():
    table, seen = walking(LEFT, RIGHT).round(2), as_paths(walking([(2, 0), (6, 0)], each=9, seed=1).round(2), Tracks)
    shift = np.array([412_345.67, 5_812_345.89])

    def moved(rows):
        return rows.assign(x=rows["x"] + shift[0], y=rows["y"] + shift[1], t=rows["t"] + 1.7e9)

    near = Forecaster().fit(table).paths(seen, TIMES, 5)
    far = Forecaster().fit(moved(table).sample(frac=1, random_state=0))
    assert far.paths(as_paths(moved(seen[::-1].to_table()), Tracks), TIMES, 5)[::-1] - shift == pytest.approx(
        near, abs=1e-3
    )


def test_batch_live_stored_and_plain_forecasts_are_the_same(tmp_path):
    table, seen = walking(LEFT, RIGHT), person((3, 0), (6, 0))
    expected = Forecaster().fit(table).paths(seen, TIMES, 3)[0]
    model = BehaviourModel(n_behaviours=2).fit(table[table["track"] < 30]).partial_fit(table[table["track"] >= 30])
    model.save(tmp_path / "model")
    live = model.live()
    live.update("a", seen.t[:5], seen.xy[:5])
    live.update("a", seen.t[5:], seen.xy[5:])
    assert live.forecast("a", TIMES, 3) == pytest.approx(expected)
    stored = BehaviourModel.load(tmp_path / "model").forecast(seen, seconds=8, step=1, samples=3)
    assert stored[["x", "y"]].to_numpy() == pytest.approx(expected.reshape(-1, 2))
    assert stored["t"].tolist() == list(3 + TIMES) * 4
    with pytest.raises(InputError, match="has had no update"):
        live.forecast("b", TIMES)


def test_walks_are_cut_at_gaps_and_jumps():
    t, x = [0, 1, 10, 11, 11.5, 12, 20], [0, 1, 2, 3, 30, 30.5, 31]
    walks = Walks.of(as_paths(pd.DataFrame({"track": 0, "t": t, "x": x, "y": 0}), Tracks))
    assert walks.lengths.tolist() == [3, 3, 2]
    assert walks.at.real.tolist() == [0, 0.5, 1, 2, 2.5, 3, 30, 30.5]


@pytest.mark.parametrize(
    ("times", "samples", "words"),
    [([], 0, "rising"), ([2, 1], 0, "rising"), ([np.nan], 0, "rising"), ([1], -1, "0 or more"), ([1], 10**9, "limit")],
)
def test_bad_requests_are_refused(times, samples, words):
    with pytest.raises(InputError, match=words):
        Forecaster().paths(person((0, 0), (3, 0)), times, samples)


def test_times_reach_the_horizon_whatever_the_rounding():
    assert forecast_times(0.3, 0.1).tolist() == [0.1, 0.2, 0.3]
    assert forecast_times(5, 2).tolist() == [2, 4]
