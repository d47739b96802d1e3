from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.qsr import CALCULI, relations, write_relations
from passerby.qsr.calculi import alignment as together
from passerby.tracks import Encounters, InputError, Tracks


def tracks(**paths):
    parts = [pd.DataFrame({"track": name, "t": t, "x": x, "y": 0.0}) for name, (t, x) in paths.items()]
    return Tracks.from_table(pd.concat(parts))


def rows(*arguments, **options):
    return pd.concat(relations(*arguments, **options)).to_numpy().tolist()


def test_states_keep_their_times_after_a_late_start_and_a_missing_frame():
    data = tracks(p=([0, 0.1, 0.2, 0.3, 0.4], [0, 1, 2, 3, 2]), q=([0.1, 0.3, 0.4], 9), late=([5, 6], 0))
    expected = [[0.3, "p", "q", "-0"], [0.4, "p", "q", "+0"], [0.3, "q", "p", "0-"], [0.4, "q", "p", "0+"]]
    assert rows(data, "qtc_b") == expected


def test_tracks_on_different_clocks_are_still_related():
    data = tracks(p=(np.arange(5.0), np.arange(5.0)), q=([0.5, 3.5], 0))
    assert rows(data, "qdc")[:2] == [[0.5, "p", "q", "touch"], [3.5, "p", "q", "medium"]]


def test_no_position_is_invented_inside_a_long_gap():
    data = tracks(p=([0, 1, 2, 3, 30, 31, 32], 0), q=([0.5, 10.5, 30.5], 5))
    assert {row[0] for row in rows(data, "qdc")} == {0.5, 30.5}


def test_landmarks_and_the_tolerance():
    landmarks = pd.DataFrame({"name": ["door"], "x": 5.0, "y": 0.0})
    found = rows(tracks(p=([0, 1, 2], [0, 0.25, 1])), "qtc_b", landmarks=landmarks, tolerance=0.25)
    assert found == [
        [1, "p", "door", "00"],
        [2, "p", "door", "-0"],
        [1, "door", "p", "00"],
        [2, "door", "p", "0-"],
    ]


def test_an_encounter_relates_its_human_and_its_robot():
    table = {"encounter": 7, "t": [0, 1], "human_x": [0, 1], "human_y": 0, "robot_x": 5, "robot_y": 0}
    found = rows(Encounters.from_table(pd.DataFrame(table)), "qtc_c")
    assert found == [[7, 1, "human", "robot", "-000"], [7, 1, "robot", "human", "0-00"]]


def test_nobody_together_is_an_empty_table():
    assert list(pd.concat(relations(tracks(p=([0], 0)), "qtc_b"))) == ["t", "a", "b", "relation"]


DOORS = pd.DataFrame({"name": ["east", "west"], "x": [4.5, -1.5], "y": [0.5, 2.0]})


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(1, 6)), min_size=1, max_size=5),
    st.sampled_from(["mos", "qtc_c", "cardir", "tpcc"]),
)
def test_every_ordered_group_is_related_in_every_common_frame(spans, name):
    rng, calculus = np.random.default_rng(0), CALCULI[name]
    paths = {i: {t: rng.uniform(0, 4, 2) for t in range(start, start + n)} for i, (start, n) in enumerate(spans)}
    table = pd.DataFrame([(i, t, *xy) for i in paths for t, xy in paths[i].items()], columns=Tracks.columns())
    paths |= {door: dict.fromkeys(range(12), (x, y)) for door, x, y in DOORS.to_numpy()}
    expected = []
    for group in permutations(paths, calculus.objects):
        times = sorted(set.intersection(*(set(paths[one]) for one in group)))
        if times and set(group) - set(DOORS["name"]):
            labels = calculus.between(*([paths[one][t] for t in times] for one in group))
            expected += [(t, *group, label) for t, label in zip(times[calculus.of_motion :], labels, strict=True)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(together, "_GROUPS", 4)
        found = pd.concat(relations(table, name, landmarks=DOORS))
    found = list(map(tuple, found.drop(columns=["b"] * (name == "mos")).to_numpy(object)))
    assert (len(found), set(found)) == (len(expected), set(expected))


def test_boxes_come_from_the_table_in_any_order_of_rows():
    table = pd.DataFrame({"track": list("qpqp"), "t": [1, 1, 0, 0], "x": [2, 0] * 2, "y": 0, "length": 1})
    table["width"] = [np.nan, 1, 1, 3]
    assert [row[-1] for row in rows(table, "rcc8")] == ["ec", "undefined"] * 2
    assert [row[-1] for row in rows(table, "rcc8", box=6)] == ["ec", "tppi", "ec", "tpp"]
    assert [row[-1] for row in rows(Tracks.from_table(table), "rcc8", box=3)] == ["po"] * 4
    with pytest.raises(InputError, match="track p has a negative"):
        relations(table.assign(length=[1, -1, 1, 1]), "rcc8")
    with pytest.raises(InputError, match="both the columns"):
        relations(table.drop(columns="width"), "ra")


def test_an_encounter_has_two_objects():
    table = {"encounter": 7, "t": [0, 1], "human_x": [0, 1], "human_y": 0, "robot_x": 5, "robot_y": 0}
    encounters = Encounters.from_table(pd.DataFrame(table))
    assert [(row[2], row[4]) for row in rows(encounters, "mos")] == [("human", "m"), ("robot", "s")]
    with pytest.raises(InputError, match="three objects"):
        relations(encounters, "tpcc")


@pytest.mark.parametrize(("calculus", "label"), [("ra", "=,="), ("cardir", "eq")])
def test_the_file_keeps_relations_as_they_are_and_names_as_text(tmp_path, calculus, label):
    data = tracks(**{"=1+1": ([1.7e9 + 0.04], 0), 'say "a,b"': ([1.7e9 + 0.04], 0)})
    assert write_relations(relations(data, calculus), tmp_path / "r.csv") == 2
    written = pd.read_csv(tmp_path / "r.csv")
    assert written.iloc[0].tolist() == [1.7e9 + 0.04, "'=1+1", 'say "a,b"', label]
