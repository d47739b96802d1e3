"""People who walk by the social force model (Helbing and Molnar, 1995), in its elliptical form."""

import math

from passerby.core.geometry import capped
from passerby.core.jit import on_demand
from passerby.core.social_force import attention, repulsion
from passerby.sim.people.route_following import HURRY
from passerby.sim.people.walking_model import Avoidance, WalkingModel, avoidance_of
from passerby.sim.state import NOBODY, Crowd, StepSettings
from passerby.sim.world.navigation import Site

_RELAXATION = 0.5  # s, as published
_DECAY = 0.3  # m, as published
_STRENGTH = 1.0  # m/s² at the distance at which they like to pass; by hand, so that doors do not jam
_LOOK_AHEAD = 0.4  # of the horizon; 1 s by default, which is near Johansson's fitted values
_BEHIND = 0.1  # the weight of someone straight behind
_LARGEST_PUSH = 3.0  # m/s² from one neighbour
_WALL_STRENGTH, _WALL_DECAY = 2.0, 0.1  # m/s² at contact, and m; weak, since the route keeps off walls already


@on_demand
def steer(crowd: Crowd, site: Site, settings: StepSettings, i: int, speed: float, contacts: int) -> complex:
    """See `WalkingModel`. Relaxing towards the result applies the driving force and the repulsions together."""
    me, force = crowd.bodies[i], 0j
    for n in range(me.near):
        j = crowd.neighbours[i, n]
        other = crowd.bodies[j]
        if other.present:
            radius, horizon, effort = avoidance_of(settings, me, other, j)
            offset, motion = me.at - other.last_at, (other.last_velocity - me.velocity) * (horizon * _LOOK_AHEAD)
            weight = _STRENGTH * effort * attention(offset, me.aim, _BEHIND)
            force += capped(repulsion(offset, motion, radius, _DECAY) * weight, _LARGEST_PUSH)
    for n in range(contacts):
        wall = crowd.contacts[n]
        if wall.body == NOBODY:
            force -= wall.normal * (_WALL_STRENGTH * math.exp(-wall.gap / _WALL_DECAY))
    return capped(me.aim * speed + force * _RELAXATION, me.speed * HURRY)


SOCIAL_FORCE = WalkingModel(
    steer,
    relaxation=_RELAXATION,
    agility=3.5,
    attention=4.0,
    reactions={
        "late": Avoidance(margin=0.05, horizon=1.0, effort=1.0),
        "give_way": Avoidance(margin=0.3, horizon=3.0, effort=1.0),
        "keep_distance": Avoidance(margin=0.8, horizon=4.0, effort=1.0),
        "calibrated": Avoidance(margin=0.38, horizon=2.19, effort=0.64),
    },
)
