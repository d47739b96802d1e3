import json
import sys

import numpy as np
import pandas as pd
import pytest

from passerby.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["passerby", "traffic", *command.split(), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out)

    return run


def write_hall(file, start=0):
    """Most people cross along y = 0, and a few along the lines beside it."""
    x = np.arange(-15, 15.0)
    lanes = np.resize([0, 0, 0, 0, 0, 0, 0, 0, 1, -1, 2, -2, 3], 400)
    walks = (pd.DataFrame({"track": n, "t": start + 6 * n + x + 15, "x": x, "y": y}) for n, y in enumerate(lanes))
    pd.concat(walks).to_csv(file, index=False)


def test_fit_update_and_route(run):
    write_hall("monday.csv")
    write_hall("tuesday.csv", 86_400)
    run("fit monday.csv --out model")
    assert run("fit tuesday.csv --update model --out model --force")["days"] == 2
    found = run("route model --start -14,0 --goal 13,0 --time 00:10 --out route.csv")
    assert found["route"]["expected_intrusions_at_1_m_s"] < 0.5 * found["shortest"]["expected_intrusions_at_1_m_s"]
    assert pd.read_csv("route.csv").iloc[[0, -1]].to_numpy().tolist() == [[-14, 0], [13, 0]]
    assert "--start takes X,Y" in run("route model --start 3 --goal 13,0 --out other.csv", 2)
    assert "not a Passerby model" in run("route monday.csv --start 0,0 --goal 13,0 --out other.csv", 2)


def test_evaluate_reports_routes_and_baselines(run, tmp_path):
    write_hall("hall.csv")
    found = run("evaluate hall.csv --trips 5 --out report")
    intrusions = {row["method"]: row["mean"] for row in found["routes"] if row["measure"] == "intrusions"}
    assert intrusions["traffic model"] < min(intrusions["shuffled"], 0.8)
    assert {"no time", "hourly means", "FreMEn", "raw counts"} <= {row["method"] for row in found["likelihoods"]}
    assert {"traffic.pdf", "rhythm.pdf", "encounters.pdf"} <= {file.name for file in (tmp_path / "report").iterdir()}
