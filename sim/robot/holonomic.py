"""A holonomic drive, which moves in any direction, whichever way it faces."""

from passerby.core.geometry import capped
from passerby.core.jit import inline
from passerby.sim.robot.kinematics import Kinematics
from passerby.sim.state import RobotBase, StepSettings


@inline
def accelerate(base: RobotBase, settings: StepSettings, velocity: complex, asked: complex) -> complex:
    """See `Kinematics`."""
    return velocity + capped(asked - velocity, settings.acceleration * settings.dt)


HOLONOMIC = Kinematics(accelerate, sideways=True)
