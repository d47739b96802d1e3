"""Encounters as motion capture records them: each pass between the virtual lines, labelled by the truth."""

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from passerby.scenarios.schema import Scenario
from passerby.sim.world.navigation import Site
from passerby.tracks.passing import encounter_table, kind_of_pass

_COLUMNS = {
    "encounter": "int64",
    **dict.fromkeys(["t", "human_x", "human_y", "robot_x", "robot_y"], "float64"),
    "label": "str",
    "group": "int64",
    "robot_policy": "str",
}


class EncounterCutter:
    """Keeps the poses in the scenario's encounter region, and cuts them up at the end of the day."""

    def __init__(self, scenario: Scenario, site: Site, rng: np.random.Generator) -> None:
        assert scenario.encounters
        self.cuts, self.site, self.rng = scenario.encounters, site, rng
        self.region = scenario.world.geometry().regions[self.cuts.region]
        self.poses: dict[str, list[pa.Table]] = {"truth": [], "robot": []}

    def watch(self, name: str, rows: pa.Table) -> None:
        """Take note of a batch of the day's poses."""
        if name == "truth":
            rows = rows.filter(shapely.contains_xy(self.region, rows["x"].to_numpy(), rows["y"].to_numpy()))
        if name in self.poses:
            self.poses[name].append(rows)

    def encounters(self, walks: pd.DataFrame, patrol: pd.DataFrame) -> pd.DataFrame:
        """The walks through the region in which the two passed each other, close by and both on their way."""
        truth, robot = (pa.concat_tables(parts).to_pandas() for parts in self.poses.values())
        robot_t, robot_at = robot["t"].to_numpy(), (robot["x"] + 1j * robot["y"]).to_numpy()
        drives, found = patrol.to_records(), list[pd.DataFrame]()
        for person, own in truth.groupby("person"):
            times, path = own["t"].to_numpy(), (own["x"] + 1j * own["y"]).to_numpy()
            for start, end in walks.loc[(walks["person"] == person) & walks["finished"], ["start", "end"]].to_numpy():
                rows = slice(*times.searchsorted([start, end]))
                t, human = times[rows], path[rows]
                if len(t) < 2:
                    continue
                other = np.interp(t, robot_t, robot_at)
                closest = np.abs(human - other).argmin()
                during = drives[(drives["start"] <= t[closest]) & (t[closest] <= drives["end"])]
                if len(during) and abs(human - other)[closest] <= self.cuts.within:
                    origin, goal = self.site.goals["at"][[during[0]["origin_goal"], during[0]["goal"]]]
                    label = kind_of_pass(human, other, human[-1] - human[0], goal - origin)
                    if label != "other":
                        noise = self.rng.normal(0, self.cuts.noise, (2, len(t), 2)).view(np.complex128)[..., 0]
                        details = {"label": label, "group": person, "robot_policy": during[0]["policy"]}
                        found.append(encounter_table(len(found), t, human + noise[0], other + noise[1], **details))
        tables = found or [pd.DataFrame(columns=list(_COLUMNS))]
        return pd.concat(tables, ignore_index=True).astype(_COLUMNS)
