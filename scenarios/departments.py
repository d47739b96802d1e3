"""A seeded generator of university departments: two corridors, joined into loops by passages and by an open hall."""

import cmath
from itertools import pairwise
from typing import Any

import numpy as np

from passerby.core.errors import InputError
from passerby.scenarios.drawing import Drawing, Room
from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario

MAX_DESKS = 24  # the smallest department has room for these
_CORNER = 0.55  # m from the walls to a robot that stands in a corner
_BAY = 1.5  # m; the depth of the dock's bay
_CHECK = (15, 30)  # s that the robot stands at a stop, from least to most


def generate_department(seed: int, *, desks: int = 20) -> Scenario:
    """Generate a building with loops of corridors, a hall and three exits, and the timetable of `department`.

    Args:
        seed: Chooses the floor plan; 0 or more.
        desks: The number of desks, each with one member of staff. By default 20.

    Returns:
        The scenario.
    """
    if seed < 0 or not 1 <= desks <= MAX_DESKS:
        raise InputError(f"the seed must be 0 or more, and the number of desks from 1 to {MAX_DESKS}")
    world, patrol = _Department(np.random.default_rng(seed), desks).drawn()
    patrol[0]["departures"] = load_scenario("department").robot.patrol[0].departures
    changes = {"world": world, "robot.patrol": patrol, "people.staff.count": desks}
    return load_scenario("department", {"description": f"A department on the generated floor plan {seed}.", **changes})


class _Department:
    """The front corridor runs along y = 0, and the back one beyond a row of bays. One bay is the hall."""

    def __init__(self, rng: np.random.Generator, desks: int) -> None:
        self.rng, self.desks, self.floor = rng, desks, Drawing(rng)
        self.width = rng.uniform(2.4, 3.0)  # of every corridor
        self.back = self.width + rng.uniform(9.2, 11.0)  # where the back corridor begins
        self.top = self.back + self.width
        widths = rng.uniform(7.0, 9.5, size=rng.integers(3, 5))
        ends = np.cumsum(widths + self.width)
        self.bays = list(zip(ends - widths, ends, strict=True))
        self.hall = int(rng.integers(1, len(widths) - 1))
        self.length = ends[-1] + self.width

    def drawn(self) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The `world` section, and the patrol."""
        self._corridors()
        self._front_rooms()
        self._inner_rooms()
        edges = np.linspace(0, self.length, int(self.length / self.rng.uniform(5.7, 6.5)) + 1)
        rooms = [Room(complex(left, self.top), 1, 1j, right - left, 5.8) for left, right in pairwise(edges)]
        for number in self.rng.permutation(len(rooms)):
            self.floor.add_room(rooms[number], "office", self.desks)
        return self.floor.world, self._patrol()

    def _region(self, name: str, left: float, bottom: float, right: float, top: float) -> None:
        corners = (complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top))
        self.floor.world["regions"][name] = self.floor.xy(*corners)

    def _place(self, name: str, kind: str, at: complex) -> None:
        self.floor.world["landmarks"][name] = {"type": kind, "at": self.floor.xy(at)[0]}

    def _corridors(self) -> None:
        """The end walls, each with a porch for its exit."""
        floor, width = self.floor, self.width
        for name, x, out in (("first_side_exit", 0.0, -2.0), ("second_side_exit", self.length, 2.0)):
            y = self.rng.choice([0.0, self.back / 2])
            porch = [complex(x, y), complex(x + out, y), complex(x + out, y + width), complex(x, y + width)]
            floor.world["walls"].append(floor.xy(*([x] if y else []), *porch, complex(x, self.top)))
            self._place(name, "exit", complex(x + 0.6 * out, y + width / 2))
        self._region("front_corridor", 0, 0, self.length, width)
        self._region("back_corridor", 0, self.back, self.length, self.top)
        for number, left in enumerate([0.0, *(right for _, right in self.bays)]):
            if number not in (self.hall, self.hall + 1):
                self._region(floor.name("passage"), left, width, left + width, self.back)

    def _front_rooms(self) -> None:
        """The lobby faces the hall. Lecture rooms lie on one side of it, and laboratories on the other."""
        floor, (left, right), depth = self.floor, self.bays[self.hall], self.rng.uniform(4.5, 6.0)
        left, right = (left + right) / 2 - 2, (left + right) / 2 + 2
        floor.world["walls"].append(floor.xy(left, complex(left, -depth), complex(right, -depth), right))
        self._region("lobby", left, -depth, right, 0)
        self._place("main_exit", "exit", complex(left + 2, 1 - depth))
        for use, since, until in (("lecture", 0, left), ("laboratory", right, self.length)):
            for start, end in pairwise(np.linspace(since, until, 3)):
                floor.add_room(Room(complex(start, 0), 1, -1j, end - start, depth), use, self.desks)

    def _inner_rooms(self) -> None:
        """Two rooms in each bay, back to back. The hall has a cafe instead."""
        floor, depth = self.floor, (self.back - self.width) / 2
        uses = [str(use) for use in self.rng.permutation(["washroom", "kitchen", "printer", "meeting_table"])]
        for number, (left, right) in enumerate(self.bays):
            if number == self.hall:
                self._region("hall", left - self.width, self.width, right + self.width, self.back)
                floor.furnish("cafe", complex((left + right) / 2, self.back - 1.5), -1j, length=3.0)
                continue
            for y, inward in ((self.width, 1j), (self.back, -1j)):
                room = Room(complex(left, y), 1, inward, right - left, depth)
                floor.add_room(room, uses.pop() if uses else "cabinet", self.desks)

    def _patrol(self) -> list[dict[str, Any]]:
        """From a dock in the hall to the four corners of the floor, three times across the whole building."""
        wall = complex(self.bays[self.hall - 1][1], self.width + 0.35 * (self.back - self.width))
        for side in (1j, -1j):  # two low cabinets keep people who follow the wall clear of the dock
            inner, outer = wall + 0.8 * side, wall + 1.2 * side
            self.floor.world["furniture"].append(self.floor.xy(inner, inner + _BAY, outer + _BAY, outer))
        near, far, front, back = _CORNER, self.length - _CORNER, _CORNER, self.top - _CORNER
        stops = [
            (complex(far, front), -1 + 1j),
            (complex(near, back), 1 - 1j),
            (complex(near, front), 1 + 1j),
            (complex(far, back), -1 - 1j),
        ]
        return [self._stop(wall + _CORNER, 1 - 0.5j), *({**self._stop(*stop), "observe": _CHECK} for stop in stops)]

    def _stop(self, at: complex, facing: complex) -> dict[str, Any]:
        return {"at": self.floor.xy(at)[0], "heading": round(cmath.phase(facing * self.floor.turn), 2)}
