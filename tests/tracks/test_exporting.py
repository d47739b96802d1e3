import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passerby.tracks import Dataset, InputError, export, load


def walkers(ids, start=0.0, step=0.04, poses=50):
    steps = np.delete(np.arange(poses + 5), np.s_[2:7])  # with a gap
    parts = [
        pd.DataFrame({"track": name, "t": start + (steps + 3 * n) * step, "x": steps * step * 1.3, "y": n / 3})
        for n, name in enumerate(ids)
    ]
    return Dataset.from_table(pd.concat(parts))


names = st.sampled_from(["anna", "=1+1", "-x", 'a "b", c', "007", "é/1", "#1", "NA"])


@pytest.mark.parametrize("format", ["csv", "trajnet", "ros2"])
@settings(max_examples=8)
@given(
    st.lists(names, min_size=1, max_size=3, unique=True)
    | st.lists(st.integers(0, 10**17), min_size=1, max_size=3, unique=True),
    st.sampled_from([0.0, 1_700_000_000.0]),
    st.sampled_from([0.04, 0.4, 1 / 9]),
    st.integers(8, 30),
)
def test_an_export_reads_back_as_it_was(tmp_path_factory, format, ids, start, step, poses):
    if format == "ros2":
        pytest.importorskip("rosbags")
    data, out = walkers(ids, start, step, poses), tmp_path_factory.getbasetemp() / f"out.{format}"
    assert export(data, out, format=format, force=True) == len(data.tracks)
    back = load(out).tracks
    assert back["track"].tolist() == data.tracks["track"].tolist()
    shift = step / 2 if format == "trajnet" else 1e-6  # whole frame numbers cannot keep the clock's phase
    assert back["t"].to_numpy() == pytest.approx(data.tracks["t"].to_numpy(), abs=shift, rel=0)
    assert back[["x", "y"]].to_numpy() == pytest.approx(data.tracks[["x", "y"]].to_numpy(), abs=1e-4, rel=0)


def test_a_bag_keeps_the_robot(tmp_path):
    pytest.importorskip("rosbags")
    data = walkers([1]).with_robot(np.array([[0.0, 1, 2, 3], [1, 2, 2, -3], [2.5, 2, 3, 0]]))
    export(data, tmp_path / "bag", format="ros2")
    pd.testing.assert_frame_equal(load(tmp_path / "bag").robot, data.robot)
    with pytest.raises(InputError, match="shift t"):
        export(walkers([1], start=-1), tmp_path / "early", format="ros2")
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]


def test_each_trajnet_scene_has_21_frames_of_its_person(tmp_path):
    export(walkers([5, 9], poses=500), tmp_path / "out", format="trajnet", fps=2.5)
    lines = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    poses = {(line["track"]["p"], line["track"]["f"]): line["track"]["x"] for line in lines if "track" in line}
    scenes = [line["scene"] for line in lines if "scene" in line]
    assert [(scene["p"], scene["e"] - scene["s"], scene["fps"]) for scene in scenes] == [(5, 20, 2.5)] * 2 + [
        (9, 20, 2.5)
    ] * 2
    assert all((scene["p"], f) in poses for scene in scenes for f in range(scene["s"], scene["e"] + 1))
    assert poses[9, 10] == pytest.approx((4 - 0.12) * 1.3)


def test_a_csv_holds_the_encounters_or_the_table_asked_for(tmp_path):
    table = walkers([1, 2]).tracks.set_axis(["encounter", "t", "human_x", "human_y"], axis=1)
    data = Dataset.from_table(table.assign(robot_x=1.0, robot_y=2.0, label="head_on"))
    export(data, tmp_path / "a.csv", format="csv")
    export(data, tmp_path / "b.csv", format="csv", table="tracks")
    pd.testing.assert_frame_equal(load(tmp_path / "a.csv").encounters, data.encounters)
    pd.testing.assert_frame_equal(load(tmp_path / "b.csv").tracks, data.tracks)
    with pytest.raises(InputError, match="fps does not apply"):
        export(data, tmp_path / "c.csv", format="csv", fps=2.5)


def test_a_track_shorter_than_a_trajnet_frame_is_kept(tmp_path):
    brief = pd.DataFrame({"track": 2, "t": [0.5, 0.54], "x": 7.0, "y": 8.0})
    export(Dataset.from_table(pd.concat([walkers([1]).tracks, brief])), tmp_path / "out", format="trajnet", fps=2.5)
    assert load(tmp_path / "out").tracks.query("track == 2").to_numpy().tolist() == [[2, 0.4, 7, 8]]


FRAME = np.arange(21)
TURNING = 0.4 * (FRAME.clip(max=9) + 1j * (FRAME - 9).clip(min=0))


@pytest.mark.parametrize(
    ("path", "other", "tag"),
    [
        (0.04 * FRAME, 9 + 0 * FRAME, [1, []]),
        (0.4 * FRAME, 8 - 0.4 * FRAME, [2, []]),
        (TURNING, TURNING + 2j, [3, [1]]),
        (TURNING, 3.6 + 1j * (12 - 0.4 * FRAME), [3, [2]]),
        (TURNING, TURNING + 0.6, [3, [3]]),
        (TURNING, 3.6 + 5j + 0.4 * (FRAME - 14), [3, [4]]),
        (TURNING, TURNING - 20, [4, []]),
        (0.4 * FRAME[:9], 9 + 0 * FRAME[:5], [4, []]),
    ],
)
def test_a_trajnet_scene_is_tagged_with_its_category(tmp_path, path, other, tag):
    parts = [
        pd.DataFrame({"track": track, "t": FRAME[: len(at)] * 0.4, "x": at.real + 5e5, "y": at.imag})
        for track, at in enumerate([path, other])
    ]
    export(Dataset.from_table(pd.concat(parts)), tmp_path / "out", format="trajnet")
    assert json.loads((tmp_path / "out").read_text().splitlines()[0])["scene"]["tag"] == tag
