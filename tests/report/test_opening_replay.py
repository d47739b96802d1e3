import numpy as np
import pandas as pd

from passerby.report import report_page
from passerby.report.opening_replay import add_replay, busiest_start
from passerby.tracks import Tracks, as_paths


def test_the_busiest_stretch_is_where_people_cover_most_ground():
    walks = [(0, 5, 3.0), (100, 104, 2.0), (102, 108, 2.0), (200, 230, 9.0)]  # start, end and metres
    rows = [(track, t, x, 0.0) for track, (a, b, far) in enumerate(walks) for t, x in np.linspace((a, 0), (b, far), 99)]
    tracks = as_paths(pd.DataFrame(rows, columns=["track", "t", "x", "y"]), Tracks)
    assert [busiest_start(tracks, seconds) for seconds in (5, 10, 30)] == [0, 100, 200]


def test_a_replay_that_cannot_be_made_does_not_cost_the_report(episode, tmp_path_factory):
    out = tmp_path_factory.mktemp("replay") / "out"
    with report_page("A", out) as page:
        add_replay(page, "Never", episode, start=5, end=4)
        add_replay(page, "Watch", episode)
    text = (out / "report.html").read_text("utf-8")
    assert "There is no replay, because the start" in text
    assert ">Never<" not in text
    assert '<a href="replay.html">Watch</a>' in text
    assert (out / "replay.html").is_file()
