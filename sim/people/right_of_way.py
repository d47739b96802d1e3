"""Who gives way to whom, which is what keeps doors and dead ends from jamming.

Every walker has a rank, and the walk that began first has the highest. A walker who is held up asks
those in the way who rank lower to make way, and they may ask others on its behalf. If that does not
help, it drops to the lowest rank, and is asked to make way itself.

The constants were tuned by hand, until no audit of the built-in, generated and real floors found a jam.
"""

from passerby.core.geometry import cross, dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.sim.people.detours import plan_detour
from passerby.sim.people.itinerary import ROBOT_RANK, activate
from passerby.sim.state import NEVER, NOBODY, ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site, can_walk, cell_at, downhill

_ASK_AFTER = 0.4  # s held up
_ASK_ROBOT_AFTER = 2.0
_ASK_IN_THE_OPEN_AFTER = 8.0  # where there is room, jostling untangles walkers faster
_GIVE_UP_AFTER, _GIVE_UP_IN_THE_OPEN_AFTER = 4.0, 10.0
_ROBOT_HUMBLE_FOR = 8.0  # s after giving up, before the robot has its rank again
_WEDGED_AFTER = 1.0  # s of failing to step aside for a policy's robot, which may press on, after which they back off
_QUEUE = 4  # neighbours
_YIELD_FOR = 0.7  # s after last being asked
_RETURN_AFTER = 2.0  # s before someone who was staying goes back to their spot
_DOOR_HOPS, _DOOR_HOP = 8, 0.2  # how far ahead a door is noticed: that many hops of that many metres
_LINE_OF_SIGHT = 0.2  # m; nobody is asked for anything across a gap that a body of this radius cannot pass
_ROOM = 0.15  # m that someone who steps aside leaves
_SIDE_BIAS, _COMMITMENT = 0.1, 0.3  # m by which they prefer the usual side, and the one that they are making for
_DRIFT_OFF, _STEP_ASIDE, _BACK_OFF = 0.5, 0.6, 0.7  # shares of their speed
_AWAY_NEAR_SIDE, _AWAY_FAR_SIDE, _AWAY_BACKING = 0.2, 1.0, 0.8  # how much they also move away from the one who asked
_BACK_OFF_WITHIN = 0.6  # m beyond that room; from further off they wait
_CLOSE = 0.1  # m between surfaces
_AHEAD, _AHEAD_ONCE_ASKED, _BESIDE_ONCE_ASKED = 0.6, 1.2, 0.5  # m between surfaces, within which someone is in the way
_TALK_WITHIN, _TALK_OPPOSED = 1.8, -0.5  # m between centres, and the cosine between the two headings


@jitable
def negotiate(crowd: Crowd, site: Site, i: int) -> None:
    """At each glance: look for a door ahead, then give way, ask for way, or stop to talk."""
    me, now = crowd.bodies[i], crowd.clock[0].now
    yielding = now < me.yields_until
    cramped = cell_at(site, me.at).near_door
    queueing = _queues(me, cramped)  # then it keeps its place, and so comes to be first
    if (
        me.stalled > (_GIVE_UP_AFTER if cramped else _GIVE_UP_IN_THE_OPEN_AFTER)
        and me.walking
        and not (yielding or queueing)
    ):
        me.rank, me.stalled = -now - 1e-7 * i, _ASK_AFTER
    elif i == ROBOT and me.walking and not yielding and now + me.rank > _ROBOT_HUMBLE_FOR:
        me.rank = ROBOT_RANK
    elif i == ROBOT and yielding and me.stalled > _GIVE_UP_AFTER and not me.walking and me.wake < NEVER:
        me.wake = now  # it cannot get out of the way here, so it cuts its stop short
    _look_for_door(site, me)
    if i != ROBOT and crowd.base[0].commanded and not me.ignores_robot:
        plan_detour(site, me, crowd.bodies[ROBOT])
    if not (yielding or me.walking):
        return
    rank = max(me.borrowed_rank, me.rank) if yielding else me.rank
    wants_talk = crowd.legs[me.leg].talk > 0 and not (me.talked or yielding)
    for n in range(me.near):
        j = crowd.neighbours[i, n]
        other = crowd.bodies[j]
        if not other.present or (i == ROBOT and (other.ignores_robot or j == crowd.base[0].target)):
            continue
        if (
            _is_in_the_way(me, i, other, j, now, cramped)
            and not (yielding and j == me.yields_to)
            and _outranks(rank, i, other, now)
        ):
            if can_walk(site, me.at, other.at, _LINE_OF_SIGHT):
                _yield(
                    crowd,
                    other,
                    i,
                    rank,
                    me.escape if yielding else me.goal,
                    me.yields_until if yielding else now + _YIELD_FOR,
                )
        elif me.door and i != ROBOT and not yielding and _comes_through_first(me, other, now):
            _yield(crowd, me, j, me.rank, other.goal, now + _YIELD_FOR)
        elif wants_talk and j != ROBOT and not me.talked:
            _talk_if_met(crowd, site, me, other)


@jitable
def make_way(crowd: Crowd, site: Site, settings: StepSettings, me: Body) -> complex:
    """The velocity that a yielding body wants: to step aside, or else to back off, and then to wait."""
    other = crowd.bodies[me.yields_to]
    offset, room = me.at - other.at, me.radius + other.radius + other.guard + _ROOM
    across = cross(other.aim, offset)
    if abs(across) >= room or dot(other.aim, offset) < 0 or not other.present:
        return unit(offset) * (_DRIFT_OFF * me.speed if length(offset) < room and other.present else 0.0)
    # Leaning to the side that it is already making for keeps it from dithering.
    side = 1.0 if across + _SIDE_BIAS * settings.side + _COMMITMENT * cross(other.aim, me.aim) > 0 else -1.0
    wedged = me.yields_to == ROBOT and crowd.base[0].commanded and me.stalled > _WEDGED_AFTER
    for towards in (side, -side):
        aside = me.at + other.aim * 1j * (towards * room - across)
        if not wedged and cell_at(site, aside).clearance >= me.radius and can_walk(site, me.at, aside, me.radius):
            away = unit(offset) * (_AWAY_NEAR_SIDE if towards == side else _AWAY_FAR_SIDE)
            return unit(unit(aside - me.at) + away) * (_STEP_ASIDE * me.speed)
    if length(offset) > room + _BACK_OFF_WITHIN:
        return 0j
    back = other.aim if wedged else downhill(site, me.escape, me.at)
    return unit(back + unit(offset) * _AWAY_BACKING) * (_BACK_OFF * me.speed)


@inline
def _yield(crowd: Crowd, me: Body, to: int, rank: float, escape: int, until: float) -> None:
    """A request passed on lasts no longer than the one that caused it, so a ring of them dies out."""
    now = crowd.clock[0].now
    if now >= me.yields_until:
        me.stalled = 0.0
    me.yields_to, me.yields_until, me.borrowed_rank, me.escape = to, until, rank, escape
    if not me.walking:
        me.displaced, me.paused_until = True, now + _YIELD_FOR + _RETURN_AFTER
    activate(crowd, me)


@inline
def _is_in_the_way(me: Body, i: int, other: Body, j: int, now: float, cramped: bool) -> bool:
    """Just ahead of one who is held up; or already making way for them, and not yet passed."""
    asked = now < other.yields_until and other.yields_to == i
    if not (asked or me.stalled > _ASK_AFTER):
        return False
    offset, touching = other.at - me.at, me.radius + other.radius + me.guard + other.guard
    along, across = dot(me.aim, offset), abs(cross(me.aim, offset))
    close = length(offset) < touching + _CLOSE  # even from behind, they can wedge a walker against a wall
    if asked:
        return close or (0 < along < touching + _AHEAD_ONCE_ASKED and across < touching + _BESIDE_ONCE_ASKED)
    patience = _ASK_AFTER if cramped or not other.walking else _ASK_IN_THE_OPEN_AFTER
    if other.walking and _queues(me, cramped):
        return False  # in a crowd, making way only gets in the way of others
    held_up = me.stalled > (max(patience, _ASK_ROBOT_AFTER) if j == ROBOT else patience)
    return held_up and (close or (0 < along < touching + _AHEAD and across < touching + _CLOSE))


@inline
def _queues(me: Body, cramped: bool) -> bool:
    return not cramped and me.near > _QUEUE


@inline
def _outranks(rank: float, i: int, other: Body, now: float) -> bool:
    yields_to_another = now < other.yields_until and other.yields_to != i
    return rank > other.rank and not (yields_to_another and other.borrowed_rank >= rank)


@inline
def _look_for_door(site: Site, me: Body) -> None:
    me.door = 0
    if not (me.walking and cell_at(site, me.at).near_door) or me.in_sight:
        return
    point = me.at
    for hop in range(_DOOR_HOPS):
        aim = downhill(site, me.goal, point)
        door = cell_at(site, point).door
        if door > 0:
            me.door, me.door_distance, me.door_aim = door, hop * _DOOR_HOP, aim
            return
        point += aim * _DOOR_HOP


@inline
def _comes_through_first(me: Body, other: Body, now: float) -> bool:
    if other.door != me.door or dot(me.door_aim, other.door_aim) > 0 or not other.walking:
        return False
    if now < other.yields_until or now < other.paused_until or other.stalled > _ASK_AFTER:
        return False
    return other.door_distance < me.door_distance or (other.door_distance == me.door_distance and other.rank > me.rank)


@inline
def _talk_if_met(crowd: Crowd, site: Site, me: Body, other: Body) -> None:
    now, theirs = crowd.clock[0].now, crowd.legs[other.leg]
    free = other.walking and not other.talked and now >= other.yields_until and theirs.partner == NOBODY
    offset = other.at - me.at
    met = length(offset) < _TALK_WITHIN and dot(me.aim, other.aim) < _TALK_OPPOSED and dot(me.aim, offset) > 0
    if free and met and not (me.door or other.door) and can_walk(site, me.at, other.at, _LINE_OF_SIGHT):
        me.paused_until = other.paused_until = now + crowd.legs[me.leg].talk
        me.talked = other.talked = True
