import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from passerby import report
from passerby.experiments.comparison import Habits
from passerby.tracks import Tracks, as_paths

FIGURES = [name for name in report.__all__ if name.startswith("plot_")]


@pytest.fixture
def ax():
    return Figure().subplots()


def test_every_figure_takes_an_axis_and_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/viewing.md").read_text("utf-8")
    for name in FIGURES:
        assert getattr(report, name).__code__.co_varnames[0] == "ax"
        assert f"`{name}(ax" in manual


def test_the_package_loads_nothing_until_a_figure_is_named():
    code = "import sys, passerby.report; print({'matplotlib', 'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


def test_any_number_of_a_users_policies_can_be_drawn(ax):
    rows = [(name, "success", days, 0.5, 0.4, 0.6) for name in "abc" for days in (0, 1)]
    report.plot_experience(
        ax, pd.DataFrame(rows, columns=["policy", "metric", "days", "mean", "low", "high"]), "success"
    )
    assert [line.get_label() for line in ax.lines] == ["a", "b", "c"]


def test_a_method_keeps_its_colour_and_unknown_ones_get_others(ax):
    rows = [(method, seen, 0.9, 0.7, 1.1) for method in ("mine", "default", "yours") for seen in (0.5, 1)]
    report.plot_curves(ax, pd.DataFrame(rows, columns=["method", "seen", "mean", "low", "high"]), shares=True)
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    assert colours["default"] == "#0072b2"
    assert len(set(colours.values())) == 3
    assert ax.dataLim.y1 == 1


def test_tracks_are_drawn_from_end_to_end_and_not_joined(ax):
    table = pd.DataFrame({"track": [0, 0, 0, 1, 1], "t": range(5), "x": [0, 1, 2, 0, 2], "y": [0, 0, 0, 5, 5]})
    report.plot_tracks(ax, as_paths(table, Tracks))
    steps = np.concatenate([np.diff(line.get_xydata(), axis=0) for line in ax.lines])
    assert np.nansum(np.abs(steps), axis=0).tolist() == [4, 0]


def test_an_hmm_runs_from_left_to_right_despite_its_cycles(ax):
    graph = nx.DiGraph()
    edges = [("start", "a"), ("start", "b"), ("a", "b"), ("b", "a"), ("a", "end"), ("b", "c"), ("c", "a"), ("c", "end")]
    graph.add_edges_from(edges, probability=0.5)
    report.plot_hmm(ax, graph)
    x = {text.get_text(): text.get_position()[0] for text in ax.texts if text.get_text()}
    assert x["start"] < min(x["a"], x["b"]) <= x["b"] < x["c"] < x["end"]


def test_habits_are_drawn_even_where_a_measure_is_missing(ax):
    measures = pd.DataFrame({"speed": [1.2, 0.8], "avoidance": np.nan})
    habits = {"mine": Habits(measures, np.eye(81)[[3, 3]])}
    report.plot_habits(ax, habits, "speed")
    report.plot_habits(ax, habits, "avoidance")
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[0.8, 0], [0.8, 0.5], [1.2, 1]], []]
    report.plot_states(ax, habits, most=2)
    assert [bar.get_height() for bar in ax.patches] == [1, 0]
    assert ax.get_xticklabels()[0].get_text() == "--0-"
