"""What happened in a recorded episode: when, where and with whom each metric rose, and where the robot was bound."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from passerby.core.arrays import Bools, Floats, Ints, Points, points
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.sim.envs.single import PasserbyEnv
from passerby.sim.state import ROBOT
from passerby.tracks import Dataset
from passerby.tracks.dataset import TABLES

_NOTICED = 0.5  # s; someone who was tracked so shortly before an event counts as tracked, since a tracker misses poses
_SAME_INTRUSION = 0.5  # s; after a shorter break, as when a walker turns round, it is still the same intrusion
_ROUNDING = 1e-6  # s


class _Note(NamedTuple):
    """The state after one action."""

    metrics: dict[str, float]
    goal: tuple[float, float, float]  # x, y and radius
    paused: set[int]  # people who have halted in the middle of a walk
    touching: set[int]
    struck: set[int]  # those of them whose contact already counts as a collision


class EventLog:
    """Takes notes on an environment that records, from its reset on.

    The metrics decide what counts as an event, so that a replay agrees with the scores. The recorded truth then gives
    the time to one step of the simulator, however long an action is held.
    """

    def __init__(self, env: PasserbyEnv) -> None:
        self._env, self._notes = env, list[_Note]()

    def note(self) -> None:
        """Call this before each action, and after the last."""
        batch = self._env.batch
        crowd, mission = batch.each[0].crowd, batch.each[0].mission[0]
        people = batch.prepared.bodies[batch.episodes[0]["day"]]["person"].to_numpy()[ROBOT + 1 :]
        bodies, goal = crowd.bodies[ROBOT + 1 :], mission["goal"] + batch.prepared.frame.corner
        paused, touching = bodies["paused_until"] > crowd.clock[0]["now"], bodies["touching"]
        groups = (set(people[chosen].tolist()) for chosen in (paused, touching, touching & bodies["blamed"]))
        self._notes.append(_Note(self._env.metrics, (goal.real, goal.imag, float(mission["goal_radius"])), *groups))

    def times(self, dataset: Dataset) -> Floats:
        """The time of each note, on the clock of the episode's dataset."""
        elapsed = np.array([note.metrics["time"] for note in self._notes])
        return np.asarray(dataset.robot["t"].max() - elapsed[-1] + elapsed)

    def goals(self, dataset: Dataset) -> pd.DataFrame:
        """The table `episode_goals`: each place that the robot was sent to, from the time at which it was."""
        table = pd.DataFrame(
            np.c_[self.times(dataset), [note.goal for note in self._notes]], columns=TABLES["episode_goals"]
        )
        return table[table[["x", "y"]].diff().ne(0).any(axis=1)].reset_index(drop=True)

    def events(self, dataset: Dataset) -> pd.DataFrame:
        """The table `episode_events`, in the order of time."""
        truth = _Truth(dataset, self.times(dataset), self._env.scenario.clock.step)
        table = pd.DataFrame(
            [*self._intrusions(truth), *self._impacts(truth), *self._stalls(truth)], columns=TABLES["episode_events"]
        )
        types = dict.fromkeys(TABLES["episode_events"], "float64") | {
            "kind": "str",
            "person": "Int64",
            "tracked": "boolean",
        }
        return table.astype(types).sort_values("t", kind="stable", ignore_index=True)

    def _intrusions(self, truth: "_Truth") -> Iterator[dict[str, Any]]:
        scored = (self._rises("intrusions") > 0)[truth.action]
        for person, distance in truth.distances.items():
            paused = np.array([person in note.paused for note in self._notes[1:]])[truth.action]
            inside = scored & ~paused & (distance < PERSONAL_SPACE) & truth.walking(person)
            steps = np.flatnonzero(inside)
            breaks = (np.diff(steps, prepend=-np.inf) - 1) * truth.step
            for own in np.split(steps, np.flatnonzero(breaks > _SAME_INTRUSION))[1:]:
                event = truth.event("intrusion", own[distance[own].argmin()], person)
                start, end = truth.t[own[0]] - truth.step, truth.t[own[-1]]
                yield event | {"start": start, "end": end, "seconds": len(own) * truth.step}

    def _impacts(self, truth: "_Truth") -> Iterator[dict[str, Any]]:
        """A contact that is a collision from its start is listed only as that."""
        collisions, contacts, bumps = map(self._rises, ("collisions", "contacts", "bumps"))
        for action in np.flatnonzero(collisions + contacts + bumps).tolist():
            before, steps = self._notes[action], truth.steps_of(action)
            struck = truth.nearest(steps, int(collisions[action]), before.struck)
            touched = truth.nearest(steps, int(contacts[action]), before.touching)
            for person, step in (touched | struck).items():
                yield truth.event("collision" if person in struck else "contact", step, person)
            for _ in range(int(bumps[action])):
                yield truth.event("bump", steps[-1])

    def _stalls(self, truth: "_Truth") -> Iterator[dict[str, Any]]:
        """Each time that the robot stood for long enough to count. Its ends are exact to one action."""
        stalls = self._rises("stalls")
        for first, stop in _runs(self._rises("stalled_time") > 0):
            if stalls[first:stop].any():
                start, end = truth.steps_of(first)[-1], truth.steps_of(stop - 1)[-1]
                yield truth.event("stall", start) | {"end": truth.t[end], "seconds": truth.t[end] - truth.t[start]}

    def _rises(self, metric: str) -> Floats:
        return np.diff([note.metrics[metric] for note in self._notes])


def tracked_times(spans: pd.DataFrame, person: int) -> Floats:
    """A row of start and end (s) for each time in which the person counts as tracked."""
    return np.asarray(spans.loc[spans["person"] == person, ["start", "end"]].to_numpy(float) + np.array([0, _NOTICED]))


def _runs(holds: Bools) -> Ints:
    """A row for each stretch in which something holds: its first index, and the one after its last."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)


class _Truth:
    """Where the robot and the people were at each step that was scored."""

    def __init__(self, dataset: Dataset, notes: Floats, step: float) -> None:
        self.t = notes[-1] - step * np.arange(max(round((notes[-1] - notes[0]) / step), 1))[::-1]
        self.step, self._notes = step, notes
        self.action = (notes.searchsorted(self.t - _ROUNDING) - 1).clip(0, len(notes) - 2)
        self._walks, self._spans = dataset.table("walks"), dataset.table("spans")
        self._robot = self._path(dataset.robot)
        self._people = {int(person): self._path(rows) for person, rows in dataset.truth.groupby("person")}
        distances = {person: np.nan_to_num(abs(at - self._robot), nan=np.inf) for person, at in self._people.items()}
        self.distances = {person: own for person, own in distances.items() if own.min() < np.inf}

    def walking(self, person: int) -> Bools:
        """At which steps the person was on a walk."""
        walks = self._walks[self._walks["person"] == person]
        ends = walks["end"].where(walks["finished"], np.inf)
        begun, ended = (np.sort(times).searchsorted(self.t + _ROUNDING) for times in (walks["start"], ends))
        return np.asarray(begun > ended)

    def steps_of(self, action: int) -> list[int]:
        """The steps during which an action was held. It may have been held for only a part of one."""
        first, last = self.t.searchsorted(self._notes[action : action + 2] + np.array([_ROUNDING, -_ROUNDING]))
        return list(range(min(first, len(self.t) - 1), min(last, len(self.t) - 1) + 1))

    def nearest(self, steps: list[int], count: int, last: set[int]) -> dict[int, int]:
        """So many people who came nearest in these steps, each with that step. Those in `last` are taken last."""
        order = sorted(self.distances, key=lambda person: (person in last, self.distances[person][steps].min()))
        near = [person for person in order if self.distances[person][steps].min() < PERSONAL_SPACE] or order
        return {person: steps[self.distances[person][steps].argmin()] for person in near[:count]}

    def event(self, kind: str, step: int, person: int | None = None) -> dict[str, Any]:
        """A row of `episode_events`, at the person's position or else at the robot's."""
        t, at = self.t[step], (self._robot if person is None else self._people[person])[step]
        row = {"kind": kind, "start": t, "end": t, "seconds": 0.0, "t": t, "x": at.real, "y": at.imag}
        if person is None:
            return row
        tracked = any(start <= t <= end for start, end in tracked_times(self._spans, person))
        return row | {"person": person, "distance": self.distances[person][step], "tracked": tracked}

    def _path(self, rows: pd.DataFrame) -> Points:
        """The position at each step, or NaN while the body is away."""
        t = rows["t"].to_numpy()
        latest = t.searchsorted(self.t + _ROUNDING) - 1
        left = rows["leaves"].to_numpy()[latest] & (self.t > t[latest] + _ROUNDING) if "leaves" in rows else False
        return np.where((latest < 0) | left, np.nan, np.interp(self.t, t, points(rows[["x", "y"]].to_numpy())))
