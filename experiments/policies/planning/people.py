"""The people whom the robot knows of, as records that compiled code keeps up to date."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Ints, Points
from passerby.core.geometry import length
from passerby.core.jit import Record, Records, inline, jitable, kernel

WALKING = 0.3  # m/s; a slower person stands
REJOIN = 1.2  # s after which a new track is no longer taken for a lost one
UNTRACKED = -1  # the track of someone whom only `proximity` has shown, and the slot of nobody
TARGET = 0  # the slot of the person to approach, who is listed first when the episode begins
_REJOIN_WITHIN = 1.0  # m from where a lost person is expected, within which a new track may be theirs
_STAYS_LONGER, _SURELY_THERE = 3.0, 5  # someone who stands is remembered so many times as long, after so many sightings
_SLOTS = 32  # people; beyond that, whoever has been unseen for longest is forgotten
_SIGHTINGS = 256  # that are kept of each; over 10 s at the simulator's usual step


class Person(Record):
    """A person as they were last seen, in the planner's frame. Units are metres and seconds."""

    number: int  # counts the people of an episode
    track: int
    at: complex
    velocity: complex
    seen: float
    walked: float  # when they were last seen walking
    is_target: bool
    present: bool  # or else the slot is free
    sightings: int
    ranged: float  # when `proximity` last gave their exact position
    timed: bool  # whether their velocity has been measured


class People(NamedTuple):
    """Those who are seen, or were within `timeout` seconds. Velocities are averaged over `inertia` seconds."""

    slots: Records
    history: Points  # [slot, sighting in a ring, the time or their position or the robot's]
    admitted: Ints  # the number of people so far, in its one element
    timeout: float
    inertia: float

    @classmethod
    def nobody(cls, timeout: float, inertia: float) -> "People":
        """At the start of an episode."""
        history = np.empty((_SLOTS, _SIGHTINGS, 3), np.complex128)
        return cls(Person.array(_SLOTS), history, np.zeros(1, np.int64), float(timeout), float(inertia))


@inline
def expected(person: Person, now: float) -> complex:
    """Where they are by now, at the same velocity. Someone who stands stays."""
    return person.at + person.velocity * ((now - person.seen) * (length(person.velocity) >= WALKING))


@kernel
def follow_tracks(
    people: People, rows: NDArray[np.float32], tracks: Ints, at: complex, forward: complex, now: float
) -> None:
    """Take in an observation's `people` and `tracks`, seen from this pose."""
    for person in people.slots:
        stays = person.sightings > _SURELY_THERE and length(person.velocity) < WALKING
        person.present &= person.is_target or now - person.seen <= people.timeout * (_STAYS_LONGER if stays else 1.0)
    for n in range(len(tracks)):
        if tracks[n] >= 0:
            there, velocity = at + complex(rows[n, 0], rows[n, 1]) * forward, complex(rows[n, 2], rows[n, 3]) * forward
            slot = _identify(people, tracks, n, there, rows[n, 5] > 0, now)
            slot = admit(people) if slot == UNTRACKED else slot
            person = people.slots[slot]
            if person.sightings > 1 and now > person.seen:
                velocity += (person.velocity - velocity) * (people.inertia / (people.inertia + now - person.seen))
            person.track, person.is_target, person.timed = tracks[n], rows[n, 5] > 0, True
            note_sighting(people, slot, there, velocity, at, now)


@jitable
def admit(people: People) -> int:
    """The slot for a new person."""
    slot, oldest = 0, np.inf
    for n in range(len(people.slots)):
        person = people.slots[n]
        seen = person.seen if person.present else -np.inf
        if seen < oldest and not person.is_target:
            slot, oldest = n, seen
    person = people.slots[slot]
    person.number, person.track, person.present = people.admitted[0], UNTRACKED, True
    person.ranged, person.timed = -np.inf, False
    person.sightings, person.walked, people.admitted[0] = 0, 0.0, people.admitted[0] + 1
    return slot


@jitable
def note_sighting(people: People, slot: int, there: complex, velocity: complex, robot: complex, now: float) -> None:
    """Give the person in this slot a position and a velocity, and add to their history."""
    person = people.slots[slot]
    person.at, person.velocity, person.seen = there, velocity, now
    person.walked = now if length(velocity) >= WALKING else person.walked
    row = people.history[slot, person.sightings % _SIGHTINGS]
    row[0], row[1], row[2] = now, there, robot
    person.sightings += 1


@inline
def _identify(people: People, tracks: Ints, n: int, there: complex, is_target: bool, now: float) -> int:
    nearest, least = UNTRACKED, _REJOIN_WITHIN
    for slot in range(len(people.slots)):
        person = people.slots[slot]
        if not person.present or person.is_target != is_target or person.seen == now:
            continue
        if is_target or person.track == tracks[n]:
            return slot
        lost = now - person.seen <= REJOIN
        for track in tracks:
            lost &= track < 0 or track != person.track
        if lost and length(expected(person, now) - there) < least:
            nearest, least = slot, length(expected(person, now) - there)
    return nearest
