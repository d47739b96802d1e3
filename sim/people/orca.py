"""People who walk by ORCA (van den Berg et al., 2011), as in most crowd navigation benchmarks."""

from passerby.core.geometry import length
from passerby.core.jit import on_demand
from passerby.core.orca import avoid_neighbour, best_velocity
from passerby.sim.people.walking_model import Avoidance, WalkingModel, avoidance_of
from passerby.sim.state import NEVER, NOBODY, Crowd, StepSettings
from passerby.sim.world.navigation import Site, cell_at

_RECIPROCAL = 0.5  # each one's part of the avoidance
_ARRIVAL = 1.0  # s; near their spot they prefer the velocity that would reach it in this time, as in CrowdNav


@on_demand
def steer(crowd: Crowd, site: Site, settings: StepSettings, i: int, speed: float, contacts: int) -> complex:
    """See `WalkingModel`. All choose from the state at the start of the step, as ORCA requires."""
    me, planes, walls = crowd.bodies[i], crowd.half_planes, 0
    for n in range(contacts):
        if crowd.contacts[n].body == NOBODY:
            planes[walls].normal, planes[walls].least = -crowd.contacts[n].normal, -crowd.contacts[n].closing
            walls += 1
    # In a narrow place a margin is out of reach. ORCA would take that for an overlap, and nobody would get through.
    count, cramped = walls, cell_at(site, me.at).near_door
    for n in range(me.near):
        j = crowd.neighbours[i, n]
        other = crowd.bodies[j]
        if other.present:
            radius, horizon, effort = avoidance_of(settings, me, other, j)
            radius = me.radius + other.radius if cramped else radius
            share = min(_RECIPROCAL * effort, 1.0) if other.moving else 1.0
            offset = other.last_at - me.at
            avoid_neighbour(
                planes[count], offset, me.velocity, other.last_velocity, radius, horizon, settings.dt, share
            )
            count += 1
    if me.in_sight and crowd.legs[me.leg].stay > 0:
        speed = min(speed, length(me.spot_at - me.at) / _ARRIVAL)
    return best_velocity(planes, count, walls, me.aim * speed, me.speed)


ORCA = WalkingModel(
    steer,
    relaxation=0.0,
    agility=NEVER,
    attention=10.0,
    keeps_apart=True,
    reactions={
        "late": Avoidance(margin=0.05, horizon=0.6, effort=2.0),
        "give_way": Avoidance(margin=0.2, horizon=3.0, effort=2.0),
        "keep_distance": Avoidance(margin=0.7, horizon=4.0, effort=2.0),
        "calibrated": Avoidance(margin=0.29, horizon=0.94, effort=1.42),
    },
)
