import pytest

from passerby.tracks import InputError, load, summarise

START = 1_496_000_040  # a whole minute in 2017


def test_birmingham_has_only_the_observed_minutes(tmp_path):
    (tmp_path / "present_activity.yaml").write_text(f"'1': [{START}]\n'10': [{START},\n  {START + 600}]\n")
    (tmp_path / "absent_activity.yaml").write_text(f"'1': [{START + 60}]\n'10': []\n")
    counts = load(tmp_path).table("counts")
    assert counts.assign(t=counts["t"] - START).to_numpy().tolist() == [
        ["1", 0, 60, 1],
        ["1", 60, 60, 0],
        ["10", 0, 60, 1],
        ["10", 600, 60, 1],
    ]
    (tmp_path / "absent_activity.yaml").write_text("'1': [[1]]")
    with pytest.raises(InputError, match=r"absent_activity.yaml: expected a list"):
        load(tmp_path)


def test_the_corridor_has_empty_minutes_but_no_nights(tmp_path):
    day = [-5, 1, 2.5, 130, 185]
    (file := tmp_path / "times.txt").write_text("".join(f"{START + d + t} 1\n" for d in (0, 86400) for t in day))
    assert load(file).table("counts")["count"].tolist() == [2, 0, 1] * 2


def test_a_table_of_counts_survives_a_dataset_folder(tmp_path):
    (file := tmp_path / "counts.csv").write_text("region,t,seconds,count\nhall,60,60,3\nhall,0,60,0\ndoor,0,30,1\n")
    load(file).save(tmp_path / "data")
    assert summarise(load(tmp_path / "data")) == {"regions": 2, "periods": 3, "duration_s": 60, "watched_s": 150}
    file.write_text("region,t,seconds,count\nhall,0,60,3\nhall,0,60,4\n")
    with pytest.raises(InputError, match="two different rows"):
        load(file)
