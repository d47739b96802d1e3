"""Follow the bodies that the short-range scan shows from one scan to the next, and say whose they are.

The scan is exact, so near the robot it shows a change of course sooner than the tracker does.
"""

import math

from passerby.core.arrays import Points
from passerby.core.geometry import capped, length
from passerby.core.jit import Record, Records, inline
from passerby.experiments.policies.planning.people import UNTRACKED, People, admit, expected, note_sighting

TAKEN = 1e9 + 0j  # in place of a centre that has been given to a body
# The next numbers were chosen by hand on generated floor plans and the training recordings.
_MEASURES_WITHIN = 0.55  # s between two positions that give a velocity
_VELOCITY_TIME = 0.25  # s over which such velocities are averaged
_FASTEST = 3.5  # m/s; a run
_SAME_BODY = 0.85  # m from where a body is expected in the next scan
_SAME_PERSON, _SAME_TRACKED = 0.7, 0.4  # m within which a body is that of someone expected, or tracked just now


class ScannedBody(Record):
    """A body as the scan last showed it, in the planner's frame. Units are metres and seconds."""

    at: complex
    velocity: complex
    seen: float
    scans: int  # that have shown it; its velocity is known from the second
    named: float  # when it was last given to a person
    person: int  # their number


@inline
def follow_bodies(bodies: Records, centres: Points, now: float) -> None:
    """Give each centre to a body of the last scans, the nearest pairs first, or else to a new body."""
    for _ in range(len(centres)):
        least, which, whose = _SAME_BODY, 0, UNTRACKED
        for slot in range(len(bodies)):
            body = bodies[slot]
            for n in range(len(centres) if body.scans and 0 < now - body.seen < _MEASURES_WITHIN else 0):
                miss = length(body.at + body.velocity * (now - body.seen) - centres[n])
                if miss < least:
                    least, which, whose = miss, n, slot
        if whose == UNTRACKED:
            break
        _move(bodies[whose], centres[which], now)
        centres[which] = TAKEN
    for centre in centres:
        if centre != TAKEN:
            body = bodies[_oldest(bodies)]
            body.at, body.velocity, body.seen, body.scans = centre, 0j, now, 1
            body.named, body.person = -math.inf, UNTRACKED


@inline
def name_bodies(bodies: Records, people: People, at: complex, now: float) -> None:
    """Note each body of this scan as a sighting of someone, the nearest pairs first, or else of a new person."""
    while True:
        least, which, whose = math.inf, UNTRACKED, UNTRACKED
        for n in range(len(bodies)):
            body = bodies[n]
            if body.scans and body.seen == now and body.named < now:
                slot, distance = _nearest_person(body, people, now)
                if distance < least:
                    least, which, whose = distance, n, slot
        if which == UNTRACKED:
            return
        body, slot = bodies[which], admit(people) if whose == UNTRACKED else whose
        person = people.slots[slot]
        velocity = body.velocity if body.scans > 1 or not person.sightings else person.velocity
        person.sightings -= person.sightings > 0 and person.seen == now  # it takes the place of the tracker's sighting
        person.ranged, body.named, body.person = now, now, person.number
        note_sighting(people, slot, body.at, velocity, at, now)
        person.timed |= body.scans > 1


@inline
def _move(body: ScannedBody, centre: complex, now: float) -> None:
    seconds = now - body.seen
    measured = capped((centre - body.at) * (1 / seconds), _FASTEST)
    body.velocity += (measured - body.velocity) * (min(seconds / _VELOCITY_TIME, 1.0) if body.scans > 1 else 1.0)
    body.at, body.seen, body.scans = centre, now, body.scans + 1


@inline
def _oldest(bodies: Records) -> int:
    oldest = 0
    for slot in range(len(bodies)):
        if not bodies[slot].scans:
            return slot
        oldest = slot if bodies[slot].seen < bodies[oldest].seen else oldest
    return oldest


@inline
def _nearest_person(body: ScannedBody, people: People, now: float) -> tuple[int, float]:
    """The slot of whom the body may be, or UNTRACKED, and how far off they were expected (m)."""
    nearest, least = UNTRACKED, _SAME_PERSON
    for slot in range(len(people.slots)):
        person = people.slots[slot]
        if person.present and person.ranged < now:
            distance = length(expected(person, now) - body.at)
            # Only the tracker may overrule the last scan.
            distance *= person.seen == now or person.number != body.person
            if distance < min(least, _SAME_TRACKED if person.seen == now else least):
                nearest, least = slot, distance
    return nearest, least
