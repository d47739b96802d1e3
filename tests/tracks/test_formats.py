import zipfile

import pytest

from passerby.tracks import InputError, load, summarise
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
    ("folder", "tracks", "rate"), [("edinburgh", 1262, 9), ("eth", 360, 2.5), ("juelich", 179, 16)]
)
def test_the_public_tracks_read_at_walking_speed(real_data, folder, tracks, rate):
    summary = summarise(load(real_data / folder))
    assert (summary["tracks"], summary["rate_hz"]) == (tracks, rate)
    assert 1.0 < summary["median_speed_m_s"] < 1.6


def test_the_lincoln_archive_has_its_published_classes(real_data):
    encounters = load(real_data / "lincoln").encounters.drop_duplicates("encounter")
    counts = {"head_on": 60, "robot_overtakes": 63, "human_overtakes": 22, "crossing": 60, "other": 50}
    assert encounters["label"].value_counts().to_dict() == counts
    assert encounters["tracker_failure"].sum() == 6
