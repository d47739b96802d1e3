from itertools import product

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from passerby.qsr import CALCULI, Allen, Calculus, allen, neighbourhood_graph
from passerby.tracks import InputError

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


def test_only_qtc_has_a_known_neighbourhood():
    for name in ("qtc_bc", "rcc8"):
        with pytest.raises(InputError, match=name):
            neighbourhood_graph(CALCULI[name])


def test_qtc_bc_shows_the_sides_only_when_close():
    walk = [(3, 0), (2, 0), (1.22, 0), (0, 0), (-1, 0)]
    assert CALCULI["qtc_bc"].between(walk, (0, 0)) == ["-0", "-000", "-000", "undefined"]


def test_a_step_of_the_tolerance_is_no_motion():
    assert CALCULI["mos"].between([(0.1, 0), (0.4, 0), (0.8, 0)], tolerance=0.3) == ["s", "m"]


def test_the_compass():
    around = [(0, 1), (1, 1), (1, 0.4), (1, -0.5), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 0.05)]
    assert " ".join(CALCULI["cardir"].between(around, (0, 0), tolerance=0.1)) == "n ne e se s sw w nw eq"


boxes = st.tuples(*[st.integers(-6, 6).map(lambda n: n / 10)] * 2, *[st.integers(0, 8).map(lambda n: n / 5)] * 2)


@given(st.lists(st.tuples(boxes, boxes), min_size=20, max_size=20), st.sampled_from([0, 0.1, 0.25]))
def test_relations_of_boxes_agree_with_their_converses(pairs, tolerance):
    a, b = np.swapaxes(pairs, 0, 1)
    turned = {"<": ">", **{name: name + "i" for name in ("m", "o", "s", "d", "f", "tpp", "ntpp")}}
    turned |= {converse: name for name, converse in turned.items()}
    for calculus in (CALCULI["rcc8"], CALCULI["ra"]):
        forth, back = (calculus.between(*pair, tolerance=tolerance) for pair in [(a, b), (b, a)])
        assert back == [",".join(turned.get(part, part) for part in label.split(",")) for label in forth]


@given(st.lists(st.tuples(boxes, boxes), min_size=20, max_size=20))
def test_rcc8_equals_shapelys_predicates(pairs):
    pairs = np.round(np.array(pairs) * 10) + np.array([0, 0, 2, 2])  # whole numbers, and no box without area

    def relation(a, b):
        edge = "tpp" if a.boundary.intersects(b.boundary) else "ntpp"
        tests = {"dc": a.disjoint, "ec": a.touches, "eq": a.equals, edge: a.within, edge + "i": a.contains}
        return next((label for label, holds in tests.items() if holds(b)), "po")

    shapes = [[shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2) for x, y, w, h in pair] for pair in pairs]
    assert CALCULI["rcc8"].between(*np.swapaxes(pairs, 0, 1) / 10) == [relation(*pair) for pair in shapes]


def test_boxes_within_the_tolerance_of_touching_touch():
    gaps = [(1 + gap, 0, 1, 1) for gap in (0.11, 0.1, 0.05, 0, -0.1, -0.11)]
    assert CALCULI["rcc8"].between(gaps, (0, 0, 1, 1), tolerance=0.1) == ["dc", "ec", "ec", "ec", "ec", "po"]


def test_points_with_an_equal_coordinate_are_equal_on_that_axis():
    assert CALCULI["ra"].between([(1, 2), (1, 0)], (1, 2)) == ["=,=", "=,<"]


@given(st.floats(0, 6.3), coordinates)
def test_tpcc_keeps_its_diagonals_and_straight_lines_in_any_frame_of_reference(angle, shift):
    referents = [(1, 0), (1, 1), (0, 3), (-3, 3), (-2, 0), (-1, -1), (0, -1), (1, -1), (3, 0.001), (0, 0)]
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    found = CALCULI["tpcc"].between(*(np.array(path) @ turn + shift for path in [(-2, 0), (0, 0), referents]))
    assert found == ["csb", "cbl", "dsl", "dlf", "csf", "cfr", "csr", "crb", "dlb", "sam"]


def test_tpcc_has_no_direction_from_a_point_to_itself():
    assert CALCULI["tpcc"].between((0, 0), (0, 0), (1, 0)) == ["undefined"]
    with pytest.raises(InputError, match="relates 3 paths"):
        CALCULI["tpcc"].between((0, 0), (1, 0))


@pytest.mark.parametrize("code", [2, -2, 0.5])
def test_a_users_code_that_names_no_label_is_refused(code):
    with pytest.raises(InputError, match="from -1 to 1"):
        Calculus("mine", ("no", "yes"), lambda frames: np.full(frames.a.shape, code)).between((0, 0), (1, 1))
