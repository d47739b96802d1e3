import numpy as np
import pytest

from passerby.tracks import InputError, load, summarise

NOON = 1351047600  # 24 October 2012, in Japan


def atc_rows(person, start, first_step=0):
    return "".join(f"{start + k}.5,{person},{1.2 * k:.1f},2.0,1.2,0.0\n" for k in range(first_step, first_step + 5))


def test_atc_files_share_one_clock_and_a_person_goes_on_into_the_next_hour(tmp_path):
    (tmp_path / "a_train.csv").write_text(atc_rows(11595500, NOON - 5))
    (tmp_path / "a_test.csv").write_text(atc_rows(11595600, NOON - 5))
    (tmp_path / "b_train.csv").write_text(atc_rows(11595500, NOON - 5, first_step=5))
    data = load(tmp_path)
    assert data.manifest["source"] == load(tmp_path / "a_test.csv").manifest["source"] == "atc"
    assert data.tracks.groupby("track").size().to_dict() == {11595500: 10, 11595600: 5}
    assert data.tracks["t"].min() == NOON - 4.5


def test_the_original_atc_is_in_millimetres_and_its_ids_restart_each_day(tmp_path):
    for day in (0, 4):
        rows = (f"{NOON + day * 86400 + k}.04,12000100,{1200 * k},-2000,1650.5,1200.0,0.0,-0.1\n" for k in range(5))
        (tmp_path / f"{day}.csv").write_text("".join(rows))
    tracks = load(tmp_path).tracks
    assert set(tracks["track"]) == {"2012-10-24/12000100", "2012-10-28/12000100"}
    assert (tracks["x"].max(), tracks["y"].max()) == pytest.approx((4.8, -2.0))


def forum_rows(column, row):
    return "".join(f"{90 * n + k},{n},{column + 20 * k},{row}\n" for n in range(1, 13) for k in range(8))


def test_edinburgh_days_have_four_frames_to_a_row_and_january_follows_december(tmp_path):
    for name in ("0115", "0826", "1215"):
        (tmp_path / f"{name}.csv").write_text(forum_rows(120, 440))
    data = load(tmp_path)
    first = data.tracks[data.tracks["track"] == "0826/1"]
    np.testing.assert_allclose(first["t"], 10 + np.arange(8) * 4 / 9)
    np.testing.assert_allclose(first[["x", "y"]].iloc[0], [120 * 0.0247, 40 * 0.0247])
    starts = data.tracks.groupby("track")["t"].min()
    assert starts[["0826/1", "1215/1", "0115/1"]].tolist() == [10, 86410, 172810]
    assert len(data.world.landmarks) == 7


def test_a_renamed_edinburgh_day_is_told_from_the_pixels_of_another_place(tmp_path):
    (file := tmp_path / "day.csv").write_text(forum_rows(120, 440))
    assert load(file).manifest["source"] == "edinburgh-days"
    file.write_text(forum_rows(300, 240))
    with pytest.raises(InputError, match="no header"):
        load(file)


@pytest.mark.parametrize("name", ["atc", "edinburgh-days"])
def test_people_walk_at_a_usual_speed_in_the_real_recordings(real_data, name):
    data = load(real_data / name)
    assert data.manifest["source"] == name
    assert 0.8 < summarise(data)["walking_speed_m_s"] < 1.6
