"""What a robot's kinematics are: how its velocity follows the one that is asked for."""

from collections.abc import Callable
from typing import NamedTuple

from passerby.sim.state import RobotBase, StepSettings


class Kinematics(NamedTuple):
    """An entry of `KINEMATICS`.

    Attributes:
        accelerate: A compiled function `accelerate(base, settings, velocity, asked)`. It is given the robot's velocity
            and the one that is asked for, both in the robot's frame after this step's turn. `base.velocity` is still
            that before the turn. It returns the velocity that the drive reaches in this step, in the same frame.
        sideways: Whether the robot can move across its heading. Its action then has a third number.
    """

    accelerate: Callable[[RobotBase, StepSettings, complex, complex], complex]
    sideways: bool
