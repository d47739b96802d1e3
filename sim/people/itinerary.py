"""Following a plan: coming in, setting out, arriving and staying."""

from passerby.core.cells import CELL_SLACK
from passerby.core.geometry import length
from passerby.core.jit import inline, jitable
from passerby.sim.state import NEVER, NOBODY, ROBOT, Body, Crowd
from passerby.sim.world.navigation import Site, can_walk

ROBOT_RANK = 1e9  # people make way for the robot, unless it is the one that is stuck
_PATIENCE = 1.5  # s held up near a spot, after which "here" is good enough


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
        if partner.leg != plan.partner_leg and not (ready and crowd.legs[partner.leg].next == plan.partner_leg):
            return
    crowd.claims[me.spot] -= 1
    set_out(crowd, site, i, leg)


@jitable
def set_out(crowd: Crowd, site: Site, i: int, leg: int) -> None:
    """Begin a leg."""
    me, plan, clock = crowd.bodies[i], crowd.legs[leg], crowd.clock[0]
    me.leg, me.goal, me.spot = leg, plan.goal, _free_spot(crowd, site, plan.goal, plan.spot)
    crowd.claims[me.spot] += 1
    me.walk, clock.walks = clock.walks, clock.walks + 1
    me.walking, me.seated, me.displaced, me.in_sight, me.talked = True, False, False, False, False
    me.wake, me.stalled, me.sighted = NEVER, 0.0, False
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
    goal, spot = site.goals[me.goal], site.spots[me.spot]
    near = length(spot - me.at) < 2 * goal.radius + 1.0
    room = me.radius if me.in_sight and not me.stalled else me.radius + CELL_SLACK  # so it does not flicker
    me.in_sight = near and (length(goal.at - me.at) < me.radius or can_walk(site, me.at, spot, room))
    me.sighted |= me.in_sight


@inline
def arrive_if_there(crowd: Crowd, site: Site, i: int) -> None:
    """End a walk, or a return to the spot, on reaching it or on finding the last of the way blocked."""
    me, now = crowd.bodies[i], crowd.clock[0].now
    plan = crowd.legs[me.leg]
    remaining = length(site.spots[me.spot] - me.at)
    there = me.in_sight and remaining < (0.12 if plan.stay > 0 and not plan.outside else 0.4)
    goal = site.goals[me.goal]
    if not there and me.stalled > _PATIENCE:
        there = me.displaced or (me.sighted and (remaining < 1.3 or length(goal.at - me.at) < goal.radius))
    if not there:
        return
    me.displaced, me.stalled = False, 0.0
    if not me.walking:
        return
    me.walking, me.seated, me.rank = False, plan.seated, -NEVER
    if plan.next == NOBODY:  # a charge, whose stay is counted from when it was due
        me.wake = plan.earliest + plan.stay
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
    for tried in range(goal.spots):
        spot = goal.first_spot + (plan.spot + tried) % goal.spots
        free = True
        for other in crowd.bodies:
            if other.present and length(other.at - site.spots[spot]) < me.radius + other.radius + other.guard + 0.05:
                free = False
        if free:
            me.present, me.at, me.goal, me.spot = True, site.spots[spot], plan.goal, spot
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
