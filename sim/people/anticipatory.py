"""Our own walking model: people foresee how closely they will pass, and turn just enough, in good time.

The constants were tuned by hand, until crowds flowed through doors and no audit found a jam.
"""

from passerby.core.geometry import capped, clamp, cross, dot, length
from passerby.core.jit import inline
from passerby.sim.people.route_following import HURRY
from passerby.sim.people.walking_model import Avoidance, WalkingModel, avoidance_of
from passerby.sim.physics.contacts import ELBOW_ROOM
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site, cell_at

_SIDE_BIAS = 0.2  # m by which an oncoming pair would rather cross over than pass on the wrong side
_SQUEEZE_PAST = 0.05  # m beside someone who stands, at which there must be room to pass on that side
_ALONE = 1.4  # the part of the avoidance taken past someone who stands, where 1 is half of it
_RIGHT_OF_WAY, _DEFERENCE = (
    0.6,
    0.8,
)  # the same for a walker who has right of way, and what is added for one who has not
_SHORTEST_NOTICE = 0.4  # s; a nearer meeting is treated as this far off, so that the turn stays finite
_DODGE_GAIN, _LARGEST_DODGE = 0.85, 0.8  # the share of the needed dodge that is made, and the most, of the speed
_QUEUE_WITHIN = 0.95  # m between centres
_QUEUE_PACE = 1.0  # m/s; nobody queues behind a faster walker
_QUEUE_FOR_LATER = 0.3  # how much someone counts who set out later
_QUEUE_OFFSET, _QUEUE_SLOPE = 2.6, 1.9  # the speed falls from full to none as `_crowding` sums to 0.84 and then 1.37
_JOSTLE = 2.9  # m/s away from someone who is touching
_SIDESTEP = 0.85  # of that, to the side, for two who block each other


@inline
def steer(crowd: Crowd, site: Site, settings: StepSettings, i: int, speed: float, contacts: int) -> complex:
    """See `WalkingModel`."""
    me = crowd.bodies[i]
    wanted, sidestep = _avoid(crowd, site, settings, i, me.aim * speed, speed)
    if i == ROBOT:
        return wanted
    return capped(wanted + _jostle(crowd, settings, me, contacts), max(me.speed * HURRY, sidestep))


@inline
def _avoid(
    crowd: Crowd, site: Site, settings: StepSettings, i: int, wanted: complex, speed: float
) -> tuple[complex, float]:
    """Bend `wanted` just enough to pass each neighbour with a margin by the time that they would meet.

    Behind several slow people, queue instead: pressing on would pack a crowd until it jams for good.
    The second result is the speed at which they would step out of the robot's way, or 0 if it is no threat.
    """
    me = crowd.bodies[i]
    dodge, crowding, conflicts, sidestep = 0j, 0.0, 0, 0.0
    for n in range(me.near):
        j = crowd.neighbours[i, n]
        other = crowd.bodies[j]
        offset, closing = other.at - me.at, wanted - other.velocity
        comfort, horizon, _ = _avoidance(settings, me, other, j)
        approach, rate, sweep = dot(offset, closing), dot(closing, closing), cross(closing, offset)
        crowding += _crowding(me, other, offset)
        crowd.picked[conflicts] = j
        conflicts += (approach > 0) & (approach < horizon * rate) & (sweep * sweep < comfort * comfort * rate)
    for n in range(conflicts):
        other = crowd.bodies[crowd.picked[n]]
        offset, closing = other.at - me.at, wanted - other.velocity
        comfort, horizon, effort = _avoidance(settings, me, other, crowd.picked[n])
        if me.in_sight and not other.moving and length(offset) > length(me.spot_at - me.at):
            continue  # stops short of them
        sidestep = me.robot_sidestep if crowd.picked[n] == ROBOT else sidestep
        slowness = 1.0 / length(closing)
        until, right = dot(offset, closing) * slowness * slowness, closing * -1j * slowness
        miss = cross(closing, offset) * slowness  # positive if they would pass on my left
        oncoming = dot(wanted, other.velocity) < 0
        side = 1.0 if miss + (_SIDE_BIAS * settings.side if oncoming else 0.0) >= 0 else -1.0
        if not other.moving:
            beside = right * (side * (me.radius + other.radius + _SQUEEZE_PAST))
            if cell_at(site, other.at + beside).clearance < min(me.radius, cell_at(site, other.at - beside).clearance):
                side = -side
        urgency = (1.0 - (until / horizon) ** 2) * (_deference(me, other) if other.moving else _ALONE) * effort
        dodge += right * (side * (comfort - side * miss) / max(until, _SHORTEST_NOTICE) * urgency)
    queueing = clamp(_QUEUE_OFFSET - _QUEUE_SLOPE * crowding, 0.0, 1.0)
    speed = max(speed, sidestep)
    return capped(wanted + capped(dodge * _DODGE_GAIN, _LARGEST_DODGE * speed), speed) * queueing, sidestep


@inline
def _avoidance(settings: StepSettings, me: Body, other: Body, j: int) -> tuple[float, float, float]:
    """`avoidance_of`, with more room for the robot the faster they walk."""
    comfort, horizon, effort = avoidance_of(settings, me, other, j)
    if j == ROBOT:
        comfort += me.robot_speed_margin * me.speed
    return comfort, horizon, effort


@inline
def _crowding(me: Body, other: Body, offset: complex) -> float:
    """How much a neighbour is a reason to queue: if close, ahead, slow, and on their way for longer."""
    closeness = max(1 - dot(offset, offset) / _QUEUE_WITHIN**2, 0.0) * (dot(offset, me.aim) > 0)
    precedence = _QUEUE_FOR_LATER + (1 - _QUEUE_FOR_LATER) * (other.rank > me.rank)
    return closeness * max(_QUEUE_PACE - other.pace, 0.0) * precedence


@inline
def _jostle(crowd: Crowd, settings: StepSettings, me: Body, count: int) -> complex:
    """The velocity that keeps elbow room from the contacts, which leaves a crowd loose enough to flow.

    Whoever ranks lower gives more ground, and those who block each other turn to the same side.
    """
    push = 0j
    for n in range(count):
        contact = crowd.contacts[n]
        if contact.body != NOBODY:
            other = crowd.bodies[contact.body]
            blocking = max(dot(contact.normal, me.aim), 0.0) * 0.5 * (1 - dot(me.aim, other.aim))
            response = complex(_deference(me, other), _SIDESTEP * blocking * settings.side)
            push -= contact.normal * response * (_JOSTLE * max(1 - contact.gap / ELBOW_ROOM, 0.0) ** 2)
    return push


@inline
def _deference(me: Body, other: Body) -> float:
    return _RIGHT_OF_WAY + _DEFERENCE * (other.rank > me.rank)


ANTICIPATORY = WalkingModel(
    steer,
    relaxation=0.2,
    agility=3.5,
    attention=3.0,
    reactions={
        "late": Avoidance(margin=0.05, horizon=0.6, effort=1.0),
        "give_way": Avoidance(margin=0.35, horizon=3.0, effort=1.0),
        "keep_distance": Avoidance(margin=0.9, horizon=4.0, effort=1.0),
        "calibrated": Avoidance(margin=0.01, horizon=2.49, effort=4.32, speed_margin=0.26, sidestep=0.66),
    },
)
