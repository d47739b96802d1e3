"""Build the crowd that replays a recording."""

import heapq

import numpy as np

from passerby.core.arrays import points
from passerby.scenarios.schema import Scenario
from passerby.sim.assembly import build_crowd, idle_bodies
from passerby.sim.people.schedules import plan_robot
from passerby.sim.state import NOBODY, Crowd, Leg
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
from passerby.tracks.paths import Tracks

_HANDOVER_STEPS = 4  # beyond the tracker's timeout, so that no track of it carries over to a body's next person
_LONGEST_HANDOVER = 60.0  # s


def recorded_crowd(scenario: Scenario, site: Site, tracks: Tracks, rng: np.random.Generator) -> tuple[Crowd, int]:
    """The robot, and as many bodies as there are ever people at once, which take the tracks in turn.

    Args:
        scenario: Gives the robot, and the size of a person.
        site: That of the scenario.
        tracks: Whole tracks in the order of their first poses, on the map. Times count from the start of the day (s).
        rng: Draws the robot's stops.

    Returns:
        The crowd, and the number of the first track's leg. The others follow it in order.
    """
    crowd = build_crowd(scenario, site, plan_robot(scenario, rng), [], rng)[0]
    played, first_leg = Leg.array(len(tracks)), len(crowd.legs)
    played["earliest"], played["first_pose"], played["last_pose"] = tracks.t[tracks.first], tracks.first, tracks.last
    handover = min(scenario.tracker.timeout, _LONGEST_HANDOVER) + _HANDOVER_STEPS * scenario.clock.step
    latest: list[tuple[float, int]] = []  # for each body, when it is free and its last track
    firsts = []
    for track, (start, end) in enumerate(zip(tracks.t[tracks.first], tracks.t[tracks.last], strict=True)):
        if latest and latest[0][0] < start:
            played["next"][heapq.heappop(latest)[1]] = first_leg + track
        else:
            firsts.append(first_leg + track)
        heapq.heappush(latest, (end + handover, track))
    waiting, bodies = Leg.array(len(firsts)), idle_bodies(len(firsts), scenario)
    waiting["next"], bodies["leg"] = firsts, first_leg + len(tracks) + np.arange(len(firsts))
    bodies["ignores_robot"], bodies["goal"] = True, NOBODY
    for legs in (played, waiting):
        legs["goal"] = legs["partner"] = legs["partner_leg"] = NOBODY
    return crowd._replace(
        bodies=np.concatenate([crowd.bodies, bodies], dtype=bodies.dtype),
        legs=np.concatenate([crowd.legs, played, waiting], dtype=played.dtype),
        recorded_t=np.array(tracks.t),
        recorded_at=np.array(LocalFrame.of(scenario).local(points(tracks.xy))),
    ), first_leg
