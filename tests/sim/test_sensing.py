import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from passerby.core.cells import Segment
from passerby.core.jit import kernel
from passerby.experiments import published
from passerby.scenarios.schema import Lidar
from passerby.sim import observe, simulate
from passerby.sim.sensing.lidar import build_scanner, scan
from passerby.sim.state import Body
from passerby.tracks import Dataset, Tracks, as_paths, load

ROOM = [[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]
compiled_scan = kernel(scan)


def errors(data):
    """Each seen pose's offset from the one person's true position."""
    truth, seen = data.truth, data.tracks
    return (seen["x"] + 1j * seen["y"]).to_numpy() - np.interp(seen["t"], truth["t"], truth["x"] + 1j * truth["y"])


def test_with_every_fault_off_the_track_is_the_truth(hall):
    data = simulate(hall())
    assert (data.tracks["track"] == 0).all()
    assert len(data.tracks) == 3000
    assert np.abs(errors(data)).max() < 1e-9
    assert (data.tracks["chunk"] == np.arange(3000) // 10).all()


def test_range_and_field_of_view_limit_what_is_seen(hall):
    seen = simulate(hall(sensor={"range": 6, "field_of_view": 0.8})).tracks
    offset = (seen["x"] + 1j * seen["y"]).to_numpy() - (0.6 + 1j)
    assert 0.39 < np.angle(offset).max() <= 0.4
    seen = simulate(hall(sensor={"range": 6})).tracks
    assert 5.97 < np.hypot(seen["x"] - 0.6, seen["y"] - 1).max() <= 6


def test_walls_hide_people_but_furniture_does_not(hall):
    assert simulate(hall(world__walls=[ROOM, [[3, 0], [3, 4.5]]])).tracks.empty
    assert len(simulate(hall(world__furniture=[[3, 0, 3.5, 4.5]])).tracks) == 3000


def test_people_hide_each_other_and_the_seated_are_missed(hall):
    sitting = {"near": {"home": "west"}, "far": {"home": "east"}}
    line = {"people": sitting, "robot__patrol": [{"at": [0.5, 3], "heading": 0}]}
    assert simulate(hall(**line)).labels.empty
    assert simulate(hall(**line, sensor__sees_seated=True)).labels["person"].tolist() == [0]
    assert len(simulate(hall(**line, sensor__sees_seated=True, sensor__people_occlude=False)).labels) == 2


def test_noise_has_its_size_and_its_memory(hall):
    noise = errors(simulate(hall(tracker__noise=0.05, tracker__noise_time=0.4), seconds=1200)).real
    assert noise.std() == pytest.approx(0.05, rel=0.06)
    assert np.corrcoef(noise[10:], noise[:-10])[0, 1] == pytest.approx(np.exp(-1), abs=0.06)


def test_drift_changes_only_while_the_robot_drives(hall):
    standing = errors(simulate(hall(tracker__drift=0.1)))
    assert np.abs(standing - standing[0]).max() < 1e-9 < abs(standing[0])
    driving = simulate(hall(tracker__drift=0.1, robot__patrol=[{"at": [1, 1]}, {"at": [4, 5]}]), seconds=3000)
    assert errors(driving).real.std() == pytest.approx(0.1, rel=0.25)


def test_misses_confirmation_and_breaks(hall):
    missed = simulate(hall(tracker__misses=0.2))
    assert len(missed.tracks) == pytest.approx(2400, rel=0.04)
    assert len(missed.labels) == 1
    assert simulate(hall(tracker__confirmation=1.0)).tracks["t"].min() == 9 * 3600 + 1.0
    broken = simulate(hall(tracker__breaks=0.5), seconds=1200)
    walked = np.hypot(broken.truth["x"].diff(), broken.truth["y"].diff()).sum()
    assert len(broken.labels) == pytest.approx(0.5 * walked, rel=0.12)


def test_the_labels_own_up_to_switches_and_false_tracks(hall):
    people = {"a": {"route": ["south", "north"]}, "b": {"route": ["north", "south"]}}
    assert (simulate(hall(people=people)).labels["purity"] == 1).all()
    data = simulate(
        hall(people=people, world__furniture=[[9, 1, 10, 2]], tracker__switches=5, tracker__false_tracks=60)
    )
    assert (data.labels["purity"] < 1).any()
    poses = pd.merge_asof(
        data.tracks, data.table("spans").sort_values("start"), left_on="t", right_on="start", by="track"
    )
    assert data.table("spans")["poses"].sum() == len(poses)
    real = poses.dropna(subset="person").astype({"person": "int32"}).merge(data.truth, on=["person", "t"])
    assert len(real) > 4000
    assert np.allclose(real[["x_x", "y_x"]], real[["x_y", "y_y"]])
    false = data.tracks[data.tracks["track"].isin(data.labels.query("is_false")["track"])]
    assert len(false) == poses["person"].isna().sum() > 0
    assert set(false["x"]) <= {9, 10}


def test_the_default_tracker_is_calibrated_to_the_first_papers_deployment(office):
    reach = as_paths(office, Tracks).displacement()
    assert reach[reach >= 1].mean() == pytest.approx(published.DISPLACEMENT["mean"], rel=0.2)
    assert np.median(reach[reach >= 1]) == pytest.approx(published.DISPLACEMENT["median"], rel=0.2)
    assert 20_000 < len(reach) * 10 < 100_000  # in thirty days, from these three


@given(st.integers(0, 10_000), st.sampled_from([1.0, np.pi, 4.5, 2 * np.pi]), st.sampled_from([2, 91, 360]))
def test_the_lidar_equals_shapely(seed, field_of_view, beams):
    rng = np.random.default_rng(seed)
    segments, bodies, forward = Segment.array(6), Body.array(4), np.exp(1j * rng.uniform(-4, 4))
    segments["start"], segments["span"] = rng.uniform(-5, 5, (2, 6, 2)).view(np.complex128)[..., 0]
    bodies["at"][1:] = rng.uniform(0.45, 5, 3) * np.exp(1j * rng.uniform(-4, 4, 3))
    bodies["present"], bodies["radius"] = True, 0.3
    scanner = build_scanner(Lidar(beams=beams, field_of_view=field_of_view, range=4), 6)
    starts, spans = (np.pad(segments[name], (0, 2)) for name in ("start", "span"))
    nearest = compiled_scan(scanner, starts, spans, 6, bodies, forward)

    def line(*points):
        return shapely.LineString([(z.real, z.imag) for z in points])

    discs = [shapely.Point(z.real, z.imag).buffer(0.3, quad_segs=500) for z in bodies["at"][1:]]
    things = np.array([*(line(s["start"], s["start"] + s["span"]) for s in segments), *discs])
    ways = np.exp(1j * np.linspace(-field_of_view / 2, field_of_view / 2, beams))
    rays = np.array([line(0, 4 * forward * way) for way in ways])[:: beams // 40 + 1, None]
    expected = np.fmin.reduce(
        shapely.distance(shapely.Point(0, 0), shapely.intersection(rays, things)), axis=1, initial=4
    )
    assert 1 / scanner.nearness[: beams : beams // 40 + 1] == pytest.approx(expected, abs=1e-3)
    assert nearest == pytest.approx(1 / scanner.nearness.max())


def test_the_nearest_range_is_recorded_at_every_step(hall):
    robot = simulate(hall(sensor__lidar={})).robot
    assert len(robot) == 3000
    assert np.allclose(robot["nearest_range"], 1.0)  # the south wall, which the last beam meets squarely


def test_observed_tracks_are_the_recorded_ones_with_their_destination(hall):
    t = np.arange(0, 8.1, 0.4)
    east = pd.DataFrame({"track": "e", "t": 1.7e9 + t, "x": 2 + t, "y": 3.0})
    west = pd.DataFrame({"track": "w", "t": 1.7e9 + 20 + t, "x": 10 - t, "y": 3.0})
    data = observe(Dataset.from_table(pd.concat([east, west])), hall(sensor__range=6))
    assert data.labels[["person", "origin", "destination"]].to_numpy().tolist() == [
        ["e", "west", "east"],
        ["w", "east", "west"],
    ]
    first = data.tracks.query("track == 0")
    assert first["x"].to_numpy() == pytest.approx(2 + first["t"].to_numpy() - 1.7e9, abs=1e-5)
    assert first["x"].max() == pytest.approx(0.6 + 32**0.5, abs=0.05)
    assert len(data.truth) == 2 * len(t)


@pytest.mark.parametrize("name", ["eth", "edinburgh"])
def test_real_people_get_partial_tracks_with_known_destinations(real_data, name):
    whole = load(real_data / name)
    data = observe(whole)
    assert np.median(as_paths(data, Tracks).displacement()) < 0.3 * np.median(as_paths(whole, Tracks).displacement())
    assert data.labels["destination"].notna().mean() > 0.8
