"""What keeps bodies out of walls and out of each other.

The distance to a segment or a disc is convex, so a step that stays behind the tangent line of each
one cannot reach it. Bodies move one at a time, so that holds whatever the steering wanted.
"""

from passerby.core.cells import CELL_SLACK
from passerby.core.geometry import dot, length, to_segment
from passerby.core.intrinsics import unlikely
from passerby.core.jit import Records, inline
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd
from passerby.sim.world.navigation import Site, cell_at

SKIN = 0.01  # m always left between surfaces
ELBOW_ROOM = 0.33  # m between bodies that people like to keep, even in a crowd
_HEADWAY = 0.25  # s; nobody closes in on a body or a wall faster than would meet it in this time


@inline
def find_contacts(crowd: Crowd, site: Site, i: int, reach: float, solid: bool) -> int:
    """Fill `crowd.contacts` with what is within `reach` of the body's surface, and count them.

    Unless people are `solid`, they are not each other's contacts.
    """
    me, count = crowd.bodies[i], 0
    robots = int(me.near > 0 and crowd.neighbours[i, 0] == ROBOT)  # it is listed first
    for n in range(me.near if solid else robots):
        other = crowd.bodies[crowd.neighbours[i, n]]
        crowd.picked[count], offset = crowd.neighbours[i, n], other.at - me.at
        count += (dot(offset, offset) < (_touching(me, other) + reach) ** 2) & other.present
    for n in range(count):
        contact, other = crowd.contacts[n], crowd.bodies[crowd.picked[n]]
        distance = max(length(other.at - me.at), 1e-9)  # someone who ignores the robot can be right on it
        contact.body, contact.normal = crowd.picked[n], (other.at - me.at) * (1.0 / distance)
        contact.gap = max(distance - _touching(me, other), 0.0)
        contact.closing = contact.gap / _HEADWAY + max(dot(other.velocity, contact.normal), 0.0)
    cell, touching = cell_at(site, me.at), me.radius + SKIN
    if cell.clearance - CELL_SLACK < touching + reach:
        for n in range(cell.walls_from, cell.walls_to):
            segment = site.segments[site.cell_walls[n]]
            offset = to_segment(me.at, segment.start, segment.span)
            if dot(offset, offset) < (touching + reach) ** 2:
                contact, distance = crowd.contacts[count], length(offset)
                contact.normal, contact.gap = offset * (1.0 / distance), max(distance - touching, 0.0)
                contact.body, contact.closing = NOBODY, contact.gap / _HEADWAY
                count += 1
    return count


@inline
def _touching(me: Body, other: Body) -> float:
    return me.radius + other.radius + other.guard + SKIN


@inline
def contact_reach(speed: float) -> float:
    """How far off a body can slow one that moves at this speed."""
    return speed * _HEADWAY


@inline
def ease(contacts: Records, count: int, velocity: complex) -> complex:
    """`velocity` without the part that closes in on a contact too fast, so that it slides past."""
    for _ in range(2):
        before = velocity
        for n in range(count):
            excess = dot(velocity, contacts[n].normal) - contacts[n].closing
            if unlikely(excess > 0):
                velocity -= contacts[n].normal * excess
        if velocity == before:
            break
    return velocity


@inline
def slide(contacts: Records, count: int, step: complex) -> complex:
    """`step` without the parts that would touch a contact."""
    touched = False
    for n in range(count):
        excess = dot(step, contacts[n].normal) - contacts[n].gap
        if unlikely(excess > 0):
            step, touched = step - contacts[n].normal * excess, True
    return step * free_share(contacts, count, step) if touched else step


@inline
def free_share(contacts: Records, count: int, step: complex) -> float:
    """How much of `step` can be taken without touching a contact."""
    share = 1.0
    for n in range(count):
        towards = dot(step, contacts[n].normal)
        if towards * share > contacts[n].gap + 1e-12:
            share = contacts[n].gap / towards
    return share
