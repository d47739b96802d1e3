import pandas as pd
import pytest

from passerby.sim import simulate, simulation
from passerby.tracks import InputError
from passerby.tracks.classes import encounter_classes

MORNINGS = {"clock.hours": ["09:00", "10:30"]}


def assert_same(first, second):
    assert set(first.tables) == set(second.tables)
    for name in first.tables:
        pd.testing.assert_frame_equal(first.table(name), second.table(name), check_exact=True, check_dtype=False)


@pytest.mark.parametrize(
    ("scenario", "length"),
    [
        ("office", {"days": 3, "overrides": MORNINGS}),
        ("corridor", {"encounters": 40}),
        ("encounters", {"encounters": 45}),
    ],
)
def test_the_seed_decides_the_data_and_the_workers_do_not(scenario, length, tmp_path):
    alone = simulate(scenario, workers=1, **length)
    assert_same(alone, simulate(scenario, workers=3, out=tmp_path / "data", **length))
    assert not alone.tracks.equals(simulate(scenario, seed=1, **length).tracks)
    if "encounters" in length:
        assert alone.encounters["encounter"].unique().tolist() == list(range(length["encounters"]))
    else:
        assert alone.labels["track"].tolist() == sorted(alone.tracks["track"].unique())


def test_changing_the_sensor_leaves_the_truth_identical(tmp_path):
    other = {"sensor": {"range": 3, "field_of_view": 1, "lidar": {}}, "tracker.noise": 0.2}
    for name, changes in {"a": {}, "b": other}.items():
        simulate("office", days=2, overrides=MORNINGS | changes, out=tmp_path / name)
    same = {
        f: (tmp_path / f"a/{f}.parquet").read_bytes() == (tmp_path / f"b/{f}.parquet").read_bytes()
        for f in ("truth", "tracks")
    }
    assert same == {"truth": True, "tracks": False}


def test_changing_the_robot_leaves_the_plans_as_they_were():
    a, b = (
        simulate("office", overrides={"robot.policy": policy}).table("walks") for policy in ("non-stopping", "random")
    )
    a, b = (walks.sort_values(["person", "start"])[["person", "activity", "destination"]] for walks in (a, b))
    assert a.to_numpy().tolist() == b.to_numpy().tolist()


@pytest.mark.parametrize(("seed", "days_run"), [(0, [2, 3]), (1, [0, 1, 2, 3])])
def test_an_interrupted_run_resumes_if_it_is_the_same_run(tmp_path, monkeypatch, seed, days_run):
    real, ran, breaks_at = simulation.simulate_day, [], [2]

    def day(scenario, site, seed, number, steps):
        ran.append(number)
        for batch in real(scenario, site, seed, number, steps):
            yield batch
            if number in breaks_at:
                raise KeyboardInterrupt

    monkeypatch.setattr(simulation, "simulate_day", day)
    with pytest.raises(KeyboardInterrupt):
        simulate("corridor", days=4, workers=1, out=tmp_path / "data")
    assert [path.name for path in tmp_path.iterdir()] == ["data.partial"]
    ran.clear()
    breaks_at.clear()
    resumed = simulate("corridor", days=4, seed=seed, workers=1, out=tmp_path / "data")
    assert ran == days_run
    assert_same(resumed, simulate("corridor", days=4, seed=seed))
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_run_that_can_have_no_encounters_stops_and_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="no encounter in"):
        simulate("corridor", overrides={"people.waiter.count": 0, "clock.hours.1": "09:01"}, out=tmp_path / "data")
    assert not list(tmp_path.iterdir())


def test_corridor_encounters_lie_between_the_lines_and_look_like_their_label(corridor):
    rows = corridor.encounters
    assert rows["human_x"].between(1.98, 7.52).all()
    ways = rows.groupby("encounter")[["human_x", "robot_x"]].agg(lambda x: x.iloc[-1] - x.iloc[0])
    driving = ways["robot_x"].abs() > 0.5
    opposed = (ways["human_x"] * ways["robot_x"] < 0)[driving]
    assert (opposed == (encounter_classes(corridor) == "head_on")[driving]).mean() > 0.97


def test_staging_makes_every_kind_at_varied_rates(staged):
    assert encounter_classes(staged).value_counts().tolist() == [100] * 6
    steps = staged.encounters.groupby("encounter")["t"].diff().round(2).dropna()
    assert (steps.min(), steps.max()) == (0.04, 0.24)


def test_a_shortened_day_keeps_its_errands():
    walks = simulate("office", overrides={"clock.hours": ["09:00", "12:00"]}).table("walks")
    assert (walks["activity"] == "printer").sum() > 0.6 * 4 * 20


@pytest.mark.parametrize("file", ["truth.parquet", "finished.json"])
@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:99] + bytes(40) + old[139:], None])
def test_a_day_that_a_power_cut_damaged_is_run_again(tmp_path, file, damage):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    options = {"days": 3, "workers": 1, "overrides": {"clock.hours.1": "09:02"}}
    with pytest.raises(KeyboardInterrupt):
        simulate("corridor", out=tmp_path / "data", progress=interrupt, **options)
    damaged = tmp_path / "data.partial/days/1" / file
    damaged.write_bytes(damage(damaged.read_bytes())) if damage else damaged.unlink()
    assert_same(simulate("corridor", out=tmp_path / "data", **options), simulate("corridor", **options))
