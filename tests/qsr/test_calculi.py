import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.qsr import CALCULI, Allen, allen, neighbourhood_graph, relations
from passerby.qsr.qdc import qdc
from passerby.tracks import InputError, Tracks

QDC, QTC_B, QTC_C, QTC_C_FULL = (CALCULI[name] for name in ("qdc", "qtc_b", "qtc_c", "qtc_c_full"))
coordinates = st.integers(-50, 50).map(lambda n: n / 10)
steps = st.tuples(*[st.tuples(coordinates, coordinates)] * 2)


def test_each_distance_band_includes_its_upper_edge():
    distances = [0, 1, 1.001, 2, 2.001, 4, 4.001, 8, 8.001]
    expected = ["touch", "touch", "near", "near", "medium", "medium", "far", "far", "ignore"]
    assert QDC.between([(0.6 * d, 0.8 * d) for d in distances], (0, 0)) == expected


def test_the_papers_figure_1_with_k_first_and_left_as_minus():
    k, other = [(0, 0), (1, 1)], [(5, 0), (6, 0)]
    assert QTC_C.between(k, other) == ["-+-0"]
    assert QTC_B.between(k, other) == ["-+"]
    assert QTC_C_FULL.between(k, other) == ["-++-0-"]  # k is faster, and nearer to facing the other


def test_the_papers_equation_1():
    human = [(0, 0), (1, 0), (2, 0), (3, -0.5)]
    robot = [(9, 0), (8, 0), (8, 0), (8, 0)]
    assert QTC_C.between(human, robot) == ["--00", "-000", "-0+0"]


@given(steps, steps, st.floats(0, 1))
def test_swapping_the_objects_swaps_their_symbols(k, other, tolerance):
    (state,), (swapped,) = (QTC_C_FULL.between(*pair, tolerance=tolerance) for pair in [(k, other), (other, k)])
    flip = dict(zip("-0+", "+0-", strict=True))
    if k[0] == other[0]:
        assert state == swapped == "undefined"
    else:
        assert swapped == state[1] + state[0] + flip[state[2]] + state[4] + state[3] + flip[state[5]]


@given(steps, steps, st.floats(0, 6.3), coordinates)
def test_qtc_ignores_the_frame_of_reference_and_its_rounding(k, other, angle, shift):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert QTC_C_FULL.between(k @ turn + shift, other @ turn + shift) == QTC_C_FULL.between(k, other)


def test_a_missing_position_is_no_relation():
    with pytest.raises(InputError, match="missing"):
        QDC.between([(0, np.nan)], (1, 1))


@pytest.mark.parametrize(("calculus", "states", "transitions"), [(QTC_B, 9, 32), (QTC_C, 81, 1088)])
def test_the_conceptual_neighbourhood(calculus, states, transitions):
    graph = neighbourhood_graph(calculus)
    assert (len(graph), graph.number_of_edges()) == (states, transitions)


def test_neighbours_do_not_jump_or_both_stop_and_start():
    assert set(neighbourhood_graph(QTC_B)["-0"]) == {"00", "--", "-+"}


def test_allens_thirteen_relations_and_their_converses():
    examples = {
        "before": (0, 1),
        "meets": (0, 2),
        "overlaps": (0, 3),
        "finished_by": (0, 6),
        "contains": (0, 7),
        "starts": (3, 4),
        "equals": (3, 6),
        "started_by": (3, 7),
        "during": (4, 5),
        "finishes": (6, 6),
        "overlapped_by": (6, 8),
        "met_by": (7, 8),
        "after": (8, 9),
    }
    assert [allen(interval, (3, 6)) for interval in examples.values()] == list(examples) == list(Allen)
    intervals = [(first, last) for first, last in product(range(5), repeat=2) if first <= last]
    assert all(allen(a, b).converse == allen(b, a) for a, b in product(intervals, repeat=2))


def qsrlib_relations(folder, name, calculus, tolerance=0.0):
    wide = pd.read_csv(folder / f"{name}.csv")
    parts = [
        pd.DataFrame({"track": wide[o], "t": wide.index + 1.0, "x": wide[f"x{o[1]}"], "y": wide[f"y{o[1]}"]})
        for o in wide.filter(regex="^o")
    ]
    table = pd.concat(relations(Tracks.from_table(pd.concat(parts)), calculus, tolerance=tolerance))
    return {(t, a, b): relation for t, a, b, relation in table.to_numpy()}


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("data1", "{}_novalidate_nocollapse"),
        ("data1", "multiple_defaults"),
        ("data2_first100", "multiple_defaults"),
    ],
)
@pytest.mark.parametrize(("theirs", "ours"), [("qtcbs", QTC_B), ("qtccs", QTC_C)])
def test_raw_qtc_equals_qsrlib(real_data, name, variant, theirs, ours):
    lines = json.loads((real_data / "qsrlib" / f"{name}_{variant.format(theirs)}.txt").read_text())
    matches = filter(None, (re.match(rf"(.+?),(o\d),(o\d),.*{theirs}\W+?([-+0][-+0,]+)'", x) for x in lines))
    expected = {(float(m[1]), m[2], m[3]): m[4].replace(",", "") for m in matches}
    found = qsrlib_relations(real_data / "qsrlib", name, ours)
    if name == "data1":  # the objects coincide in frame 25, which QSRlib reads as both standing still
        expected |= {(26.0, "o1", "o2"): "undefined", (26.0, "o2", "o1"): "undefined"}
    assert len(expected) >= 96
    assert found == expected


def test_distance_bands_equal_qsrlib(real_data):
    lines = json.loads((real_data / "qsrlib/data2_first100_multiple_defaults.txt").read_text())
    matches = filter(None, (re.match(r"(.+?),(o\d),(o\d),.*'argd:(\w+)", line) for line in lines))
    argd = qdc({"close": 10, "near": 20, "far": 30, "veryfar": 40})
    found = qsrlib_relations(real_data / "qsrlib", "data2_first100", argd)
    assert found == {(float(m[1]), m[2], m[3]): m[4] for m in matches}
