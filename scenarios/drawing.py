"""Draw a generated floor plan room by room."""

import cmath
import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from passerby.scenarios.office_life import landmark, observation_stop, rounded

_DESK_PITCH = 2.0  # m along a wall


class Room(NamedTuple):
    """Its own x runs along the corridor from 0 to `width`, and its own y from the door to `depth`."""

    corner: complex
    along: complex
    inward: complex
    width: float
    depth: float

    def at(self, x: float, y: float) -> complex:
        return self.corner + self.along * x + self.inward * y


class Drawing:
    """A floor plan as it is being drawn."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.turn = cmath.exp(1j * rng.choice([0.0, rng.uniform(0, math.tau)]))
        self.world: dict[str, Any] = {"walls": [], "furniture": [], "landmarks": {}, "regions": {}}
        self.patrol: list[dict[str, Any]] = []
        self.counts: Counter[str] = Counter()

    def xy(self, *points: complex) -> list[list[float]]:
        return [rounded(point * self.turn) for point in points]

    def name(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"{kind}_{self.counts[kind]}"

    def landmark(self, kind: str, at: complex) -> None:
        self.world["landmarks"][self.name(kind)] = landmark(kind, self.xy(at)[0])

    def furnish(self, kind: str, wall: complex, out: complex, length: float = 1.4, depth: float = 0.7) -> None:
        """A piece with its back to a wall, and its landmark in front of it."""
        left, right = wall + out * 0.5j * length, wall - out * 0.5j * length
        self.world["furniture"].append(self.xy(left, right, right + out * depth, left + out * depth))
        self.landmark(kind, wall + out * (depth + 0.45))

    def watch(self, at: complex, facing: complex) -> None:
        self.patrol.append(observation_stop(self.xy(at)[0], facing * self.turn))

    def add_room(self, room: Room, use: str, desks: int) -> None:
        """Its walls and door, and its furniture: for an office, up to `desks` in the whole floor."""
        door = self.rng.uniform(0.9, 1.3)
        start = self.rng.uniform(1.7, room.width - 1.7 - door / 2) - door / 4
        outline = [room.at(0, 0), room.at(0, room.depth), room.at(room.width, room.depth), room.at(room.width, 0)]
        self.world["walls"].append(self.xy(room.at(start, 0), *outline, room.at(start + door, 0)))
        self.world["regions"][self.name(f"{use}_room")] = self.xy(*outline)
        back = room.at(room.width / 2, room.depth)
        if use != "office":
            self.furnish(use, back, -room.inward, length=2.6, depth=1.1 if use == "meeting_table" else 0.6)
        else:
            sides = [(room.at(0, y), room.along) for y in np.arange(2.4, room.depth - 0.9, _DESK_PITCH)]
            sides += [(room.at(room.width, y), -room.along) for y in np.arange(2.4, room.depth - 0.9, _DESK_PITCH)]
            places = [*sides, (back, -room.inward)] if room.width > 5.6 else sides
            for wall, out in places[: desks - self.counts["desk"]]:
                self.furnish("desk", wall, out)
        if self.rng.random() < 0.5:
            x = 0.7 if start > room.width - start - door else room.width - 0.7
            self.watch(room.at(x, 0.7), back - room.at(x, 0.7))
