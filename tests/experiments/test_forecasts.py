import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from passerby.cli import main
from passerby.experiments.forecasts import evaluate_forecasts
from passerby.experiments.forecasts.baselines import ConstantVelocity
from passerby.experiments.forecasts.scores import periods, ratio_with_interval
from passerby.experiments.forecasts.windows import Horizon, fragments, split_in_time, windows
from passerby.tracks import Dataset, InputError, Tracks, as_paths

ROOT = Path(__file__).parents[2]


def circling(count=60, seconds=30.0, step=0.5):
    """People who walk at 1 m/s round a circle with a radius of 8 m. One starts every 10 s."""
    t, starts = np.arange(0, seconds, step), np.random.default_rng(0).uniform(0, 6.3, (count, 1))
    at, track = (8 * np.exp(1j * (starts + t / 8))).ravel(), np.arange(count).repeat(len(t))
    return pd.DataFrame({"track": track, "t": np.tile(t, count) + 10 * track, "x": at.real, "y": at.imag})


def test_scores_are_those_of_the_geometry_whatever_the_row_order():
    summary = evaluate_forecasts(Dataset.from_table(circling())).summary()
    straight = 8 + (np.exp(0j) - np.exp(-1j / 8)) * 8 * np.arange(0.5, 6.1, 0.5)
    errors = np.abs(straight - 8 * np.exp(1j * np.arange(0.5, 6.1, 0.5) / 8))
    scores = summary["predictors"]
    assert scores["constant-velocity"]["ade"]["mean"] == pytest.approx(errors.mean())
    assert scores["constant-velocity"]["fde"]["mean"] == pytest.approx(errors[-1])
    assert scores["default"]["ade_share"]["mean"] < 0.1
    shuffled = evaluate_forecasts(Dataset({"tracks": circling().sample(frac=1, random_state=0)})).summary()
    assert shuffled == summary


@pytest.mark.parametrize(
    ("seconds", "step", "expected"), [(40, 1, (3, 20, 1)), (40, 0.1, (2, 6, 0.5)), (6, 0.1, (2, 3, 0.5))]
)
def test_the_default_horizon_follows_the_rate_and_the_length(seconds, step, expected):
    assert Horizon.suiting(as_paths(circling(5, seconds, step), Tracks), None, None, None) == expected


def test_training_ends_before_the_test_begins_and_fragments_are_short():
    early, late = split_in_time(as_paths(circling(), Tracks))
    assert (len(early), len(late)) == (42, 18)
    assert early.t.max() <= late.t.min()
    assert fragments(late, 0).displacement() == pytest.approx(3.25, abs=0.3)


def test_no_window_spans_a_gap():
    table = circling()
    table = table[~(table["t"] - 10 * table["track"]).between(10, 24)]
    seen = windows(as_paths(table, Tracks), Horizon(2, 6, 0.5), 0).observed
    assert len(seen) == 60
    assert (seen.t[seen.last] - 10 * seen.ids).max() <= 3.5


def test_intervals_are_over_days_or_periods():
    day, unit = periods(np.arange(5).repeat(100) * 86400.0 + np.tile(np.arange(100), 5))
    assert (unit, day.max()) == ("days", 4)
    assert ratio_with_interval(day + 10.0, np.ones(500), day) == pytest.approx((12, 10.037, 13.963), abs=1e-3)
    assert periods(np.arange(500.0))[0].max() == 9


def test_a_predictor_sees_no_truth_and_needs_no_samples(office):
    class Plain(ConstantVelocity):
        def fit(self, data):
            assert list(data.tables) == ["tracks"]

        def paths(self, tracks, times, samples):
            paths = super().paths(tracks, times, 0)
            tracks.xy[:] = 0
            return paths

    scores = evaluate_forecasts(office, predictors=[Plain], observed=1, seconds=2).summary()["predictors"]
    assert scores["Plain"]["ade"] == scores["constant-velocity"]["ade"]
    assert "min_ade" not in scores["Plain"]
    assert scores["default"]["through_walls"]["mean"] == 0 < scores["Plain"]["through_walls"]["mean"]


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        (lambda *_: np.zeros(3), "shape"),
        (lambda *_: "far", "array of numbers"),
        (lambda _, tracks, times, __: np.full((len(tracks), 1, len(times), 2), np.nan), "not finite"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (None, "needs the methods"),
    ],
)
def test_a_faulty_predictor_is_named(paths, words):
    faulty = type("Faulty", (ConstantVelocity,), {"paths": paths})
    with pytest.raises(InputError, match=f"the predictor Faulty: .*{words}"):
        evaluate_forecasts(Dataset.from_table(circling()), predictors=[faulty])


def test_tracks_that_are_too_short_are_refused():
    with pytest.raises(InputError, match="shorter horizon"):
        evaluate_forecasts(Dataset.from_table(circling()), seconds=60)


@pytest.fixture
def run(monkeypatch, capsys):
    def command(*words):
        monkeypatch.setattr(sys, "argv", ["passerby", "forecasts", *map(str, words), "--json"])
        monkeypatch.setattr(sys, "path", sys.path.copy())
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 0
        return json.loads(capsys.readouterr().out)

    return command


def test_the_example_is_scored_by_the_command(run, tmp_path):
    circling().to_csv(data := tmp_path / "tracks.csv", index=False)
    example = f"{ROOT}/examples/slowing_down.py:SlowingDown"
    result = run("evaluate", data, "--test", data, "--predictor", example, "--fragments", "--out", tmp_path / "out")
    assert result["predictors"][example]["ade"]["mean"] > result["predictors"]["default"]["ade"]["high"]
    assert "60 of the test tracks are also training tracks" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_model_of_the_release_forecasts(run, tmp_path):
    model, data, out = ROOT / "tests/stored/v1/behaviours.model", tmp_path / "walk.csv", tmp_path / "paths.csv"
    data.write_text("track,t,x,y\nanna,10,0,0\nanna,12,2.4,0\n")
    run("predict", model, data, "--seconds=2", "--step=1", "--samples=2", "--out", out)
    table = pd.read_csv(out)
    assert list(table.columns) == ["track", "sample", "t", "x", "y"]
    assert table.iloc[:, :3].to_numpy().tolist() == [["anna", sample, t] for sample in range(3) for t in (13, 14)]
    assert table[["x", "y"]].to_numpy()[:2] == pytest.approx(np.array([[3.6, 0], [4.8, 0]]), abs=0.5)
