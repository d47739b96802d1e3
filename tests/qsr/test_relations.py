import numpy as np
import pandas as pd

from passerby.qsr import relations
from passerby.tracks import Encounters, Tracks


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
