from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.tracks import Dataset, InputError, load, read_landmarks, summarise
from passerby.tracks.tables.cells import numbers, seconds

CLEAN = "track,t,x,y\n1,0.0,1.5,2.0\n1,0.5,2.25,2.0\n2,0.0,-3.0,4.5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "in.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return load(tmp_path / "in.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("track,t,x,y", '"Track","T (s)","X [m]",Y'),
        CLEAN.replace("track", "# track"),
        CLEAN.replace("track", "# track").replace(",", " "),
        CLEAN + "# end of run, at last\n",
        "track,t (ms),x_cm,y [mm]\n1,0,150,2000\n1,500,225,2000\n2,0,-300,4500\n",
        "\ufeff" + CLEAN,
        CLEAN + "Total,0.5,0.75,8.5\n",
        "Lab run, second floor\n\n" + CLEAN + "# end of run\n",
        "y,x,t,track\n2.0,2.25,0.5,1\n2.0,1.5,0.0,1\n4.5,-3.0,0.0,2\n",
    ],
)
def test_an_untidy_file_reads_like_the_clean_one(read, text):
    expected = pd.DataFrame({"track": [1, 1, 2], "t": [0, 0.5, 0], "x": [1.5, 2.25, -3], "y": [2, 2, 4.5]})
    pd.testing.assert_frame_equal(read(text).tracks[list(expected)], expected)


@pytest.mark.parametrize(
    "times",
    [
        ("2024-03-01 09:30:00", "2024-03-01 09:30:00.5"),
        ("2024-03-01T10:30:00+01:00", "2024-03-01T09:30:00.500Z"),
        ("1709285400000000000", "1709285400500000000"),
        ("01.03.2024 09:30:00", "01.03.2024 09:30:00.5"),
        ("1 Mar 2024 09:30:00", "1 Mar 2024 09:30:00.5"),
        ("2024/03/01 09:30:00", "2024/03/01 09:30:00.5"),
        ('"1,709,285,400"', '"1,709,285,400.5"'),
        ('"1.709.285.400"', '"1.709.285.400,5"'),
        ("1709285400", "1709285400.5"),
        ("1709285400000", "1709285400500"),
    ],
)
def test_times_are_seconds_nanoseconds_or_iso_dates(read, times):
    t = read("track,t,x,y\na,{},0,0\na,{},1,0\n".format(*times)).tracks["t"]
    assert t.tolist() == pytest.approx([1709285400, 1709285400.5], abs=1e-6, rel=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("track,t,x,y\n", "no tracks"),
        pytest.param("track,t,x,y" + ",z" * 2000, "wider than the limit", id="wide"),
        ("track,t,x,y\n1,0,,0\n", "the column x is empty"),
        ("track,time,x,y\n1,0,0,0\n", "no column t: expected track,t,x,y but found track,time,x,y"),
        ("track,t,x (px),y (px)\n1,0,0,0\n", "no column x, y"),
        ("id,frame,pos_x,y\n1,0,0,0\n", "with --column track=id --fps RATE --column x=pos_x$"),
        ("1 0.0 2.5 -3\n1 0.4 2.9 -3\n", "--header"),
        ("track,t,x (ms),y\n1,0,0,0\n", "is in ms"),
        ('track,t,x,y\n1,0,987,0\n1,1,"1,034",0\n', "line 3, column x: '1,034' may have a decimal comma or grouped"),
        ("track,t,x,y\n1,0,0,0\n1,1,3.4e38,0\n", "track 1 has x = 3.4e.38 at t = 1.0, past the limit"),
        ("track,t,x,y\n1,23:59:59,0,0\n1,00:00:00,1,0\n", "line 3.*after midnight"),
        ("track,t,x,y\n1,2024-03-01 09:00,0,0\n1,soon,1,0\n", "line 3, column t: 'soon' is not a date"),
        ("track,t,x,y,x\n1,0,0,0,0\n", "column x appears twice"),
        ("track,t,x,y\n\n1,0,0,0\n1,1,far,0\n", "line 4, column x: 'far' is not a number"),
        ("track;t;x;y\n1;0;1.5;0\n1;1;1,234;0\n", "line 3, column x: '1,234' is not a number"),
        ("track,t,x,y\n1,01/02/2024 09:00,0,0\n", "line 2, column t: .* may have the day or the month first"),
        ("track,t,x,y\n1,0,1,5,2,5\n", "do not fit the header"),
        ("track,t,x,y\n1,0,0,0\n1,0,9,0\n", "track 1 is in two places 9.0 m apart"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"in.csv: .*{message}"):
        read(text)


def test_missing_values_are_dropped_and_repeated_times_averaged(read):
    data = read("track,t,x,y\na,1,1.0,0\na,0,0,0\na,1,1.5,0\na,2,NaN,0\n,3,0,0\na,4,inf,0\n")
    assert data.tracks[["t", "x"]].to_numpy().tolist() == [[0, 0], [1, 1.25]]
    assert data.manifest["dropped_rows"] == {"missing value": 3, "repeated time": 1}


@pytest.mark.parametrize("ids", [["01", "1", "NA"], ["1.1", "1.10"], ["007", "7"], ["true", "TRUE"], ["1e3", "1000"]])
def test_ids_that_only_look_alike_stay_apart(read, ids):
    assert read("track,t,x,y\n" + "".join(f"{name},0,0,0\n" for name in ids)).tracks["track"].tolist() == ids


@given(
    st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 2), min_size=1, max_size=8),
    st.sampled_from([",", ";", "\t", "|", " "]),
    st.randoms(use_true_random=False),
)
def test_any_separator_and_row_order_give_back_the_numbers(tmp_path_factory, xy, separator, random):
    table = pd.DataFrame(xy, columns=["x", "y"]).assign(track="p", t=np.arange(len(xy)) * 0.04)
    file = tmp_path_factory.getbasetemp() / "shuffled.csv"
    table.iloc[random.sample(range(len(xy)), len(xy))].to_csv(file, sep=separator, index=False)
    pd.testing.assert_frame_equal(load(file, any_speed=True).tracks, table, check_exact=True)


def test_landmarks_need_unique_names_and_positions(tmp_path):
    file = tmp_path / "landmarks.csv"
    file.write_text("Name;X;Y\n7;1,5;2\n")
    assert read_landmarks(file).to_numpy().tolist() == [["7", "7", 1.5, 2.0]]
    file.write_text("name,type,x (cm),y (cm)\na,desk,150,0\nb,Desk,0,0\nc,desk,0,0\nd,,0,0\n")
    assert read_landmarks(file)[["type", "x"]].to_numpy().tolist() == [
        ["desk", 1.5],
        ["desk", 0],
        ["desk", 0],
        ["d", 0],
    ]
    for rows, message in [
        ("a,1e30,2", "past the limit"),
        ("a,1,2\na,3,4", "two landmarks are named 'a'"),
        ("a,1,", "line 2"),
        ("", "no rows"),
    ]:
        file.write_text("name,x,y\n" + rows)
        with pytest.raises(InputError, match=message):
            read_landmarks(file)


def walk(metres=1.0, seconds=1.0, **names):
    """Two people who walk at 1.25 m/s for 8 s, seen at 25 Hz."""
    step = np.tile(np.arange(200), 2)
    table = {
        "track": np.repeat([1, 2], 200),
        "t": (step * 0.04 * seconds).round(9),
        "x": step * 0.05 * metres,
        "y": 0.0,
    }
    return pd.DataFrame(table).rename(columns=names)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (walk(track="Ped ID", t="when").to_csv(), {"columns": {"track": "Ped ID", "t": "when"}}),
        (walk(x="y", y="x").to_csv(), {"columns": {"x": "y", "y": "x"}}),
        (walk(y="z").assign(y=1.7).to_csv(), {"columns": {"y": "z"}}),
        (walk(100, x="East (cm)").to_csv(), {"columns": {"x": "east"}}),
        (walk(100).to_csv(), {"unit": "cm"}),
        (walk(40).to_csv(), {"unit": 0.025}),
        (walk(1, 1000).to_csv(), {"time_unit": "ms"}),
        (walk(1, 25).to_csv(), {"fps": 25}),
        (walk(1, 25, t="Frame").assign(t=0).to_csv(), {"fps": 25}),
        ("# run 1\n" + walk().to_csv(sep=" ", header=False, index=False), {"header": ["track", "t", "x", "y"]}),
    ],
    ids=range(10),
)
def test_options_say_how_a_table_differs(read, text, options):
    pd.testing.assert_frame_equal(read(text, **options).tracks[["track", "t", "x", "y"]], walk())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"t": "tme"}}, "no column 'tme' to read as t"),
        ({"time_unit": "ticks"}, "unknown time unit"),
        ({"unit": "cm"}, "'x .m.' is in m"),
        ({"fps": 0}, "above 0"),
        ({"fps": 25, "time_unit": "s"}, "not both"),
        ({"topic": "/people"}, "topic does not apply to the format table"),
        ({"header": ["track", "t", "x", "y", "z"]}, "no line has the 5 columns"),
    ],
)
def test_a_wrong_option_is_never_ignored(read, options, message):
    with pytest.raises(InputError, match=message):
        read(walk(x="x (m)").to_csv(index=False), **options)


@pytest.mark.parametrize(
    ("metres", "seconds", "cause"),
    [
        (100, 1, "centimetres"),
        (1000, 1, "millimetres"),
        (1, 25, r"frame numbers \(--fps RATE\)\."),
        (100, 25, "frame numbers .* and .* centimetres"),
        (1, 1000, "milliseconds"),
        (1, 1 / 86400, "in days"),
    ],
)
def test_an_absurd_speed_is_refused_with_its_cause(read, metres, seconds, cause):
    with pytest.raises(InputError, match=f"median walking speed .*{cause}"):
        read(text := walk(metres, seconds).to_csv())
    assert len(read(text, any_speed=True).tracks) == 400


def test_people_who_mostly_stand_and_a_jump_are_not_absurd(read):
    noise = np.random.default_rng(0).normal(0, 0.001, 5000)
    sitting = pd.DataFrame({"track": 1, "t": 8 + np.arange(5000) * 0.04, "x": 10 + noise, "y": 0.0})
    sitting.loc[99, "x"] = 5000.0
    summary = summarise(read(pd.concat([walk(), sitting]).to_csv()))
    assert summary["median_speed_m_s"] < 0.1
    assert summary["walking_speed_m_s"] == pytest.approx(1.25)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (".", ","), ("\xa0", ","), ("'", "."), ("", ",")]),
)
def test_numbers_read_alike_in_every_locale(cents, marks):
    written = [f"{value / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]}) for value in cents]
    assert numbers(pd.Series(written)).tolist() == [value / 100 for value in cents]


@given(
    st.datetimes(datetime(1980, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%fZ", "%d/%m/%Y %H:%M:%S.%f", "%m/%d/%Y %H:%M:%S.%f", "%d.%m.%Y %H:%M:%S,%f"]),
)
def test_a_date_is_read_rightly_unless_day_and_month_could_swap(when, spelling):
    column = pd.Series([when.strftime(spelling)])
    if "/" in spelling and when.month != when.day <= 12:
        with pytest.raises(InputError, match="day or the month first"):
            seconds(column)
    else:
        assert seconds(column)[0] == pytest.approx(when.replace(tzinfo=UTC).timestamp(), abs=1e-5, rel=0)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 4), st.floats(0, 2) | st.just(np.nan)), max_size=12))
def test_cleaning_is_dropna_then_a_mean_for_each_time(rows):
    table = pd.DataFrame([("a", 0, 1.0), *rows], columns=["track", "t", "x"]).assign(y=0.0)
    expected = table.dropna().groupby(["track", "t"], as_index=False).mean()
    data = Dataset.from_table(table)
    pd.testing.assert_frame_equal(data.tracks, expected, check_dtype=False)
    assert sum(data.manifest["dropped_rows"].values()) == len(table) - len(expected)


def test_limits_of_size_are_checked_before_reading(tmp_path, monkeypatch):
    walk().to_parquet(tmp_path / "in.parquet")
    assert len(load(tmp_path / "in.parquet").tracks) == 400
    for limit in ("MAX_CELLS", "MAX_BYTES"):
        monkeypatch.setattr(f"passerby.tracks.tables.reader.{limit}", 1000)
        with pytest.raises(InputError, match="cells" if limit == "MAX_CELLS" else "GB"):
            load(tmp_path / "in.parquet")


def test_landmarks_left_in_the_tracks_unit_are_refused(read, tmp_path):
    (marks := tmp_path / "marks.csv").write_text("name,x,y\ndoor,0,100\ndesk,900,0\n")
    with pytest.raises(InputError, match="--unit is for the tracks only"):
        read(walk(100).to_csv(), unit="cm", landmarks=marks)
    marks.write_text(marks.read_text().replace("x,y", "x (cm),y (cm)"))
    assert read(walk(100).to_csv(), unit="cm", landmarks=marks).world.landmarks["x"].tolist() == [0, 9]


def test_a_column_may_turn_to_text_in_a_later_chunk(read, monkeypatch):
    monkeypatch.setattr("passerby.tracks.tables.reader._CHUNK", 2)
    data = read("track;t;x;y\n1;0;0;0\n1;1;1;0\n\n1;2;;0\n1;3;3;0\n1;4;4;0\n1;5;5,5;0\n")
    assert data.tracks["x"].tolist() == [0, 1, 3, 4, 5.5]


@pytest.mark.parametrize(("usual", "wide", "expected"), [("12", "\uff11\uff12", 12), ("p1", "p\uff11", "p1")])
def test_an_id_in_full_width_digits_is_the_same_id(tmp_path, usual, wide, expected):
    (file := tmp_path / "ids.csv").write_text(f"track,t,x,y\n{usual},0,0,0\n{wide},1,1,0\n{usual},2,2,0\n", "utf-8")
    assert load(file).tracks["track"].tolist() == [expected] * 3


@pytest.mark.parametrize("unit", ["cm", "mm", 0.0247])
def test_a_small_unit_is_refused_for_a_table_in_metres(tmp_path, unit):
    (file := tmp_path / "metres.csv").write_text(
        "track,t,x,y\n" + "".join(f"a,{k / 2},{k * 0.6},0\n" for k in range(20))
    )
    with pytest.raises(InputError, match="Leave out --unit"):
        load(file, unit=unit)
    assert load(file, unit=unit, any_speed=True).tracks["x"].max() < 1
