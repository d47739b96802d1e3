"""Follow people on the map, across broken tracks and for a while after they were last seen."""

import cmath
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from passerby.experiments.policies.planning.forecasts import WALKING
from passerby.experiments.policies.sightings import LEAD

_REJOIN_WITHIN = 1.0  # m from where a lost person is expected, within which a new track may be theirs
REJOIN = 1.2  # s after which a new track is no longer taken for a lost one


class RobotState(NamedTuple):
    """The robot's pose, motion and goal. Points are complex numbers (m), and `forward` is a unit vector."""

    at: complex
    forward: complex
    speed: float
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
        return cls(at, forward, speed, turn_rate, now, at + complex(*observation["goal"].tolist()[:2]) * forward)


@dataclass(eq=False)
class TrackedPerson:
    """A person as they were last seen, in the planner's frame. Units are metres and seconds."""

    track: int
    at: complex = 0j
    velocity: complex = 0j
    seen: float = 0.0
    is_target: bool = False
    walked: float = 0.0  # when they were last seen walking
    history: deque[tuple[float, complex, complex]] = field(default_factory=deque)  # of the last `LEAD` seconds

    @property
    def walking(self) -> bool:
        """Or else standing."""
        return abs(self.velocity) >= WALKING

    def expected(self, now: float) -> complex:
        """Where they are by now, at the same velocity."""
        return self.at + self.velocity * (now - self.seen)


class TrackedPeople:
    """Those who are tracked, or were within `track_timeout` seconds. Velocities are averaged over `inertia` seconds."""

    def __init__(self, track_timeout: float, inertia: float) -> None:
        self.known: list[TrackedPerson] = []
        self._track_timeout, self._inertia = track_timeout, inertia

    def update(self, observation: dict[str, Any], state: RobotState) -> None:
        """Each one's `history` gains the time, their position and the robot's."""
        tracks = [track for track in observation["tracks"].tolist() if track >= 0]
        for track, (x, y, vx, vy, _, is_target) in zip(
            tracks, observation["people"][: len(tracks)].tolist(), strict=True
        ):
            at, velocity = state.at + complex(x, y) * state.forward, complex(vx, vy) * state.forward
            person = self._identify(track, at, bool(is_target), tracks, state.now)
            kept = self._inertia / (self._inertia + state.now - person.seen) if person.history else 0.0
            person.track, person.at, person.velocity = track, at, velocity + (person.velocity - velocity) * kept
            person.seen, person.is_target = state.now, bool(is_target)
            person.walked = state.now if person.walking else person.walked
            person.history.append((state.now, at, state.at))
            while person.history[0][0] < state.now - LEAD:
                person.history.popleft()
        self.known = [one for one in self.known if one.is_target or state.now - one.seen <= self._track_timeout]

    def _identify(self, track: int, at: complex, is_target: bool, tracks: list[int], now: float) -> TrackedPerson:
        nearest, least = None, _REJOIN_WITHIN
        for person in self.known:
            if person.is_target != is_target or (person.seen == now and person.history):
                continue
            if is_target or person.track == track:
                return person
            if person.track not in tracks and now - person.seen <= REJOIN:
                nearest, least = min(
                    (nearest, least), (person, abs(person.expected(now) - at)), key=lambda pair: pair[1]
                )
        if nearest is None:
            self.known.append(nearest := TrackedPerson(track))
        return nearest
