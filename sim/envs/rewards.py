"""The reward of the environments."""

from typing import NamedTuple

from passerby.core.references import by_reference


@by_reference
class Rewards(NamedTuple):
    """The weights of the reward's terms. The reward is the sum of each term times its weight.

    Attributes:
        success: For success, once.
        progress: For each metre along the way to the goal, or towards a social distance from the person.
        time: For each second.
        intrusion: For each second of each walker in the robot's personal zone, except the one to approach.
        collision: For each time that the robot drives into a person. Where any contact fails, for each contact.
        bump: For each time that it drives into a wall or furniture.
    """

    success: float = 10.0
    progress: float = 1.0
    time: float = -0.05
    intrusion: float = -3.0
    collision: float = -10.0
    bump: float = -0.5
