import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from passerby.cli import main
from passerby.tracks import InputError, fetching, load


@pytest.fixture
def passerby(tmp_path, monkeypatch, capsys):
    """Runs a command with --json, and gives its result; or the message, if it must be refused."""
    monkeypatch.chdir(tmp_path)

    def run(command, refused=False):
        monkeypatch.setattr(sys, "argv", ["passerby", *shlex.split(command), "--json"])
        with pytest.raises(SystemExit, match="2" if refused else "0"):
            main()
        printed = capsys.readouterr()
        return printed.err if refused else json.loads(printed.out)

    return run


@pytest.fixture
def hall_map(tmp_path):
    Image.fromarray(np.pad(np.full((160, 240), 254, np.uint8), 4)).save(tmp_path / "m.png")
    (tmp_path / "m.yaml").write_text("image: m.png\nresolution: 0.05\norigin: [0, 0, 0]\n")
    (tmp_path / "marks.csv").write_text("name,type,x,y\ndoor,exit,1,4\nmine,desk,11,7\n")


def test_the_messages_lead_to_an_import_that_exports_again(passerby, hall_map):
    frames = np.arange(101)
    pd.DataFrame({"id": 3, "frame": frames, "x": np.where(frames == 7, np.nan, frames * 5), "y": 200}).to_csv("in.csv")
    assert "--column track=id --fps RATE" in passerby("import in.csv --out data", refused=True)
    command = "import in.csv --out data --column track=id --fps 25"
    assert "centimetres (--unit cm)" in passerby(command, refused=True)
    assert "OURS=THEIRS" in passerby(f"{command} --column x", refused=True)
    assert not Path("data").exists()
    understood = passerby(f"{command} --unit 0.01 --map m.yaml --landmarks marks.csv")
    expected = {"tracks": 1, "duration_s": 4, "rate_hz": 25, "extent_m": [5, 0], "walking_speed_m_s": 1.25}
    assert understood.items() >= {**expected, "landmarks": 2, "dropped_rows": {"missing value": 1}}.items()
    assert len(load("data").world.walls) == 1
    for format in ("csv", "trajnet"):
        assert passerby(f"export data --format {format} --out out.{format}")["rows"] == 100
        assert passerby(f"import out.{format} --out back --force").items() >= expected.items()
    assert "--force" in passerby("export data --format csv --out out.csv", refused=True)
    assert "replace the input" in passerby("export data --format csv --out data --force", refused=True)
    assert "a part of the dataset" in passerby(
        "export data --format csv --out data/tracks.parquet --force", refused=True
    )


def test_from_map_says_which_landmarks_it_proposed(passerby, hall_map):
    made = passerby("scenario from-map m.yaml --landmarks marks.csv --out s.yaml")
    assert (made["landmarks"], made["proposed"]) == (7, ["kitchen", "meeting_table", "printer", "washroom", "cabinet"])


def test_licence_and_citation_are_shown_by_list_and_by_fetch(passerby, monkeypatch):
    listed = passerby("data list")
    assert all(facts["licence"] and facts["citation"] for facts in listed.values())
    assert "did you mean 'lincoln'" in passerby("data fetch lincon --out here", refused=True)
    monkeypatch.setattr(fetching, "fetch", lambda name, folder, **options: folder / name)
    assert passerby("data fetch all --out here")["thor"] == listed["thor"] | {"out": "here/thor"}


def test_one_failing_source_does_not_stop_the_others(passerby, monkeypatch):
    tried = []

    def fetch(name, folder, **options):
        tried.append(name)
        if name == "eth":
            raise InputError("eth has moved")

    monkeypatch.setattr(fetching, "fetch", fetch)
    assert "eth has moved" in passerby("data fetch all --out here", refused=True)
    assert tried == list(fetching.sources())


@pytest.mark.parametrize("option", ["--robot 9", "--robot-poses robot.csv"])
def test_encounters_are_found_with_the_robot_of_an_import(passerby, option):
    t = np.arange(50) / 10
    (robot := pd.DataFrame({"t": t, "x": 6 - t / 2, "y": 0.0})).to_csv("robot.csv")
    tracks = [robot.assign(track=1, x=1.2 * t, y=0.8), robot.assign(track=9)]
    pd.concat(tracks if option == "--robot 9" else tracks[:1]).to_csv("in.csv")
    assert passerby(f"import in.csv {option} --out data").items() >= {"tracks": 1, "robot_poses": 50}.items()
    assert passerby("encounters find data --out found")["encounters"] == 1
