import numpy as np
import pandas as pd
import pytest

from passerby.tracks import Dataset, InputError, load
from passerby.tracks.classes import encounter_classes
from passerby.tracks.passing import find_encounters

T = np.arange(0, 200, 0.1)
ROBOT = pd.DataFrame({"t": T, "x": 0.5 * T, "y": 0.0, "heading": 0.0})


def person(name, when, velocity, offset=0.8j):
    t = T[abs(T - when) < 8]
    at = 0.5 * when + offset + velocity * (t - when)
    return pd.DataFrame({"track": name, "t": t, "x": at.real, "y": at.imag})


def test_each_close_pass_is_cut_out_and_named_from_the_truth():
    people = [person(0, 20, -1.2), person(1, 50, 1.3), person(2, 80, 0.2), person(3, 110, 1j, 1), person(4, 140, 0)]
    tracks = pd.concat([*people, person(5, 170, -1.2, 3j)])
    found = find_encounters(
        Dataset({"tracks": tracks, "robot": ROBOT, "truth": tracks.rename(columns={"track": "person"})})
    )
    assert encounter_classes(found).tolist() == ["head_on", "human_overtakes", "robot_overtakes", "crossing", "other"]
    assert np.hypot(*(found.encounters.eval(f"human_{axis} - robot_{axis}") for axis in "xy")).max() <= 5
    assert "label" not in find_encounters(Dataset({"tracks": tracks, "robot": ROBOT})).encounters


def test_nothing_is_found_without_the_robot_or_outside_its_times():
    with pytest.raises(InputError, match="no robot poses"):
        find_encounters(Dataset({"tracks": person(0, 20, -1)}))
    with pytest.raises(InputError, match="nobody came within 2 m"):
        find_encounters(Dataset({"tracks": person(0, 20, -1), "robot": ROBOT[:50]}))


def test_an_office_run_has_encounters(office):
    assert {"head_on", "crossing", "other"} <= set(encounter_classes(find_encounters(office, source="truth")))


def test_navwareset_gives_one_encounter_for_each_person(tmp_path):
    (tmp_path / "track_scene15_col1.csv").write_text(
        "timestamp,x,y,column,robot_x,robot_y\n1730817548102506496,1,2,1,3,4\n"
    )
    (tmp_path / "track_scene6_all.csv").write_text(
        "timestamp,robot_x,robot_y,x1,y1,x2,y2\n1730817548102506496,3,4,1,2,5,6\n"
    )
    rows = load(tmp_path).encounters
    assert rows["t"].tolist() == pytest.approx([1730817548.102506] * 3, abs=1e-5, rel=0)
    expected = [["head_on", 15, "Jackal", 1], ["circular_crossing", 6, "HSR", 1], ["circular_crossing", 6, "HSR", 5]]
    assert rows[["label", "group", "robot", "human_x"]].to_numpy().tolist() == expected


def test_navwaresets_scenes_agree_with_the_table_of_them(real_data):
    scenes = pd.read_csv(real_data / "navwareset/scenes.csv").drop(columns="robot")
    rows = (
        load(real_data / "navwareset")
        .encounters.drop_duplicates("group")
        .merge(scenes, left_on="group", right_on="scene")
    )
    assert len(rows) >= 10
    assert (
        rows[["source_label", "robot_policy"]].to_numpy().tolist()
        == rows[["scenario", "behaviour"]].to_numpy().tolist()
    )
