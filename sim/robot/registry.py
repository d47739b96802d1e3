"""The kinds of drive, by their names in a scenario's `robot.kinematics`."""

from passerby.core.jit import switch
from passerby.sim.robot.differential import DIFFERENTIAL
from passerby.sim.robot.holonomic import HOLONOMIC

KINEMATICS = {
    "differential": DIFFERENTIAL,
    "holonomic": HOLONOMIC,
}

accelerate = switch([kinematics.accelerate for kinematics in KINEMATICS.values()])
