"""Judge a traffic model and its patrols by a simulation's truth."""

import numpy as np
import pandas as pd

from passerby.core.arrays import points
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.clock import DAY
from passerby.dynamics.traffic.grid import SIDE
from passerby.dynamics.traffic.model import TrafficModel
from passerby.sim.robot.motion import STOPPED
from passerby.tracks import Dataset

WELL_WATCHED = 600.0  # s


def walking_poses(data: Dataset) -> pd.DataFrame:
    """`t,x,y` of everyone who is moving, at every step."""
    truth, step = data.truth.sort_values("person", kind="stable"), data.manifest["scenario"]["clock"]["step"]
    moves = truth[["person", "t", "x", "y"]].diff()
    moving = (moves["person"] == 0) & (moves["t"] < 1.5 * step) & (np.hypot(moves["x"], moves["y"]) > STOPPED * step)
    return truth.loc[moving, ["t", "x", "y"]]


def patrol_scores(data: Dataset) -> pd.DataFrame:
    """For each day, the `intrusions` (s of each walker within 1.2 m of the robot) and the `walks` that were seen."""
    people, robot, spans = walking_poses(data), data.robot, data.table("spans").dropna(subset="walk")
    at = np.interp(people["t"], robot["t"], points(robot[["x", "y"]].to_numpy()))
    near = pd.Series(np.abs(points(people[["x", "y"]].to_numpy()) - at) < PERSONAL_SPACE, people.index)
    intrusions = near.groupby(people["t"] // DAY).sum() * data.manifest["scenario"]["clock"]["step"]
    walks = spans.groupby(spans["start"] // DAY)["walk"].nunique()
    return pd.DataFrame({"intrusions": intrusions, "walks": walks}).fillna(0.0)


def true_density(model: TrafficModel, data: Dataset) -> np.ndarray:
    """The mean walkers in a square metre in each of the model's cells, over whole simulated days."""
    people, clock = walking_poses(data), data.manifest["scenario"]["clock"]
    cells, t = model.grid.cells(model.grid.local(people[["x", "y"]].to_numpy())), data.table("robot", ["t"])["t"]
    seconds = t.groupby(t // DAY).agg(np.ptp).sum()
    steps = np.bincount(cells[cells >= 0], minlength=len(model.grid))
    return np.asarray(steps * clock["step"] / seconds / SIDE**2)


def correlation(model: TrafficModel, truth: np.ndarray, most: float = np.inf) -> float:
    """Pearson's correlation with a `true_density`, in the cells that were watched from ten minutes to `most` (s)."""
    centres = model.grid.on_map(model.grid.centres)
    watched = (model.watched(centres) >= WELL_WATCHED) & (model.watched(centres) <= most)
    return float(np.corrcoef(model.density(centres)[watched], truth[watched])[0, 1])
