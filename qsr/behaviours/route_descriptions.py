"""A route in words, such as "from the kitchen to the corridor, towards the exit, heading north".

Each phrase is checked against the behaviour's own tracks, and is said only if it is true of most of them.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from passerby.core.arrays import Bools, Floats, Ints, Points
from passerby.dynamics.flow import Samples
from passerby.qsr.behaviours.streams import track_ends
from passerby.qsr.graphlets.codes import Graphlet
from passerby.qsr.graphlets.encoder import Encoder
from passerby.tracks.world import World

_MOST = 2 / 3  # the share of a behaviour's tracks of which a phrase must be true
_DOMINANT = 0.5  # the share of the weight that a region or a landmark needs, to be named for all of it
_CANDIDATES = 6  # of the heaviest landmarks, which are checked
_ELONGATED = 3.0  # times as long as wide, for people to go "along" a region
_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")  # +y is north
_ON_COURSE = np.radians(45)  # from a compass point, for a track to be heading that way
_DETAILS = 3  # levels: regions, then landmarks, then two landmarks at each end
_EDGE = 1e-6  # m; a point on the edge of a region is in it, wherever the origin is


def describe_routes(
    centres: Floats, graphlets: list[Graphlet], encoder: Encoder, world: World, samples: Samples, members: Ints
) -> list[str]:
    """Describe each behaviour, with as much detail as it takes to tell it from the others.

    Args:
        centres: a row of route weights for each behaviour.
        graphlets: the meaning of each column.
        encoder: the encoder that gave them.
        world: the place, for its regions.
        samples: of the training tracks.
        members: the behaviour of each of those tracks.
    """
    number = {name: row for row, name in enumerate(encoder.landmarks["name"])}
    weights = {sign: np.zeros((len(centres), len(number))) for sign in "+-"}
    for column, graphlet in zip(centres.T, graphlets, strict=True):
        weights[graphlet.episodes[0][0]][:, number[graphlet.object]] = column
    place, (starts, ends) = _Place(encoder, world), track_ends(samples)
    routes = [
        _Route(place, starts[members == behaviour], ends[members == behaviour], away, towards)
        for behaviour, (away, towards) in enumerate(zip(weights["+"], weights["-"], strict=True))
    ]
    words = [route.words(0) for route in routes]
    for detail in range(1, _DETAILS):
        uses = Counter(words)
        words = [route.words(detail) if uses[own] > 1 else own for route, own in zip(routes, words, strict=True)]
    return [
        own if words.count(own) == 1 else f"{own} (variant {words[: i + 1].count(own)})" for i, own in enumerate(words)
    ]


@dataclass(frozen=True, eq=False)
class _Place:
    encoder: Encoder
    world: World

    @cached_property
    def regions(self) -> dict[str, shapely.Geometry]:
        """The smallest first, so that a part of a room is preferred to the room."""
        order = sorted(self.world.regions.items(), key=lambda region: (round(region[1].area, 3), region[0]))
        return {name: area.buffer(_EDGE) for name, area in order}

    @cached_property
    def landmarks_in(self) -> dict[str, Bools]:
        return self.holds(self.encoder.points)

    def holds(self, at: Points) -> dict[str, Bools]:
        return {name: shapely.contains_xy(area, at.real, at.imag) for name, area in self.regions.items()}

    def within(self, region: str) -> str:
        """Such as "along the corridor"."""
        area = self.world.regions[region]
        is_long = area.length**2 * _ELONGATED > 4 * (1 + _ELONGATED) ** 2 * area.area  # as a rectangle would be
        return f"{'along' if is_long else 'in'} {_named(region)}"


@dataclass(frozen=True, eq=False)
class _Route:
    place: _Place
    starts: Points
    ends: Points
    away: Floats  # the weight of each landmark
    towards: Floats

    def words(self, detail: int) -> str:
        if not len(self.starts):
            return "no track of its own"
        where, regions = self._where()
        phrases = [
            where,
            self._relative("away from", self.away, 1, regions, detail),
            self._relative("towards", self.towards, -1, regions, detail),
            self._heading(),
        ]
        return ", ".join(filter(None, phrases)) or "with no common direction"

    def _where(self) -> tuple[str, set[str]]:
        """The regions in which the tracks are seen, in words and by name."""
        first, last = self.place.holds(self.starts), self.place.holds(self.ends)
        origin, goal = (next((name for name in held if _mostly(held[name])), None) for held in (first, last))
        if origin and goal and origin != goal:
            return f"from {_named(origin)} to {_named(goal)}", {origin, goal}
        if origin and goal:
            return self.place.within(origin), {origin}
        if origin:
            return f"starting in {_named(origin)}", {origin}
        if goal:
            return f"ending in {_named(goal)}", {goal}
        seen = {name: first[name] | last[name] for name in first}
        ranked = sorted(seen, key=lambda name: -seen[name].sum())
        for some in (ranked[:1], ranked[:2]):
            if some and _mostly(np.any([seen[name] for name in some], axis=0)):
                return "through " + " or ".join(map(_named, some)), set(some)
        return "", set()

    def _relative(self, words: str, weights: Floats, sign: int, said: set[str], detail: int) -> str:
        """What the tracks get further from (`sign` 1) or nearer to (-1), by the encoder's kind of distance."""
        true = list(self._true_landmarks(weights, sign))
        if not true:
            return ""
        for region, held in self.place.landmarks_in.items() if detail == 0 else ():
            share = weights[held].sum()
            if held[true[0]] and region not in said and weights[true[0]] < _DOMINANT * share:
                return f"{words} {_named(region)}"
        names = self.place.encoder.landmarks["name"].iloc[true[: max(detail, 1)]]
        return f"{words} {' and '.join(map(_named, names))}"

    def _true_landmarks(self, weights: Floats, sign: int) -> Iterator[int]:
        encoder = self.place.encoder
        heaviest = encoder.by_name[np.argsort(-weights[encoder.by_name].round(4), kind="stable")[:_CANDIDATES]]
        before, after = (encoder.distances(at, heaviest[:, None]) for at in (self.starts, self.ends))
        for landmark, change in zip(heaviest, (after - before).round(4), strict=True):
            if weights[landmark] > 0 and _mostly(sign * change > 0):
                yield int(landmark)

    def _heading(self) -> str:
        ways = np.sign((self.ends - self.starts).round(6))
        point = round(float(np.angle(ways.sum())) / (2 * np.pi) * len(_COMPASS))
        on_course = (ways * np.exp(-2j * np.pi * point / len(_COMPASS))).real > np.cos(_ON_COURSE)
        return f"heading {_COMPASS[point % len(_COMPASS)]}" if _mostly(on_course) else ""


def _mostly(true: Bools) -> bool:
    return bool(true.mean() >= _MOST)


def _named(name: str) -> str:
    """Such as "the kitchen", but "desk_3"."""
    return name if any(map(str.isdigit, name)) or len(name) == 1 or name.lower().startswith("the ") else f"the {name}"
