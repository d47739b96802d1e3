import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.tracks import InputError, Tracks


def track(name, t, x, y=0.0):
    return pd.DataFrame({"track": name, "t": t, "x": x, "y": y})


def test_interleaved_rows_become_paths_that_can_be_selected():
    table = pd.concat([track("b", [0, 1, 2], [0, 3, 1]), track("a", [0.5, 1.5], [5, 5], [0, 4])])
    tracks = Tracks.from_table(table.sort_values("t"))
    assert tracks.ids.tolist() == ["b", "a"]
    assert tracks.displacement().tolist() == [3, 4]
    assert tracks[[1, 0]].t.tolist() == [0.5, 1.5, 0, 1, 2]
    assert tracks.head(0.5).lengths.tolist() == [2, 1]
    assert [one.ids[0] for one in tracks] == ["b", "a"]


@pytest.mark.parametrize(("t", "x", "message"), [([0, 1], [0, np.nan], "missing"), ([1, 1], [0, 1], "repeat")])
def test_an_unclean_table_is_refused(t, x, message):
    with pytest.raises(InputError, match=message):
        Tracks.from_table(track("a", t, x))


@given(st.lists(st.lists(st.floats(0.01, 0.9), min_size=1, max_size=15), min_size=1, max_size=3))
def test_resampling_is_the_mean_of_the_line_through_the_poses(steps):
    rng = np.random.default_rng(0)
    tables = [track(i, 100 + np.cumsum(dt), rng.normal(size=len(dt))) for i, dt in enumerate(steps)]
    frames = Tracks.from_table(pd.concat(tables)).resample(0.1, 0.3)
    for i, table in enumerate(tables):
        windows = frames[i].t[:, None] + np.linspace(-0.15, 0.15, 4001)
        assert frames[i].xy[:, 0] == pytest.approx(np.interp(windows, table.t, table.x).mean(axis=1), abs=2e-3)
        assert len(windows) == max(0, int(np.floor((np.ptp(table.t) - 0.3 + 1e-6) / 0.1)) + 1)


def test_resampling_invents_no_poses_in_a_long_gap():
    t = np.array([0, 0.5, 1, 3600, 3600.5, 3601])
    frames = Tracks.from_table(track("a", t, [0, 0.5, 1, 7, 7, 7])).resample(0.5, 0.5)
    assert frames.t.tolist() == [0.25, 0.75, 3600.25, 3600.75]
    assert frames.xy[:, 0] == pytest.approx([0.25, 0.75, 7, 7])
