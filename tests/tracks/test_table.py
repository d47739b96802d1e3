import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.tracks import InputError, load, read_landmarks

CLEAN = "track,t,x,y\n1,0.0,1.5,2.0\n1,0.5,2.25,2.0\n2,0.0,-3.0,4.5\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "in.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return load(tmp_path / "in.csv")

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
        ("track,t,x,y\n1,0,,0\n", "the column x is empty"),
        ("track,time,x,y\n1,0,0,0\n", "no column t: expected track,t,x,y but found track,time,x,y"),
        ("track,t,x (cm),y (cm)\n1,0,0,0\n", "no column x, y"),
        ("track,t,x,y,x\n1,0,0,0,0\n", "column x appears twice"),
        ("track,t,x,y\n\n1,0,0,0\n1,1,far,0\n", "line 4, column x: 'far' is not a number"),
        ("track;t;x;y\n1;0;1.5;0\n1;1;1,234;0\n", "line 3, column x: '1,234' is not a number"),
        ("track,t,x,y\n1,01/02/2024 09:00,0,0\n", "line 2, column t: .* is not an ISO date"),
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
    pd.testing.assert_frame_equal(load(file).tracks, table, check_exact=True)


def test_landmarks_need_unique_names_and_positions(tmp_path):
    file = tmp_path / "landmarks.csv"
    file.write_text("Name;X;Y\n7;1,5;2\n")
    assert read_landmarks(file).to_numpy().tolist() == [["7", "7", 1.5, 2.0]]
    for rows, message in [
        ("a,1,2\na,3,4", "two landmarks are named 'a'"),
        ("a,1,", "line 2"),
        ("", "no rows"),
    ]:
        file.write_text("name,x,y\n" + rows)
        with pytest.raises(InputError, match=message):
            read_landmarks(file)
