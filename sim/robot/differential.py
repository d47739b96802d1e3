"""A differential drive, which moves only along its heading."""

from passerby.core.geometry import clamp
from passerby.core.jit import inline
from passerby.sim.robot.kinematics import Kinematics
from passerby.sim.state import RobotBase, StepSettings


@inline
def accelerate(base: RobotBase, settings: StepSettings, velocity: complex, asked: complex) -> complex:
    """See `Kinematics`. The wheels turn the velocity with the heading, so only the speed has to change."""
    speed, most = base.velocity.real, settings.acceleration * settings.dt
    return complex(speed + clamp(asked.real - speed, -most, most), 0.0)


DIFFERENTIAL = Kinematics(accelerate, sideways=False)
