import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from passerby.core.jit import kernel
from passerby.scenarios import load_scenario
from passerby.sim.assembly import build_settings
from passerby.sim.day import Day
from passerby.sim.physics.neighbours import find_neighbours
from passerby.sim.state import ROBOT
from passerby.sim.validation import checked_site

compiled_find = kernel(find_neighbours)


def test_the_grid_finds_whom_trying_everyone_finds():
    scenario = load_scenario("benchmark-10", {"people.walker.count": 40})
    site, settings = checked_site(scenario), build_settings(scenario)
    crowd = Day.plan(scenario, site, 0, 0).crowd
    bodies = crowd.bodies

    @given(st.integers(0, 10_000))
    def check(seed):  # each example begins with the order that the last one left
        rng = np.random.default_rng(seed)
        bodies["at"] = rng.uniform(-2, 22, 41) + 1j * rng.uniform(-2, 14, 41)  # some are off the grid
        bodies["present"] = bodies["moving"] = rng.random(41) < 0.8
        bodies["aim"], bodies["attention"] = 0, 3.0
        compiled_find(crowd, site, settings)
        for i in np.flatnonzero(bodies["moving"][1:]) + 1:
            near = np.flatnonzero(bodies["present"] & (abs(bodies["at"] - bodies["at"][i]) < 3))
            listed = [j for j in crowd.neighbours[i, : bodies["near"][i]] if j != ROBOT]
            assert sorted(listed) == [j for j in near if j not in (i, ROBOT)]

    check()
