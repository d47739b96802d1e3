"""Text files without our header, compressed files and folders."""

import bz2
import gzip
import lzma
import sqlite3
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from passerby.tracks import InputError, load, summarise

STEPS = np.tile(np.arange(12), 3)
IDS = np.repeat([1, 2, 3], 12)
WALK = pd.DataFrame({"track": IDS, "t": STEPS * 0.4, "x": STEPS * 0.5, "y": IDS * 1.5})
FRAMES = WALK.assign(frame=STEPS * 10, z=1.7)
CSV = WALK.to_csv(index=False)


def rows(columns, form="%g", sep="\t", scale=1):
    table = FRAMES.assign(x=FRAMES["x"] * scale, y=FRAMES["y"] * scale, z=FRAMES["z"] * scale)
    return table[columns.split()].astype(float).to_csv(sep=sep, header=False, index=False, float_format=form)


def assert_the_walk(data):
    pd.testing.assert_frame_equal(data.tracks[list(WALK)], WALK)


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(("form", "sep"), [("%.1f", "\t"), ("%g", " "), ("%.18e", " "), ("%.7E", "\t"), ("%g", ",")])
def test_eth_and_ucy_text_has_the_frame_first(read, form, sep):
    assert_the_walk(read(text := rows("frame track x y", form, sep), fps=25))
    with pytest.raises(InputError, match=r"--fps RATE.*--header frame,track,x,y"):
        read(text)


def test_frames_read_as_ids_are_refused_with_the_right_order(read):
    with pytest.raises(InputError, match=r"ids seem to be frames.*--header frame,track,x,y"):
        read(rows("frame track x y"), header=["track", "t", "x", "y"])
    with pytest.raises(InputError, match=r"ids seem to be frames.*--header track,frame,x,y"):
        read(rows("track frame x y"), fps=25)
    assert_the_walk(read(rows("track frame x y"), header=["track", "frame", "x", "y"], fps=25))


def test_the_hidden_future_of_a_trajnet_test_file_is_dropped(read):
    data = read(rows("frame track x y") + "120\t1\t?\t?\n", fps=25)
    assert_the_walk(data)
    assert data.manifest["dropped_rows"] == {"missing value": 1}


@pytest.mark.parametrize(
    ("comments", "columns", "scale"),
    [
        ("# framerate: 25\n# positions in metres\n# ID\tFR\tX\tY\tZ", "track frame x y z", 1),
        ("# PeTrack project: a.pet\n# framerate: 25 fps\n# id frame x/cm y/cm z/cm", "track frame x y z", 100),
        ("# framerate: 25.00 fps\n# id frame x/m y/m markerID", "track frame x y track", 1),
        ("# recorded at 25 fps\n# z in cm is a guess\n# id frame x/m y/m z/m t/s", "track frame x y z t", 1),
        ("#framerate: 25.00\n#X,Y,Z: the agents coordinates (in metres)\n\n#FR ID X Y Z", "frame track x y z", 1),
        ("# framerate: 25\n# PersID\tFrame\tX\tY\tZ", "track frame x y z", 1),
        ("# framerate: 25\n# PersID\tFrame\tX\tY\tZ", "track frame x y z", 100),
        ("# framerate: 25", "track frame x y", 1),
        ("# framerate: 25", "track frame x y", 100),
        ("# Frame rate = 25\n# id frame x[mm] y[mm]", "track frame x y", 1000),
        ("# a long remark\n" * 700 + "# framerate: 25\n# id frame x/m y/m", "track frame x y", 1),
    ],
    ids=range(11),
)
def test_petrack_text_is_known_by_its_content(read, comments, columns, scale):
    assert_the_walk(data := read(f"{comments}\n{rows(columns, scale=scale)}"))
    assert data.manifest["source"] == "juelich"


def test_petrack_text_takes_a_unit_and_a_rate_that_it_lacks(read):
    text = "# id frame x y\n" + rows("track frame x y", scale=1000)
    assert_the_walk(read(text, unit="mm", fps=25))
    assert_the_walk(read(text, unit="mm", fps=25, columns={"track": "id"}))
    with pytest.raises(InputError, match="no frame rate"):
        read(text)
    with pytest.raises(InputError, match="is in m"):
        read(text.replace("x y", "x/m y/m"), unit="cm", fps=25)


def test_a_petrack_row_that_lacks_a_value_is_not_shifted(read):
    with pytest.raises(InputError, match="row 37 has too few values"):
        read("# framerate: 25\n" + rows("track frame x y z") + "1\t120\t\t1.5\t1.7\n")


def test_rows_without_a_header_may_end_in_a_separator(read):
    assert_the_walk(read(rows("frame track x y").replace("\n", "\t\n"), fps=25))


def test_mot_boxes_without_a_position_are_no_poses(read):
    options = {"header": ["frame", "track", "x", "y", "z"], "fps": 25}
    with pytest.raises(InputError, match="nobody moves"):
        read("1,1,-1,-1,-1\n2,1,-1,-1,-1\n1,2,-1,-1,-1\n", **options)
    assert_the_walk(read(rows("frame track x y z", sep=",") + "120,1,-1,-1,-1\n", **options))


@pytest.mark.parametrize("options", [{}, {"columns": {"track": "id"}}])
@pytest.mark.parametrize("row", ['1 100 300 130 360 0 0 0 0 "Pedestrian"', "anna,09:30:00,-1.5,2e0,walking,east"])
def test_a_file_without_a_header_is_told_so(read, row, options):
    with pytest.raises(InputError, match=r"no header.*--header") as refusal:
        read(f"# made today\n{row}\n{row}\n", **options)
    assert "--column" not in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{CSV}```\n",
        CSV.replace("y\n", "y\n,s,m,m\n"),
        CSV.replace("y\n", "y\n-,-,-,-\n"),
        CSV.replace("y\n", "y\n[-],[sec],[Meters],[Meters]\n"),
        CSV.replace(",", " ").replace("y\n", "y\ns m m\n"),
        WALK.assign(t=WALK["t"] * 1e3, x=WALK["x"] * 100).to_csv(index=False).replace("y\n", "y\nid,ms,cm,m\n"),
        WALK.assign(t=pd.to_timedelta(WALK["t"], unit="s")).to_csv(),
        WALK.assign(t=pd.to_timedelta(WALK["t"], unit="s").map(pd.Timedelta.isoformat)).to_csv(),
        WALK.set_axis(WALK.index + 1).to_csv(index_label=False),
        WALK.set_axis([f"r{row}" for row in WALK.index]).to_csv(sep=" ", index_label=False, quoting=2),
    ],
    ids=range(10),
)
def test_units_rows_durations_and_row_names_read_like_the_clean_file(read, text):
    assert_the_walk(read(text))


def test_an_unnamed_last_column_is_not_taken_for_row_names(read):
    with pytest.raises(InputError, match="do not fit the header"):
        read("track,t,x,y\n1,0,0,0,7\n1,1,1,0,7\n")


def test_ids_that_print_alike_are_one(read):
    spellings = ["Zo\xeb 1", "Zo\xeb\xa01", "Zoe\u0308  1", "Zo\xeb\u202f1\u200b"]
    data = read("track,t,x,y\n" + "".join(f"{name},{t},{t},0\n" for t, name in enumerate(spellings)))
    assert set(data.tracks["track"]) == {"Zo\xeb 1"}


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "lz4": lambda content: pa.compress(content, "lz4", asbytes=True),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_is_read_whole_and_within_the_limit(read, suffix, monkeypatch):
    pack, name = PACKERS[suffix], f"in.txt.{suffix}"
    lines = "".join(
        f'{{"track": {{"f": {r.frame}, "p": {r.track}, "x": {r.x}, "y": {r.y}}}}}\n' for r in FRAMES.itertuples()
    )
    for text in (CSV, "# framerate: 25\n" + rows("track frame x y z"), lines):
        assert_the_walk(read(pack(text.encode()), name))
    with pytest.raises(InputError):
        read(pack(CSV.encode())[:-12], name)
    monkeypatch.setattr("passerby.core.files.unpacking.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(pack(CSV.encode()), name)


def test_a_zip_is_read_if_it_holds_one_file(tmp_path):
    WALK.to_csv(file := tmp_path / "in.csv.zip")
    assert_the_walk(load(file))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("other.csv", CSV)
    with pytest.raises(InputError, match="unpack it"):
        load(file)


def test_a_binary_file_is_refused_as_such(tmp_path):
    WALK.to_sql("tracks", connection := sqlite3.connect(tmp_path / "a.sqlite"))
    connection.close()
    WALK.to_pickle(tmp_path / "a.pkl")
    WALK.to_feather(tmp_path / "a.feather")
    np.save(tmp_path / "a.npy", WALK)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.npy")
    for file in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a text table"):
            load(file)


@pytest.mark.parametrize("ids", ["own", "none", "all 1"])
def test_a_file_for_each_person_is_one_recording(tmp_path, ids):
    for track, table in WALK.groupby("track"):
        table = {"own": table, "none": table.drop(columns="track"), "all 1": table.assign(track=1)}[ids]
        table.to_csv(tmp_path / f"{track}.csv{'.gz' * (track == 2)}", index=False)
    (tmp_path / "README.txt").write_text("1 2 3 4\n")
    (tmp_path / "places.csv").write_text("name,x,y\ndoor,1,2\n")
    data = load(tmp_path)
    pd.testing.assert_frame_equal(data.tracks[["t", "x", "y"]], WALK[["t", "x", "y"]])
    assert summarise(data).items() >= {"tracks": 3, "skipped_files": ["README.txt", "places.csv"]}.items()


@pytest.mark.parametrize(
    ("first", "second", "tracks", "last"),
    [(0, 0, 6, 3604.4), (0, 4.8, 3, 9.2), (1.7e9, 1.7e9 + 86400, 6, 1.7e9 + 86404.4)],
    ids=["two runs", "one run in parts", "two days"],
)
def test_files_share_their_ids_only_if_one_continues_the_other(tmp_path, first, second, tracks, last):
    for name, start in [("a", first), ("b", second)]:
        WALK.assign(t=WALK["t"] + start).to_csv(tmp_path / f"{name}.csv", index=False)
    table = load(tmp_path).tracks
    assert (table["track"].nunique(), len(table)) == (tracks, 72)
    assert table["t"].max() == pytest.approx(last, abs=1e-3)


def test_a_folder_leaves_out_no_recording_without_a_word(tmp_path, caplog):
    (tmp_path / "uo-010-100-100.txt").write_text(bare := rows("track frame x y z", scale=100))
    (tmp_path / "second.txt").write_text(bare)
    (tmp_path / "third.txt").write_text("# framerate: 25\n" + bare)
    (tmp_path / "old").mkdir()
    (tmp_path / "old/fourth.csv").write_text(CSV)
    assert summarise(load(tmp_path)).items() >= {"tracks": 9, "skipped_files": ["old/fourth.csv"]}.items()
    assert "fourth.csv is not read" in caplog.text
    (tmp_path / "fifth.csv").write_text(CSV)
    with pytest.raises(InputError, match=r"fifth\.csv is not in the format juelich"):
        load(tmp_path)


def test_a_folder_names_the_table_that_does_not_fit(tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "b.csv").write_text(CSV.replace("track", "id"))
    with pytest.raises(InputError, match=r"b\.csv: no column track"):
        load(tmp_path)
