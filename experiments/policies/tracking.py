"""The robot and the people around it, as a policy reads them. People are followed across broken tracks."""

import cmath
from typing import Any, NamedTuple

import numpy as np

from passerby.core.arrays import Points
from passerby.experiments.policies.planning.people import WALKING, People, follow_tracks
from passerby.experiments.policies.sightings import LEAD


class RobotState(NamedTuple):
    """The robot's pose, motion and goal. Points are complex numbers (m), and `forward` is a unit vector."""

    at: complex
    forward: complex
    velocity: complex
    turn_rate: float
    now: float
    goal: complex

    @classmethod
    def of(cls, observation: dict[str, Any], corner: complex = 0j) -> "RobotState":
        """From an observation, in the frame that has this corner of the map as its origin."""
        x, y, heading, speed, turn_rate, now = observation["robot"].tolist()
        at, forward = complex(x, y), cmath.rect(1, heading)
        if corner:  # it was a single before the corner was added, so this takes away the error of adding it
            at = complex(np.complex64(at - corner))
        velocity = complex(*observation["velocity"].tolist()) if "velocity" in observation else speed
        goal = at + complex(*observation["goal"].tolist()[:2]) * forward
        return cls(at, forward, velocity * forward, turn_rate, now, goal)


class TrackedPerson(NamedTuple):
    """A person as they were last seen, in the planner's frame. Units are metres and seconds. See `Person`."""

    number: int
    track: int
    at: complex
    velocity: complex
    seen: float
    walked: float
    is_target: bool
    present: bool
    sightings: int
    ranged: float
    timed: bool
    ring: Points  # their row of `People.history`

    @property
    def walking(self) -> bool:
        """Or else standing."""
        return abs(self.velocity) >= WALKING

    @property
    def history(self) -> Points:
        """A row for each sighting of the last `LEAD` seconds: the time, their position and the robot's."""
        split = self.sightings % len(self.ring)
        rows = self.ring[:split] if split == self.sightings else np.concatenate([self.ring[split:], self.ring[:split]])
        return rows[rows[:, 0].real.searchsorted(self.seen - LEAD) :]

    def expected(self, now: float) -> complex:
        """Where they are by now, at the same velocity."""
        return self.at + self.velocity * (now - self.seen)


class TrackedPeople:
    """Those who are tracked, or were within `track_timeout` seconds. Velocities are averaged over `inertia` seconds."""

    def __init__(self, track_timeout: float, inertia: float) -> None:
        self.records = People.nobody(track_timeout, inertia)
        self.present = self.records.slots["present"]

    def update(self, observation: dict[str, Any], state: RobotState) -> None:
        """Take in what the tracker reports."""
        follow_tracks(self.records, observation["people"], observation["tracks"], state.at, state.forward, state.now)

    def __getitem__(self, slot: int) -> TrackedPerson:
        return TrackedPerson._make((*self.records.slots.item(slot), self.records.history[slot]))

    @property
    def known(self) -> list[TrackedPerson]:
        """Everyone, as they are now."""
        return [self[slot] for slot in self.present.nonzero()[0].tolist()]
