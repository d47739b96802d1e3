import subprocess
import sys
import time

import pandas as pd
import pytest

from passerby.experiments import runs
from passerby.experiments.behaviours.methods import METHODS
from passerby.experiments.studies.settings import prepare
from passerby.experiments.sweeps import Sweep
from passerby.report.sweeps import write_sweep
from passerby.tracks import InputError

GRID = """
study: behaviours
settings: {scenario: office, run.seconds: 6000, model.n_behaviours: 4}
grid:
  sensor.range: [0.1, 10, 14]
  method: [default, constant velocity]
seeds: 2
"""


def sweep(folder, text):
    (folder / "grid.yaml").write_text(text)
    return Sweep(folder / "grid.yaml")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return sweep(tmp_path_factory.mktemp("grid"), GRID)


@pytest.fixture(scope="module")
def serial(grid):
    return grid.run(workers=1)


@pytest.fixture
def counted(monkeypatch):
    """The seeds of the runs that this process makes."""
    seeds, run = [], runs._measure
    monkeypatch.setattr(runs, "_measure", lambda study, seed: seeds.append(seed) or run(study, seed))
    return seeds


def test_the_table_is_tidy_and_a_run_without_tracks_says_so(serial):
    assert list(serial) == ["sensor.range", "method", "seed", "measure", "value", "error"]
    assert not serial.duplicated(["sensor.range", "method", "seed", "measure"]).any()
    failed = serial[serial["error"].notna()]
    assert failed["sensor.range"].tolist() == [0.1] * 4
    assert failed["error"].str.contains("tracks move 1 m").all()
    accuracies = serial.query("measure == 'destination accuracy'")["value"]
    assert (len(accuracies), accuracies.nunique() > 4) == (8, True)


def test_a_killed_sweep_resumes_where_it_stopped(grid, serial, tmp_path, counted):
    out = tmp_path / "out"
    command = ["-c", "from passerby.cli import main; main()", "sweep", grid.path, "--workers", "1", "--out", out]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(tmp_path.glob("out.partial/runs/*.json"))) < 2:
            time.sleep(0.005)
        process.kill()
    finished = len(list(tmp_path.glob("out.partial/runs/*.json")))
    assert finished >= 2
    assert not out.exists()
    with pytest.raises(InputError, match="a cluster has its own"):  # a slip must not cost the finished runs
        write_sweep(grid, out, workers=1, scheduler="unused")

    table, findings = write_sweep(grid, out, workers=1)
    assert len(counted) == 12 - finished
    pd.testing.assert_frame_equal(table, serial, check_exact=True)
    pd.testing.assert_frame_equal(pd.read_csv(out / "results.csv"), serial)
    assert findings[1].startswith("4 of them failed")
    assert (out / "report.html").read_text().count("<img") == 1
    assert [path.name for path in (*tmp_path.iterdir(), *out.iterdir()) if path.is_dir()] == ["out"]


def test_a_journal_serves_only_the_same_settings_and_data(tmp_path, counted):
    text = "study: relations\nsettings: {data: walk.csv, calculus: mos}\ngrid: {tolerance: %s}"

    def moving(tolerances):
        table = sweep(tmp_path, text % tolerances).run(workers=1, journal=tmp_path / "runs")
        return table.query("measure == 'share of m'")["value"].tolist(), len(counted)

    (tmp_path / "walk.csv").write_text("track,t,x,y\n1,0,0,0\n1,1,1,0\n")
    assert moving([0.5]) == ([1], 1)
    assert moving([2, 0.5]) == ([0, 1], 2)
    (tmp_path / "walk.csv").write_text("track,t,x,y\n1,0,0,0\n1,1,0.25,0\n")
    assert moving([0.5]) == ([0], 3)


def test_two_processes_give_the_serial_table(grid, serial):
    pd.testing.assert_frame_equal(grid.run(workers=2), serial, check_exact=True)


def test_a_cluster_gives_the_serial_table_even_if_a_worker_is_killed_midway(grid, serial):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=0, **local) as cluster, distributed.Client(cluster) as client:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen([*command, "--name", f"w{n}"], stderr=subprocess.DEVNULL) for n in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            lost = []

            def kill_a_busy_worker(share):
                busy = [one for one in list(cluster.scheduler.workers.values()) if one.processing]
                if share >= 0.25 and busy and not lost:
                    lost.append(workers[int(busy[0].name[1])])
                    lost[0].kill()

            table = grid.run(scheduler=address, progress=kill_a_busy_worker)
            assert [worker.wait() for worker in lost] == [-9]
            pd.testing.assert_frame_equal(table, serial, check_exact=True)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("grid: {sensor.range: [3, -1]}", "sensor.range: should be greater than"),
        ("grid: {sensor.range: 3}", "line 3: grid.sensor.range: should be a valid list"),
        ("grid: {sensor.range: [3, 3.0]}", "appears twice"),
        ("grid: {scenario: [corridor]}", "both among the settings and in the grid"),
        ("grid: {a: &n [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *n, c: *n, d: *n, e: *n}", "past the limits"),
        ("seeds: 99999999999", "their number from 1 to 10,000"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(tmp_path, rest, message):
    with pytest.raises(InputError, match=message):
        sweep(tmp_path, f"study: tracks\nsettings: {{scenario: office}}\n{rest}")


@pytest.mark.parametrize("method", METHODS)
def test_every_behaviour_method_can_be_studied(method, tmp_path):
    assert prepare("behaviours", {"scenario": "office", "method": method}, tmp_path).method == method
