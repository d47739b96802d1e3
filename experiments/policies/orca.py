"""The baseline `orca`: Optimal Reciprocal Collision Avoidance (van den Berg et al., 2011)."""

from typing import ClassVar, NamedTuple

from passerby.core.cells import clear_line
from passerby.core.geometry import length, unit
from passerby.core.jit import Records, kernel
from passerby.core.orca import HalfPlane, avoid_neighbour, best_velocity
from passerby.experiments.policies.navigator import Navigator, Settings, Situation
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.drive import RobotLimits, SafetyStop, follow
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import WALKING, People, expected
from passerby.experiments.policies.planning.proximity import WALL, Scan
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState

_ARRIVAL = 1.0  # s; near its goal it prefers the velocity that would reach it in this time, as in CrowdNav
_DIRECT, _OPEN = 1.1, 3.0  # it aims straight if the way is at most so many times longer, with so many radii of room
_WALL_GAP = 0.04  # m


class OrcaSettings(NamedTuple):
    """How it avoids walkers, people who stand, and walls."""

    margin: float = 0.25  # m added to the sum of the radii
    horizon: float = 2.0  # s
    share: float = 1.0  # its part of the avoidance
    standing_margin: float = 0.12  # m
    standing_horizon: float = 1.5  # s
    standing_share: float = 1.0
    wall_horizon: float = 0.7  # s


CROWDNAV = Settings(
    OrcaSettings(0.02, 5.0, 0.5, 0.02, 5.0, 0.5), SafetyStop(enabled=False), inertia=0.0, uses_scan=False
)


# Found by benchmarks/tuning/policies.py, with the same episodes, objective and budget as for the other policies.
_PLACE = Settings(
    OrcaSettings(margin=0.25, horizon=1.77, share=0.93, standing_margin=0.13, standing_horizon=1.87, wall_horizon=0.48),
    SafetyStop(gap=0.1, swerve=0.56),
    track_timeout=1.8,
    inertia=0.23,
)


class Orca(Navigator[OrcaSettings]):
    """Takes the velocity nearest to the map's way that avoids everyone for a while.

    An ideal robot has the settings that CrowdNav (Chen et al., 2019) published, and like that robot it has no scan
    and no safety stop.
    """

    tuned: ClassVar[dict[Situation, Settings[OrcaSettings]]] = {
        "place": _PLACE,
        "person": _PLACE.for_a_person(),
        "ideal": CROWDNAV,
    }

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._planes = HalfPlane.array(2 * (len(self.scan.points) + len(self.people.present)))

    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        own, people = self.settings.local, self.people.records
        way, velocity = _choose(self.floor, field, self.limits, own, self.scan, people, state, self._planes)
        return follow(self.limits, state.forward, way, velocity)


@kernel
def _choose(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    own: OrcaSettings,
    scan: Scan,
    people: People,
    state: RobotState,
    planes: Records,
) -> tuple[complex, complex]:
    walls = 0
    for beam in range(len(scan.points)):
        offset = scan.points[beam] - state.at
        closing = max(length(offset) - limits.radius - _WALL_GAP, 0.0) / own.wall_horizon
        if scan.kinds[beam] == WALL and closing < limits.speed:
            planes[walls].normal, planes[walls].least = -unit(offset), -closing
            walls += 1
    count = walls
    for person in people.slots:
        if person.present:
            margin, horizon, share = own.margin, own.horizon, own.share
            if length(person.velocity) < WALKING:
                margin, horizon, share = own.standing_margin, own.standing_horizon, own.standing_share
            offset, radius = expected(person, state.now) - state.at, limits.touching + margin
            avoid_neighbour(
                planes[count], offset, state.velocity, person.velocity, radius, horizon, limits.period, share
            )
            count += 1
    metres, way, _ = query_field(floor, field, state.at)
    straight, start = field.goal - state.at, state.at - floor.origin
    if metres < _DIRECT * length(straight) and clear_line(floor.cells, start, start + straight, _OPEN * limits.radius):
        metres, way = length(straight), straight  # as published; the grid's ways lean towards its axes
    return way, best_velocity(planes, count, walls, unit(way) * min(limits.speed, metres / _ARRIVAL), limits.speed)
