"""Following a plan: coming in, setting out, arriving and staying."""

import math

from passerby.core.cells import CELL_SLACK
from passerby.core.geometry import direction, length
from passerby.core.jit import inline, jitable
from passerby.core.rng import uniform
from passerby.sim.state import NEVER, NOBODY, ROBOT, Body, Crowd
from passerby.sim.world.navigation import Site, can_walk, clearance_at

ROBOT_RANK = 1e9  # people make way for the robot, unless it is the one that is stuck
_PATIENCE = 1.5  # s held up near a spot, after which "here" is good enough
_NEAR_ENOUGH = 1.3  # m from the spot, for that
_ON_THE_SPOT, _IN_PASSING = 0.12, 0.4  # m from its spot at which a walk ends: before a stay, and without one
_LOOK_WITHIN = 1.0  # m beyond a landmark's width, from where people make straight for their spot
_WAIT_FOR_GROUP = 30.0  # s, at most, so that one who was left behind does not stop the others for good
_ENTRY_GAP = 0.05  # m that someone who appears leaves to everyone
_CIRCLE_NOISE, _CIRCLE_GAP = 0.5, 0.2  # m; as in CrowdNav's circle crossing (Chen et al., 2019)
_CIRCLE_TRIES = 50  # in one step


@jitable
def wake(crowd: Crowd, site: Site, i: int) -> None:
    """Do what is due for a body that is staying somewhere, or is out of the building."""
    me, clock = crowd.bodies[i], crowd.clock[0]
    if not me.present:
        come_in(crowd, site, me)
        return
    leg, base = crowd.legs[me.leg].next, crowd.base[0]
    if i == ROBOT:
        leg = base.resume if leg == NOBODY else leg
        if clock.now >= crowd.legs[base.next_charge].earliest:
            leg, base.resume = base.next_charge, leg
            base.next_charge += 1
    plan = crowd.legs[leg]
    if plan.partner != NOBODY:
        partner = crowd.bodies[plan.partner]
        ready = partner.present and not partner.walking and partner.wake <= clock.now
        together = partner.leg == plan.partner_leg or (ready and crowd.legs[partner.leg].next == plan.partner_leg)
        if not (together or (plan.beside != 0 and clock.now > me.wake + _WAIT_FOR_GROUP)):
            return
    crowd.claims[me.spot] -= 1
    set_out(crowd, site, i, leg)


@jitable
def set_out(crowd: Crowd, site: Site, i: int, leg: int) -> None:
    """Begin a leg."""
    me, plan, clock = crowd.bodies[i], crowd.legs[leg], crowd.clock[0]
    me.leg, me.goal, me.spot = leg, plan.goal, _free_spot(crowd, site, plan.goal, plan.spot)
    crowd.claims[me.spot] += 1
    me.spot_at = 2 * site.goals[me.goal].at - me.spot_at if me.antipodal else site.spots[me.spot]
    me.walk, clock.walks = clock.walks, clock.walks + 1
    me.walking, me.seated, me.displaced, me.in_sight, me.talked = True, False, False, False, False
    me.wake, me.stalled, me.sighted, me.detour = NEVER, 0.0, False, 0.0
    me.rank = ROBOT_RANK if i == ROBOT else -clock.now - 1e-7 * i  # who set out first goes first
    activate(crowd, me)


@inline
def activate(crowd: Crowd, me: Body) -> None:
    """Have the step move this body again."""
    if not me.moving:
        me.moving = crowd.clock[0].stale = True
    me.marked = crowd.clock[0].now


@inline
def look_for_spot(site: Site, me: Body) -> None:
    """Note whether the body can walk straight to its spot."""
    goal, spot = site.goals[me.goal], me.spot_at
    near = length(spot - me.at) < 2 * goal.radius + _LOOK_WITHIN
    room = me.radius if me.in_sight and not me.stalled else me.radius + CELL_SLACK  # so it does not flicker
    me.in_sight = near and (me.antipodal or length(goal.at - me.at) < me.radius or can_walk(site, me.at, spot, room))
    me.sighted |= me.in_sight


@inline
def arrive_if_there(crowd: Crowd, site: Site, i: int) -> None:
    """End a walk, or a return to the spot, on reaching it or on finding the last of the way blocked."""
    me, now = crowd.bodies[i], crowd.clock[0].now
    if not (me.in_sight or me.stalled > _PATIENCE):
        return
    plan = crowd.legs[me.leg]
    remaining = length(me.spot_at - me.at)
    there = me.in_sight and remaining < (_ON_THE_SPOT if plan.stay > 0 and not plan.outside else _IN_PASSING)
    goal = site.goals[me.goal]
    if not there and me.stalled > _PATIENCE:
        there = me.displaced or (me.sighted and (remaining < _NEAR_ENOUGH or length(goal.at - me.at) < goal.radius))
    if not there:
        return
    me.displaced, me.stalled = False, 0.0
    if not me.walking:
        return
    me.walking, me.seated, me.rank = False, plan.seated, -NEVER
    if plan.next == NOBODY:  # a charge, whose stay is counted from when it was due
        me.wake = max(plan.earliest + plan.stay, crowd.legs[crowd.base[0].resume].earliest)
    else:
        me.wake = max(now + plan.stay, crowd.legs[plan.next].earliest)
    if i == ROBOT:
        me.wake = min(me.wake, crowd.legs[crowd.base[0].next_charge].earliest)
    if plan.outside:
        me.present, me.moving, me.velocity, me.yields_until = False, False, 0j, 0.0
        crowd.claims[me.spot] -= 1
        crowd.clock[0].stale = True


@jitable
def come_in(crowd: Crowd, site: Site, me: Body) -> None:
    """Appear on a spot that nobody is standing on, or else try again at the next step."""
    plan, clock = crowd.legs[me.leg], crowd.clock[0]
    goal = site.goals[plan.goal]
    for tried in range(_CIRCLE_TRIES if me.antipodal else goal.spots):
        spot = goal.first_spot + (plan.spot + tried) % goal.spots
        at, free = site.spots[spot], True
        if me.antipodal:
            noise = complex(2 * uniform(crowd.stream) - 1, 2 * uniform(crowd.stream) - 1) * _CIRCLE_NOISE
            at = goal.at + direction(math.tau * uniform(crowd.stream)) * goal.radius + noise
            free = min(clearance_at(site, at), clearance_at(site, 2 * goal.at - at)) > me.radius + _ENTRY_GAP
        for other in crowd.bodies:
            apart = length(other.at - at) - _ENTRY_GAP
            if me.antipodal:  # the ends of their walks are apart too
                apart = min(length(other.at - at), length(other.at + at - 2 * goal.at)) - _CIRCLE_GAP
            if other.present and apart < me.radius + other.radius + other.guard:
                free = False
        if free:
            me.present, me.goal, me.spot = True, plan.goal, spot
            me.at = me.last_at = me.spot_at = at
            me.seated, me.rank, me.wake = plan.seated, -NEVER, crowd.legs[plan.next].earliest
            crowd.claims[spot] += 1
            clock.stale = True
            return


@inline
def _free_spot(crowd: Crowd, site: Site, goal: int, preferred: int) -> int:
    first, spots = site.goals[goal].first_spot, site.goals[goal].spots
    for tried in range(spots):
        if not crowd.claims[first + (preferred + tried) % spots]:
            return int(first + (preferred + tried) % spots)
    return int(first + preferred % spots)
