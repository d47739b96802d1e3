"""A seeded generator of office floors: rooms of varied sizes along a corridor, which may have a side wing."""

from itertools import pairwise

import numpy as np

from passerby.core.errors import InputError
from passerby.scenarios.drawing import Drawing, Room
from passerby.scenarios.office_life import office_scenario
from passerby.scenarios.schema import Scenario

MAX_DESKS = 200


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
    floor, corridor = Drawing(rng), rng.uniform(1.7, 2.8)
    uses = ["kitchen", "meeting_table", "cabinet", "wing", *["office"] * (desks // 4)]
    uses = [str(use) for use in rng.permutation(uses)]
    reached, depths = [0.0, 0.0], rng.uniform(4.6, 7.5, size=2)
    while uses or floor.counts["desk"] < desks:
        side = int(reached[1] < reached[0])
        use = uses.pop() if uses else "office"
        width = rng.uniform(1.6, 2.6) if use == "wing" else rng.uniform(4.4, 7.5)
        room = Room(complex(reached[side], side * corridor), 1, 1j if side else -1j, width, depths[side])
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
