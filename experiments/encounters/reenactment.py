"""Which walking model behaves most like real people near a robot?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Points
from passerby.experiments.encounters.walks import RealWalks
from passerby.experiments.statistics import clustered_interval, within_limits
from passerby.scenarios.values import number
from passerby.sim.people.registry import WALKING_MODELS
from passerby.sim.reenactment import STEP, OpenFloor, Script
from passerby.tracks import Dataset

ROBOT_RADIUS = 0.215  # m; the base of Toyota's HSR, the robot of the recordings that the models are calibrated on
STRAIGHT, OURS = "straight", "anticipatory"
ERRORS = ("passing_distance_error", "side_error", "path_error")


@dataclass(frozen=True, eq=False)
class Reenactment:
    """The result of `reenact`. Distances are in metres.

    Attributes:
        walks: The real walks, and in `left_out` the encounters that were not used.
        paths: For each model, the simulated path of each walk, as x + iy at every step.
        errors: A row for each model and walk, with both passing distances and the three errors.
        scores: The mean errors, with 95% intervals: `model,measure,mean,low,high`.
        differences: The same for the error of `anticipatory` minus that of each other model, on the same walks.
        unit: What the intervals are over: `groups` if the data have several, and otherwise `encounters`.
        robot_radius: The radius that the robot was given.
    """

    walks: RealWalks
    paths: dict[str, list[Points]]
    errors: pd.DataFrame
    scores: pd.DataFrame
    differences: pd.DataFrame
    unit: str
    robot_radius: float

    def summary(self) -> dict[str, Any]:
        """The numbers as plain data.

        Returns:
            What `encounters reenact --json` prints.
        """
        return {
            "models": _nested(self.scores),
            "differences": _nested(self.differences),
            "encounters": len(self.walks.paths),
            "left_out": self.walks.left_out["reason"].value_counts().to_dict(),
            "intervals_over": self.unit,
        }


def reenact(dataset: Dataset, *, robot_radius: float = ROBOT_RADIUS) -> Reenactment:
    """Replace the person of each encounter by a simulated one, under each walking model, and compare the two.

    The robot drives its recorded path. The simulated person has the real one's start, mean speed and end point, and
    the `calibrated` reaction to the robot. Nothing is fitted to the data, and nothing is random.

    Args:
        dataset: Data with encounters, or with the robot's poses to find them with.
        robot_radius: In metres, from 0.2 to 1. The default is 0.215.

    Returns:
        The paths and errors of the walking models, and of a `straight` line.

    Raises:
        InputError: If no encounter has a usable walk.
    """
    robot_radius = number("robot_radius", robot_radius, 0.2, 1.0)
    walks = RealWalks.of(dataset)
    floor = OpenFloor(walks.scripts, robot_radius)
    paths = {name: floor.play(name, model.reactions["calibrated"]) for name, model in WALKING_MODELS.items()}
    paths[STRAIGHT] = [straight_line(script) for script in walks.scripts]
    tables = {model: walks.compared(own) for model, own in paths.items()}
    groups = pd.factorize(walks.details["group"], use_na_sentinel=False)[0]
    unit, clusters = ("groups", groups) if groups.max() > 0 else ("encounters", np.arange(len(groups)))
    scores = within_limits(_means(tables, clusters), "measure")
    paired = {model: tables[OURS] - table for model, table in tables.items() if model != OURS}
    differences = within_limits(_means(paired, clusters), "measure", differences=True)
    errors = pd.concat([walks.details.assign(model=model).join(table) for model, table in tables.items()])
    return Reenactment(walks, paths, errors.reset_index(drop=True), scores, differences, unit, robot_radius)


def straight_line(script: Script) -> Points:
    """The path of someone who walks straight to the end as if there were no robot, and stays there."""
    way = script.end - script.start
    return script.start + way * np.minimum(np.arange(len(script.robot)) * STEP * script.speed / abs(way), 1.0)


def _means(tables: dict[str, pd.DataFrame], clusters: np.ndarray) -> pd.DataFrame:
    rows = pd.concat([table.assign(model=model, cluster=clusters) for model, table in tables.items()])
    values = rows.melt(["model", "cluster"], list(ERRORS), "measure")
    return clustered_interval(values, ["model", "measure"])[["model", "measure", "mean", "low", "high"]]


def _nested(table: pd.DataFrame) -> dict[str, Any]:
    return {
        str(model): rows.set_index("measure")[["mean", "low", "high"]].to_dict("index")
        for model, rows in table.groupby("model", sort=False)
    }
