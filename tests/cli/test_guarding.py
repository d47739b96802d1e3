import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from passerby.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("walk.csv").write_text("track,t,x,y,width,length\np,0,0,0,1,1\np,1,1,0,1,1\nq,0,2,0,1,1\nq,1,2,0,1,1\n")
    return lambda command: CliRunner().invoke(app, command, catch_exceptions=False)


def test_check_records_passes_and_then_exits_with_1_on_drift(run):
    Path("draft.yaml").write_text(
        "checks:\n  mine: {study: tracks, settings: {data: walk.csv}}\n"
        "  public: {study: tracks, settings: {data: $PASSERBY_DATA/eth}, expect: {tracks: 360}}"
    )
    assert run("check draft.yaml --data . --record b.yaml").exit_code == 0
    passed = run("check b.yaml --data .")
    assert passed.exit_code == 0
    assert "poses: measured 4, expected 4" in passed.stdout
    assert "skipped public" in passed.stdout
    Path("walk.csv").write_text(Path("walk.csv").read_text() + "q,2,2,0,1,1\n")
    drifted = run("check b.yaml --data . --json")
    found = json.loads(drifted.stdout)
    assert (drifted.exit_code, found["passed"], list(found["skipped"])) == (1, False, ["public"])
    assert [(row["expected"], row["measured"]) for row in found["results"] if row["measure"] == "poses"] == [(4, 5)]


def test_a_sweep_keeps_its_users_text_as_text(run):
    for name in ("=<i>$x^$.csv", "other.csv"):
        Path(name).write_text(Path("walk.csv").read_text())
    Path("g.yaml").write_text("study: tracks\ngrid: {data: ['=<i>$x^$.csv', other.csv]}")
    assert json.loads(run("sweep g.yaml --workers 1 --out out --json").stdout)["failed"] == 0
    assert "<i>" not in Path("out/report.html").read_text()
    assert pd.read_csv("out/results.csv")["data"][0] == "'=<i>$x^$.csv"


def test_relations_of_boxes_and_of_three(run):
    Path("marks.csv").write_text("name,type,x,y\ndoor,door,2,5\n")
    run("relations walk.csv --calculus rcc8 --out boxes.csv")
    assert Path("boxes.csv").read_text().split() == ["t,a,b,relation", "0,p,q,dc", "1,p,q,ec", "0,q,p,dc", "1,q,p,ec"]
    run("relations walk.csv --calculus tpcc --landmarks marks.csv --out three.csv")
    assert Path("three.csv").read_text().split()[:2] == ["t,a,b,c,relation", "0,p,q,door,dsl"]
