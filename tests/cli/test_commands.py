import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from passerby.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["passerby", *shlex.split(command)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out) if "--json" in command else printed.out

    return run


def test_from_an_office_to_predictions_and_a_report(run):
    simulated = run("simulate office --seconds 14000 --set sensor.range=9 --seed 3 --out office --json")
    manifest = json.loads(Path("office/manifest.json").read_text())
    assert (manifest["seed"], manifest["scenario"]["sensor"]["range"]) == (3, 9)
    assert run("behaviours fit office --k 7 --out m --json")["k"] == 7
    run("behaviours predict m office --out p.csv")
    table = pd.read_csv("p.csv")
    assert list(table)[:4] == ["track", "behaviour", "destination", "novelty"]
    assert len(table) == simulated["tracks"] > table["behaviour"].count() > 0
    scores = run("behaviours evaluate office --out report --json")["methods"]
    assert scores["default"]["occupancy F1"]["mean"] > scores["default"]["occupancy F1, by chance"]["high"]
    assert Path("report/report.html").read_text().count("<img") >= 5
    shown = run("view office --behaviours m --no-fit --start 36000 --end 36300 --out replay.html --json")
    assert 36000 <= shown["start"] < shown["end"] <= 36300
    assert shown["models"][0] == "Behaviours are from the model that was given."
    assert "<dt>seed</dt><dd>0</dd>" in Path("report/report.html").read_text()
    assert run("encounters find office --truth --out met --json")["encounters"] > 10


def test_from_a_corridor_to_classes_and_a_report(run):
    run("simulate corridor --encounters 60 --out corridor")
    pools = "--class head_on --class overtaking=human_overtakes,robot_overtakes"
    assert set(run(f"encounters fit corridor {pools} --preset paper --out m --json")["classes"]) == {
        "head_on",
        "overtaking",
    }
    pd.read_parquet("corridor/encounters.parquet").drop(columns="label").to_csv("plain.csv", sep=";", index=False)
    run("encounters classify m plain.csv --ongoing --out c.csv")
    assert pd.read_csv("c.csv").count().to_dict() == {"encounter": 60, "predicted": 60, "confidence": 60}
    assert len(run(f"encounters evaluate corridor {pools} --out report --json")["grid"]) == 12
    assert max(gap["mean"] for gap in run("compare corridor plain.csv --out gaps --json")["gaps"]) < 1e-6
    run("relations corridor --calculus qtc_c_full --out r.csv")
    assert list(pd.read_csv("r.csv")) == ["encounter", "t", "a", "b", "relation"]


def test_scenarios_are_listed_shown_made_and_checked(run):
    listed = run("scenario list --json")
    assert set(listed) > {"office", "corridor", "encounters", "benchmark-10", "benchmark-100", "circle-crossing"}
    assert all(listed.values())
    Path("mine.yaml").write_text(run("scenario show corridor --resolved"))
    assert run("scenario show mine.yaml --json") == run("scenario show corridor --json")
    run("scenario generate --seed 2 --desks 5 --out floor.yaml")
    assert run("scenario check floor.yaml --json")["problems"] == []
    assert "world.landmarks.counter" in run("scenario check mine.yaml --set world.landmarks.counter.at=[4,0.2]", 2)
    assert Path("mine.check.png").read_bytes().startswith(b"\x89PNG")


def test_the_same_commands_run_on_real_data(run, real_data):
    assert run(f"import {real_data}/edinburgh --out whole --json")["tracks"] == 1262
    run("observe whole --out seen")
    run(f"behaviours fit seen --landmarks {real_data}/edinburgh/landmarks.csv --out m")
    assert run(f"behaviours predict m {real_data}/edinburgh/tracks.01Jul.txt --out p.csv --json")["judged"] > 1200
    assert run(f"encounters fit {real_data}/lincoln --out e --json")["classes"]["head_on"] == 60


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("import absent.csv --out out", "absent.csv: no such file"),
        ("import wrong.csv --out out", "wrong.csv: no column t"),
        ("behaviours fit empty.csv --out out", "empty.csv: no tracks"),
        ("behaviours fit one.csv --out out", "one.csv: only 1 of the 1 tracks"),
        ("behaviours evaluate one.csv --out out", "an evaluation needs 30"),
        ("behaviours predict one.csv wrong.csv --out out", "one.csv: not a Passerby model"),
        ("encounters fit one.csv --out out", "one.csv: there are no encounters"),
        ("simulate typo.yaml --out out", "typo.yaml: line 2: sensr: unknown key; did you mean 'sensor'?"),
        ("simulate office --days 1 --seconds 5 --out out", "only one of days, seconds and encounters"),
        ("simulate office --encounters 5 --out out", "records none"),
        ("relations one.csv --calculus qtcc --out out", "did you mean 'qtc_c'"),
        ("relations one.csv --calculus qdc --out wrong.csv", "wrong.csv exists; replace it with --force"),
        ("relations one.csv --calculus qdc --out one.csv --force", "would replace the input"),
        ("view one.csv --out out", "must end in .html or .gif"),
        ("view one.csv --encounters wrong.csv --out out.html", "wrong.csv: not a Passerby model"),
        ("import one.csv --out wrong.csv/out", "wrong.csv"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_no_output(run, command, message):
    files = {
        "wrong.csv": "track,time,x,y\n1,0,0,0\n",
        "empty.csv": "track,t,x,y\n",
        "one.csv": "track,t,x,y\n1,0,0,0\n1,2,2,0\n",
        "typo.yaml": "extends: office\nsensr: {}\n",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    assert message in run(command, 2)
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_help_imports_nothing_heavy():
    code = "import sys, passerby.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
