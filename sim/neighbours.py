"""Who is near whom, found through a coarse grid so that the cost grows with the crowd, not its square."""

from passerby.sim.compiled import part
from passerby.sim.geometry import dot
from passerby.sim.navigation import Site
from passerby.sim.state import NOBODY, ROBOT, Crowd

NEAR = 3.5  # m; further than two people can close in between glances
NEAR_ROBOT = 7.0  # m; the robot is noticed, and brakes, from further off


@part
def find_neighbours(crowd: Crowd, site: Site) -> None:
    """List the neighbours of each moving body."""
    bodies, buckets = crowd.bodies, crowd.buckets
    bodies[ROBOT].near = 0
    for i in range(1, len(bodies)):
        if bodies[i].present:
            bucket = _bucket(bodies[i].at - site.origin)
            crowd.next_in_bucket[i], buckets[bucket] = buckets[bucket], i
    for i in range(1, len(bodies)):
        me = bodies[i]
        if not me.present:
            continue
        me.near = 0
        offset = me.at - bodies[ROBOT].at
        if dot(offset, offset) < NEAR_ROBOT**2:
            crowd.neighbours[i, 0], me.near = ROBOT, 1
            crowd.neighbours[ROBOT, bodies[ROBOT].near] = i
            bodies[ROBOT].near += 1
        if me.moving:
            row, column = _bucket(me.at - site.origin)
            for around in range(9):
                j = buckets[row + around // 3 - 1, column + around % 3 - 1]
                while j != NOBODY:
                    offset = bodies[j].at - me.at
                    crowd.neighbours[i, me.near] = j
                    me.near += j != i and dot(offset, offset) < NEAR**2
                    j = crowd.next_in_bucket[j]
    for i in range(1, len(bodies)):
        if bodies[i].present:
            buckets[_bucket(bodies[i].at - site.origin)] = NOBODY


@part
def _bucket(offset: complex) -> tuple[int, int]:
    return int(offset.imag / NEAR) + 1, int(offset.real / NEAR) + 1
