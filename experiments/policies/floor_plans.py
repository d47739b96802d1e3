"""New places to test a policy in."""

import numpy as np

from passerby.scenarios import Scenario, generate_office, load_scenario


def floor_plan(task: str, seed: int) -> Scenario:
    """A generated office; or for `corridor`, the second paper's room with its passage moved and resized."""
    return corridor(seed) if task == "corridor" else generate_office(seed)


def corridor(seed: int) -> Scenario:
    """The built-in passage is 1.7 m wide and 3.5 m long, and this one lies around that."""
    base, rng = load_scenario("corridor"), np.random.default_rng(seed)
    width, middle, start, end = rng.uniform([1.5, 2.3, 2.6, 5.5], [2.4, 2.7, 3.8, 7.0]).round(2).tolist()
    boards = [[start, 0, end, middle - width / 2], [start, middle + width / 2, end, 5]]
    return load_scenario(base, {"world.furniture": [*boards, *base.world.furniture[2:]]})
