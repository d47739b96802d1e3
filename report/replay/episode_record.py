"""Read a `RecordedEpisode` from the tables that `Trials.record` adds to a dataset."""

from itertools import groupby
from math import ceil

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import changes
from passerby.core.errors import reading
from passerby.experiments.policies.events import tracked_times
from passerby.report.replay.episode import Decision, Event, RecordedEpisode, TimedGoal
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.outcome import event_words, outcome_of
from passerby.report.replay.traces import Trace

_SIMPLIFY = 0.02  # m by which a path may move, to keep the page small
_MOST_PATHS = 40_000  # of all decisions, which is about 0.5 MB; beyond that, decisions are skipped evenly


def read_episode(excerpt: Excerpt, people: list[Trace]) -> RecordedEpisode:
    """The part that lies in the excerpt."""
    dataset, (first, last) = excerpt.dataset, excerpt.window
    with reading("the episode's record", KeyError, TypeError, ValueError):
        events, record = dataset.table("episode_events"), dataset.manifest["outcome"]
        intentions = dataset.table("episode_intentions") if "episode_intentions" in dataset else []
        goals = dataset.table("episode_goals").itertuples() if "episode_goals" in dataset else ()
        target, spans = dataset.manifest["episode"].get("person"), dataset.table("spans")
        targets = (n for n, one in enumerate(people) if one.person == str(target) and one.t[0] <= first <= one.t[-1])
        shown = events[(events["end"] >= first) & (events["start"] <= last)]
        return RecordedEpisode(
            start=float(record["start"]),
            outcome=outcome_of(dataset),
            goals=[TimedGoal(row.t, np.array([row.x, row.y]), row.radius) for row in goals],
            target=next(targets, -1),
            events=[_event(row, spans, target) for _, row in shown.iterrows()],
            decisions=_decisions(intentions, float(record["period"])) if len(intentions) else [],
        )


def _event(row: pd.Series, spans: pd.DataFrame, target: int | None) -> Event:
    person, at = "" if pd.isna(row["person"]) else str(row["person"]), np.array([row["x"], row["y"]])
    tracked = tracked_times(spans, row["person"]) if person else np.zeros((0, 2))
    return Event(row["kind"], row["start"], row["end"], row["t"], at, person, tracked, event_words(row, target))


def _decisions(table: pd.DataFrame, period: float) -> list[Decision]:
    t, path, probability = (table[name].to_numpy() for name in ("t", "path", "probability"))
    decision, line = changes(t).cumsum() - 1, changes(t, path).cumsum() - 1
    stride = ceil((line[-1] + 1) / _MOST_PATHS)
    rows = np.flatnonzero(decision % stride == 0)
    begins = changes(line[rows])
    firsts, rows = rows[begins], rows.repeat(1 + begins)  # a line needs two points
    lines = shapely.linestrings(table[["x", "y"]].to_numpy(float)[rows], indices=changes(line[rows]).cumsum() - 1)
    corners = map(shapely.get_coordinates, shapely.simplify(lines, _SIMPLIFY, preserve_topology=False))
    decisions = []
    for time, group in groupby(zip(firsts, corners, strict=True), key=lambda pair: float(t[pair[0]])):
        own = list(group)
        forecasts = [(float(probability[row]), xy) for row, xy in own if path[row]]
        chosen = next((xy for row, xy in own if not path[row]), np.zeros((0, 2)))
        decisions.append(Decision(time, time + stride * period, chosen, forecasts))
    return decisions
