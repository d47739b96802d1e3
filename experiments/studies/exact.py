"""Small cases whose answers are known exactly: from the papers, and from geometry."""

from dataclasses import replace

import numpy as np
import pandas as pd

from passerby.experiments import published
from passerby.experiments.statistics import mcnemar_z
from passerby.experiments.studies.base import Measures, Study
from passerby.qsr import CALCULI, PAPER_ENCODING, Encoder, hmm, neighbourhood_graph
from passerby.sim import observe
from passerby.tracks import Dataset, Tracks

_DESK = pd.DataFrame({"name": ["desk"], "x": 0.0, "y": 0.0})


class Papers(Study):
    """The worked examples and the counts in both papers."""

    def measure(self, seed: int) -> Measures:
        """The same for any seed."""
        unfiltered, filtered = Encoder(_DESK, replace(PAPER_ENCODING, min_episode=0)), Encoder(_DESK, PAPER_ENCODING)
        example, qtc = _walk([0.2, 0.5, 0.9, 1.5, 1.5, 1.5]), CALCULI["qtc_c"]
        edges = [(edge + beyond, 0) for edge in (1, 2, 4, 8) for beyond in (0, 0.001)]
        human, robot = [(0, 0), (1, 0), (2, 0), (3, -0.5)], [(9, 0), (8, 0), (8, 0), (8, 0)]
        initial = hmm.initial_hmm()
        return {
            "working example": ", ".join(map(" ".join, unfiltered.episodes(example)["relations"])),
            "its graphlets": len(unfiltered.graphlets(example).code),
            **{f"episodes around a halt of {n} frames": len(filtered.episodes(_halting(n))) for n in (3, 4)},
            "bands at 1, 2, 4 and 8 m, and just beyond": " ".join(CALCULI["qdc"].between(edges, (0, 0))),
            "McNemar's Z": mcnemar_z(*published.DISCORDANT),
            "Figure 1": qtc.between([(0, 0), (1, 1)], [(5, 0), (6, 0)])[0],
            "Figure 1, with k and l swapped": qtc.between([(5, 0), (6, 0)], [(0, 0), (1, 1)])[0],
            "Equation 1": " ".join(qtc.between(human, robot)),
            "QTC_B transitions": neighbourhood_graph(CALCULI["qtc_b"]).number_of_edges(),
            "QTC_C transitions": neighbourhood_graph(qtc).number_of_edges(),
            "HMM states": initial.n_components,
            "HMM transitions": np.count_nonzero(initial.transmat_[: hmm.END]),
            "correct emission": initial.emissionprob_[0, 0],
        }


class Sight(Study):
    """People stand around a robot that has a faultless tracker. Each measure is the share of time that one is seen."""

    def measure(self, seed: int) -> Measures:
        """The robot is at (0, 0), and faces along x."""
        places = {
            "in the open": (2, 0),
            "behind that person": (4, 0.1),
            "just past that person": (4, -0.9),
            "behind a wall": (3, 3),
            "in front of that wall": (1, 1.6),
            "behind furniture": (3, -3),
            "behind the robot": (-2, 0),
            "out of range": (6.5, 2),
        }
        rows = [(name, t, *at) for name, at in places.items() for t in range(11)]
        faults = ("noise", "drift", "heading_drift", "misses", "confirmation", "breaks", "switches", "false_tracks")
        overrides = {
            "world.walls": [[(-3, -5), (8, -5), (8, 5), (-3, 5), (-3, -5)], [(2, 1.5), (2, 3)]],
            "world.furniture": [(1.5, -2.5, 2.5, -1.5)],
            "robot.patrol": [{"at": (0, 0), "heading": 0}],
            "sensor": {"range": 6, "field_of_view": np.pi, "people_occlude": True},
            "tracker": dict.fromkeys(faults, 0),
        }
        people = Dataset({"tracks": pd.DataFrame(rows, columns=Tracks.columns())})
        spans = observe(people, seed=seed, overrides=overrides).table("spans")
        seen = (spans["end"] - spans["start"]).groupby(spans["person"]).sum()
        return {name: seen.get(name, 0.0) / 10 for name in places}


def _walk(xs: list[float]) -> Tracks:
    return Tracks.from_table(pd.DataFrame({"track": 0, "t": np.arange(len(xs)) * 0.04, "x": xs, "y": 0.0}))


def _halting(frames: int) -> Tracks:
    """Away from the desk within one band, with a halt on the way."""
    return _walk((2.5 + np.cumsum([0.05] * 8 + [0] * frames + [0.05] * 8)).tolist())
