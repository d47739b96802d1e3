import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passerby.tracks import Encounters, InputError, load, summarise
from passerby.tracks.formats import lincoln

LINCOLN_CSV = (
    ",robot_pose_x,robot_pose_y,robot_pose_h,human_pose_x,human_pose_y,human_pose_h,human_pose_t\n"
    "0,1,2,3,4,5,6,0\n1,1,2,3,5,5,6,0.9\n2,1,2,3,6,5,6,1.8\n"
)


@pytest.fixture
def archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "any name.zip", "w") as archive:
        for name in ("a/ot/hotl/1", "a/pb/r/1", "a/u/h_pb_l/1", "study_HRSI_rosbags/rotr/7/1"):
            archive.writestr(f"{name}.csv", LINCOLN_CSV)
    return tmp_path / "any name.zip"


def test_lincoln_labels_come_from_the_folders_of_either_archive(archive, tmp_path):
    encounters = load(archive).encounters
    first = encounters.drop_duplicates("encounter")
    assert first["label"].tolist() == ["human_overtakes", "head_on", "other", "robot_overtakes"]
    assert first["group"].dropna().tolist() == ["7"]
    assert encounters.loc[1, ["t", "human_x", "human_y", "robot_x", "robot_y"]].tolist() == [0.9, 5, 5, 1, 2]
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path / "unpacked")
    assert load(tmp_path / "unpacked").encounters["label"].equals(encounters["label"])


def test_an_archive_past_the_size_limit_is_refused(archive, monkeypatch):
    monkeypatch.setattr(lincoln, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        load(archive)


def test_edinburgh_pixels_and_frames_become_metres_and_seconds(tmp_path):
    file = tmp_path / "day.txt"
    file.write_text("% header\n\nProperties.R1=[2 9 18];\n TRACK.R1=[[100 380 18];[0 480 9]];\n")
    assert load(file).tracks[["t", "x", "y"]].to_numpy().ravel() == pytest.approx([1, 0, 0, 2, 2.47, 2.47])
    file.write_text("Properties.R1=[2 9 18];\n TRACK.R1=[[100 380 18];[0 48")
    with pytest.raises(InputError, match="line 2: track R1"):
        load(file)


@pytest.mark.parametrize("step", [6, 10])
def test_an_eth_annotation_is_four_tenths_of_a_second(tmp_path, step):
    (tmp_path / "obsmat.txt").write_text(f" {step} 1 2 0 3 0 0 0\n {2 * step} 1 4 0 5 0 0 0\n")
    assert load(tmp_path).tracks.to_numpy().ravel() == pytest.approx([1, 0.4, 2, 3, 1, 0.8, 4, 5])


def test_what_is_not_data_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="no dataset here"):
        load(tmp_path)
    with pytest.raises(InputError, match="did you mean 'lincoln'"):
        load(tmp_path, format="lincon")


@pytest.mark.parametrize(
    ("folder", "tracks", "rate"),
    [("edinburgh", 1262, 9), ("eth", 360, 2.5), ("juelich", 179, 16), ("lcas", 304, 2.5), ("thor", 213, 2.44)],
)
def test_the_public_tracks_read_at_walking_speed(real_data, folder, tracks, rate):
    summary = summarise(load(real_data / folder))
    assert (summary["tracks"], summary["rate_hz"]) == (tracks, rate)
    assert 0.9 < summary["walking_speed_m_s"] < 1.6


def test_the_lincoln_archive_has_its_published_classes(real_data):
    encounters = load(real_data / "lincoln").encounters.drop_duplicates("encounter")
    counts = {"head_on": 60, "robot_overtakes": 63, "human_overtakes": 22, "crossing": 60, "other": 50}
    assert encounters["label"].value_counts().to_dict() == counts
    assert encounters["tracker_failure"].sum() == 6


WRITTEN = {  # the file's name, and a line for a person, a frame and a position in metres
    "edinburgh": ("day.txt", lambda p, f, x, y: f"TRACK.R{p}=[[{x / 0.0247:f} {480 - y / 0.0247:f} {f * 3.6:f}]];"),
    "eth": ("obsmat.txt", lambda p, f, x, y: f"  {f * 6:e} {p:e} {x:e} 0 {y:e} 0 0 0"),
    "juelich": ("ug-180-015.txt", lambda p, f, x, y: f"{p} {f * 6.4} {x * 100} {y * 100} 170"),
    "thor": ("any.csv", lambda p, f, x, y: f"{f * 0.4},{p},{x},{y},1.0,-3.1"),
    "trajnet": ("any.txt", lambda p, f, x, y: f'{{"track": {{"f": {f * 10}, "p": {p}, "x": {x}, "y": {y}}}}}'),
}


@pytest.mark.parametrize("format", WRITTEN)
@given(st.lists(st.tuples(*[st.floats(-50, 50)] * 2), min_size=3, max_size=6), st.sampled_from(["\n", "\r\n", "\n\n"]))
@settings(max_examples=15)
def test_each_format_is_recognised_and_gives_back_its_positions(tmp_path_factory, format, xy, newline):
    name, line = WRITTEN[format]
    file = tmp_path_factory.getbasetemp() / name
    file.write_bytes("".join(line(7, f, *at) + newline for f, at in reversed(list(enumerate(xy)))).encode())
    data = load(file, any_speed=True)
    assert data.manifest["source"] == format
    expected = np.column_stack([np.arange(len(xy)) * 0.4, xy])
    assert data.tracks[["t", "x", "y"]].to_numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("format", WRITTEN)
@given(cut=st.integers(0, 120), junk=st.text('0.-, ;[]{}"e\n', max_size=4))
@settings(max_examples=25)
def test_a_damaged_file_is_refused_or_has_only_finite_poses(tmp_path_factory, format, cut, junk):
    name, line = WRITTEN[format]
    text = "".join(line(7, f, f / 2, 1.0) + "\n" for f in range(4))
    (file := tmp_path_factory.getbasetemp() / name).write_text(text[:cut] + junk + text[cut + 3 :])
    with suppress(InputError):
        assert np.isfinite(load(file, format=format).tracks[["t", "x", "y"]]).all(axis=None)


def test_the_recordings_in_a_folder_share_neither_ids_nor_times(tmp_path):
    for part, frames in [("thor1", (0, 1, 9001)), ("thor3", (0, 1, 2))]:
        (tmp_path / part).mkdir()
        (tmp_path / part / "run.csv").write_text("".join(WRITTEN["thor"][1](7, f, 0.0, 0.0) + "\n" for f in frames))
    assert load(tmp_path).tracks.groupby("track")["t"].min().to_dict() == {"thor1/run/7": 0, "thor3/run/7": 7200}


def test_a_juelich_file_may_state_its_rate_and_unit(tmp_path):
    (tmp_path / "uo-050-180-180.txt").write_text("# framerate: 25 fps\n# id frame x/m y/m z/m\n1 50 1.5 2 1.7\n")
    assert load(tmp_path).tracks.to_numpy().tolist() == [[1, 2, 1.5, 2]]


def test_trajnet_takes_its_rate_from_the_scenes_and_drops_predictions(tmp_path):
    poses = [WRITTEN["trajnet"][1](7, f, f / 10, 0) for f in range(3)]
    guess = poses[0].replace("}}", ', "prediction_number": 0}}')
    (file := tmp_path / "a.ndjson").write_text("\n".join(['{"scene": {"id": 0, "fps": 10}}', *poses, guess]))
    data = load(file)
    assert (data.tracks["t"].tolist(), data.manifest["dropped_rows"]) == ([0, 0.1, 0.2], {"prediction": 1})


@given(st.lists(st.tuples(*[st.floats(-50, 50)] * 4), min_size=1, max_size=5), st.randoms(use_true_random=False))
@settings(max_examples=15)
def test_encounters_are_read_by_column_name_in_any_order(tmp_path_factory, rows, random):
    folder, t = tmp_path_factory.mktemp("encounters"), np.arange(len(rows)) * 0.5
    for file, names, clock in [
        ("lincoln/pb/1.csv", "human_pose_x human_pose_y robot_pose_x robot_pose_y", {"human_pose_t": t}),
        ("navwareset/01_poses/track_scene1_col1.csv", "x y robot_x robot_y", {"timestamp": (t * 1e9).astype(int)}),
    ]:
        table = pd.DataFrame(rows, columns=names.split()).assign(**clock)
        (folder / file).parent.mkdir(parents=True)
        table[random.sample(list(table), 5)].to_csv(folder / file)
        found = load(folder / file.partition("/")[0], any_speed=True).encounters
        assert found[list(Encounters.columns()[1:])].to_numpy() == pytest.approx(np.column_stack([t, rows]))
        assert set(found["label"]) == {"head_on"}
