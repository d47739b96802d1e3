"""What a walking model is: how a person avoids others. Where people go, and who gives way, is the same in all."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from passerby.core.jit import inline
from passerby.sim.state import ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site


class Avoidance(NamedTuple):
    """How someone avoids the robot.

    Attributes:
        margin: See `robot_margin` of a scenario's group.
        horizon: See `robot_horizon`.
        effort: See `robot_effort`.
        speed_margin: What `anticipatory` adds to the margin for each m/s of the walker's preferred speed (s).
        sidestep: The speed at which even a slow `anticipatory` walker gets out of the robot's way (m/s).
    """

    margin: float
    horizon: float
    effort: float
    speed_margin: float = 0.0
    sidestep: float = 0.0


class WalkingModel(NamedTuple):
    """An entry of `WALKING_MODELS`.

    Attributes:
        steer: A compiled function `steer(crowd, site, settings, i, speed, contacts)`. Body `i` would like to go along
            its `aim` at `speed`. Its neighbours are `crowd.neighbours[i, :near]`, and the first `contacts` of
            `crowd.contacts` are the walls and bodies close by. It returns the velocity that the person wants.
        relaxation: The time in which a person takes up that velocity (s); 0 for at once.
        agility: The greatest acceleration (m/s²).
        attention: The radius within which neighbours are listed (m).
        reactions: For each `robot_reaction` other than `ignore`, how the robot is avoided. `calibrated` is the result
            of benchmarks/tuning/robot_reaction.py.
        keeps_apart: Whether its velocities alone keep people out of each other. With steps of over 0.1 s, they are then
            trusted to, since moving bodies one at a time would hold up those who follow closely.
    """

    steer: Callable[[Crowd, Site, StepSettings, int, float, int], complex]
    relaxation: float
    agility: float
    attention: float
    reactions: Mapping[str, Avoidance]
    keeps_apart: bool = False


@inline
def avoidance_of(settings: StepSettings, me: Body, other: Body, j: int) -> tuple[float, float, float]:
    """For neighbour `j`: the distance between centres at which to pass, how early to start, and the effort."""
    if j == ROBOT:
        return me.radius + other.radius + me.robot_margin, me.robot_horizon, me.robot_effort
    return me.radius + other.radius + settings.margin, settings.horizon, 1.0
