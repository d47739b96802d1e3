"""What really happened: each walk, and whom each track followed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from passerby.scenarios.schema import Scenario
from passerby.sim.state import NOBODY, ROBOT


def walk_tables(
    scenario: Scenario, events: pd.DataFrame, legs: pd.DataFrame, bodies: pd.DataFrame, end: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The people's `walks` and the robot's `patrol`. A walk that the day cut short ends at `end`."""
    arrivals = events[events["arrived"]].set_index("walk")["t"]
    begun = events[~events["arrived"]].join(legs, on="leg").join(bodies, on="body").sort_values("walk")
    begun = begun.assign(start=begun["t"], end=arrivals.reindex(begun["walk"]).to_numpy())
    begun = begun.assign(finished=begun["end"].notna(), end=begun["end"].fillna(end))
    people, robot = (begun[mask].reset_index(drop=True) for mask in (begun["body"] != ROBOT, begun["body"] == ROBOT))
    walks = pd.DataFrame(
        {
            "walk": np.arange(len(people)),
            "number": people["walk"],  # as the step counted it, among the robot's
            **people[["person", "group", "activity"]].astype({"group": "str", "activity": "str"}),
            "origin": _goal_names(scenario, people["origin"]),
            "destination": _goal_names(scenario, people["goal"]),
            **people[["start", "end", "finished", "anomaly"]],
            "partner": bodies["person"].astype("Int64").reindex(people["partner"]).array,
        }
    )
    patrol = pd.DataFrame(
        {
            **robot[["start", "end", "activity"]].astype({"activity": "str"}),
            "destination": _goal_names(scenario, robot["goal"]),
            "policy": pd.array(np.where(robot["stopping"], "stopping", "non-stopping"), "str"),
            "origin_goal": robot["origin"],
            "goal": robot["goal"],
        }
    )
    return walks, patrol


def span_table(
    scenario: Scenario, spans: pd.DataFrame, walks: pd.DataFrame, legs: pd.DataFrame, bodies: pd.DataFrame
) -> pd.DataFrame:
    """Each span with its person and walk. Someone who stands has that place as origin and destination."""
    real = spans["body"] != NOBODY
    walk = walks.set_index("number").reindex(spans["walk"].where(spans["walking"], NOBODY)).reset_index(drop=True)
    leg = legs.iloc[spans["leg"]].reset_index(drop=True)
    place = pd.Series(_goal_names(scenario, leg["goal"])).where(real)
    return spans.assign(
        person=bodies["person"].astype("Int64").reindex(spans["body"]).array,
        walk=walk["walk"].astype("Int64"),
        activity=leg["activity"].astype("str").where(real),
        origin=walk["origin"].fillna(place),
        destination=place,
        anomaly=bodies["anomaly"].reindex(spans["body"], fill_value=False).to_numpy(),
    ).sort_values(["track", "start"], ignore_index=True)


def label_tracks(spans: pd.DataFrame) -> pd.DataFrame:
    """A row for each track: the person it followed most, and the longest stretch of their walking in it.

    `purity` is that person's share of the poses, so it is below 1 after a switch of identity.
    """
    own = spans.groupby(["track", "person"], dropna=False)["poses"].transform("sum")
    spans = spans.assign(purity=own / spans.groupby("track")["poses"].transform("sum"), is_false=spans["person"].isna())
    main = spans.sort_values(["track", "purity", "walking", "poses"]).drop_duplicates("track", keep="last")
    columns = ["track", "person", "activity", "origin", "destination", "is_false", "walk", "anomaly", "purity"]
    return main[[name for name in columns if name in main]].reset_index(drop=True)


def _goal_names(scenario: Scenario, goals: Iterable[int]) -> pd.api.extensions.ExtensionArray:
    names = [*scenario.world.landmarks, *(f"waypoint_{i}" for i in range(len(scenario.robot.patrol))), "charger"]
    return pd.array(names, "str").take(np.asarray(goals), allow_fill=True)
