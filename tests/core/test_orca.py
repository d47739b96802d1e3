import numpy as np
import pyrvo
import pytest

from passerby.core.jit import kernel
from passerby.core.orca import HalfPlane, avoid_neighbour, best_velocity

RADIUS, HORIZON, STEP, SPEED = 0.3, 3.0, 0.25, 1.2


@kernel
def first_agents_velocity(planes, at, velocity, preferred):
    for n in range(1, len(at)):
        avoid_neighbour(planes[n - 1], at[n] - at[0], velocity[0], velocity[n], 2 * RADIUS, HORIZON, STEP, 0.5)
    return best_velocity(planes, len(at) - 1, 0, preferred, SPEED)


@pytest.mark.parametrize("side", [1.0, 2.0, 5.0], ids=["overlapping", "dense", "sparse"])
def test_velocities_equal_those_of_rvo2(side):
    rng, errors, changed = np.random.default_rng(0), [], 0
    for _ in range(300):
        count = rng.integers(2, 10)
        at, velocity, preferred = rng.uniform(-1, 1, (3, count, 2)).view(np.complex128)[..., 0] * [[side], [1], [1]]
        theirs = pyrvo.RVOSimulator(STEP, 100.0, 20, HORIZON, HORIZON, RADIUS, SPEED)
        for i in range(count):
            theirs.add_agent((at[i].real, at[i].imag))
            theirs.set_agent_velocity(i, (velocity[i].real, velocity[i].imag))
            theirs.set_agent_pref_velocity(i, (preferred[i].real, preferred[i].imag))
        theirs.do_step()
        expected = theirs.get_agent_velocity(0)
        ours = first_agents_velocity(HalfPlane.array(2 * count), at, velocity, preferred[0])
        errors.append(abs(ours - complex(expected.x, expected.y)))
        changed += abs(ours - preferred[0]) > 0.01
    assert changed > 100
    assert max(errors) < 2e-3  # RVO2 computes in single precision
