"""The robot of an environment, which does what a policy's action says. Nothing brakes for it, or keeps people off."""

from passerby.core.geometry import dot, length, unit
from passerby.core.jit import on_demand
from passerby.sim.people.itinerary import ROBOT_RANK
from passerby.sim.physics.contacts import SKIN, find_contacts
from passerby.sim.robot.motion import STOPPED, roll, turn
from passerby.sim.state import NOBODY, ROBOT, Crowd, StepSettings
from passerby.sim.world.navigation import Site

_BLOCKING = 0.65  # m between surfaces, within which someone who stands is in the way; more than one step at any speed
_IN_FRONT = 0.3  # the cosine of the angle within which they are, unless they touch it
_STALLED = 1.0  # s after which a walker who is held up counts as standing
_IMPATIENCE = 4.0  # people see this much sooner that they block the robot than a walker, since it cannot jostle


@on_demand
def apply_action(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """Drive for one step. The robot stops dead against a wall, or a person other than one who ignores it."""
    me, base, now = crowd.bodies[ROBOT], crowd.base[0], crowd.clock[0].now
    count = find_contacts(crowd, site, ROBOT, _BLOCKING, True)
    turn(base, settings, base.asked_turn)
    free = roll(crowd, settings, count, base.asked_velocity)
    base.impact, base.struck = length(free - me.velocity), NOBODY
    me.aim = unit(free) if free != 0 else base.forward
    nearest, blocked = _BLOCKING, False
    for n in range(count):
        contact = crowd.contacts[n]
        ahead = dot(contact.normal, me.aim)
        if ahead > 0 and contact.gap < nearest * ahead:
            nearest, base.struck = contact.gap / ahead, contact.body
        if contact.body != NOBODY and (ahead > _IN_FRONT or (ahead > 0 and contact.gap < SKIN)):
            other = crowd.bodies[contact.body]
            blocked |= (
                other.stalled > _STALLED or not other.walking or now < max(other.paused_until, other.yields_until)
            )
    if base.struck != NOBODY and base.impact > 0:  # to push from rest counts, however weak the motors are
        base.impact = max(base.impact, length(base.asked_velocity))
    # People who stand in front of a halted robot make way for it, until they are clear of it.
    me.moving = me.pace > 2 * STOPPED
    me.stalled = me.stalled + _IMPATIENCE * settings.dt * (not me.moving) if blocked else 0.0
    me.rank, me.yields_until = ROBOT_RANK, 0.0
