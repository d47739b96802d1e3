"""A seeded generator of office floors: rooms of varied sizes along a corridor, which may have a side wing."""

import cmath
import math
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from passerby.core.errors import InputError
from passerby.scenarios.office_life import landmark, observation_stop, office_scenario, rounded
from passerby.scenarios.schema import Scenario

MAX_DESKS = 200
_DESK_PITCH = 2.0  # m along a wall


class _Room(NamedTuple):
    """Its own x runs along the corridor from 0 to `width`, and its own y from the door to `depth`."""

    corner: complex
    along: complex
    inward: complex
    width: float
    depth: float

    def at(self, x: float, y: float) -> complex:
        return self.corner + self.along * x + self.inward * y


class _Floor:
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

    def add_room(self, room: _Room, use: str, desks: int) -> None:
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


def generate_office(seed: int, *, desks: int = 20) -> Scenario:
    """Generate an office with a random floor plan and daily routines.

    Args:
        seed: Chooses the floor plan; 0 or more.
        desks: The number of desks, each with one person. By default 20.

    Returns:
        The scenario.
    """
    if seed < 0 or not 1 <= desks <= MAX_DESKS:
        raise InputError(f"the seed must be 0 or more, and the number of desks from 1 to {MAX_DESKS}")
    rng = np.random.default_rng(seed)
    floor, corridor = _Floor(rng), rng.uniform(1.7, 2.8)
    uses = ["kitchen", "meeting_table", "cabinet", "wing", *["office"] * (desks // 4)]
    uses = [str(use) for use in rng.permutation(uses)]
    reached, depths = [0.0, 0.0], rng.uniform(4.6, 7.5, size=2)
    while uses or floor.counts["desk"] < desks:
        side = int(reached[1] < reached[0])
        use = uses.pop() if uses else "office"
        width = rng.uniform(1.6, 2.6) if use == "wing" else rng.uniform(4.4, 7.5)
        room = _Room(complex(reached[side], side * corridor), 1, 1j if side else -1j, width, depths[side])
        if use == "wing":
            ends = room.at(0, room.depth + 2), room.at(width, room.depth + 2)
            floor.world["walls"].append(floor.xy(room.at(0, 0), *ends, room.at(width, 0)))
            floor.landmark("exit", room.at(width / 2, room.depth + 1.4))
        else:
            floor.add_room(room, use, desks)
        reached[side] += width

    length = max(reached) + 1.5
    floor.world["walls"] += [
        floor.xy(0, 1j * corridor),
        floor.xy(reached[0], length, complex(length, corridor), complex(reached[1], corridor)),
    ]
    floor.world["regions"]["corridor"] = floor.xy(0, length, complex(length, corridor), 1j * corridor)
    floor.furnish("printer", 0.5j * corridor, 1, length=0.8, depth=0.5)
    floor.landmark("washroom", complex(length - 0.6, corridor / 2))
    for a, b in pairwise(np.linspace(2.0, length - 2.0, 4)):
        floor.watch(complex(rng.uniform(a, b), 0.45), rng.choice([1, -1]))
    floor.patrol.sort(key=lambda stop: (complex(*stop["at"]) / floor.turn).real)
    return office_scenario(f"Office life on the generated floor plan {seed}.", floor.world, floor.patrol)
