"""The baseline `social-force`: the social force model (Helbing and Molnar, 1995)."""

import math
from typing import ClassVar, NamedTuple

from passerby.core.geometry import capped, length, unit
from passerby.core.jit import kernel
from passerby.core.social_force import attention, repulsion
from passerby.experiments.policies.navigator import Navigator, Settings, Situation
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.drive import RobotLimits, SafetyStop, follow
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import WALKING, People, expected
from passerby.experiments.policies.planning.proximity import WALL, Scan
from passerby.experiments.policies.tracking import RobotState

_WALL_DECAY = 0.1  # m over which a wall's push falls by a factor of e


class Forces(NamedTuple):
    """Strengths are multiples of the goal's pull, when the surfaces touch."""

    strength: float = 1.5  # of a walker's push
    decay: float = 0.4  # m over which it falls by a factor of e
    lookahead: float = 1.5  # s of relative motion that stretch it into an ellipse
    behind: float = 0.3  # the weight of someone behind the robot
    standing_strength: float = 1.0
    standing_decay: float = 0.15  # m
    wall_strength: float = 0.6


# Found by benchmarks/tuning/policies.py, with the same episodes, objective and budget as for the other policies.
_PLACE = Settings(
    Forces(
        strength=1.58,
        decay=0.56,
        lookahead=1.6,
        behind=0.49,
        standing_strength=0.65,
        standing_decay=0.14,
        wall_strength=0.81,
    ),
    SafetyStop(gap=0.1, swerve=0.56),
    track_timeout=2.3,
    inertia=0.17,
)
_IDEAL = Settings(
    Forces(
        strength=2.42,
        decay=0.63,
        lookahead=2.04,
        behind=0.43,
        standing_strength=0.93,
        standing_decay=0.16,
        wall_strength=0.5,
    )
)


class SocialForce(Navigator[Forces]):
    """Is pulled along the map's way, and pushed by people and by the nearest wall.

    It asks for the velocity at which the forces balance. The robot's own acceleration is the model's relaxation.
    """

    tuned: ClassVar[dict[Situation, Settings[Forces]]] = {
        "place": _PLACE,
        "person": _PLACE.for_a_person(),
        "ideal": _IDEAL,
    }

    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        own, people = self.settings.local, self.people.records
        return follow(
            self.limits, state.forward, *_choose(self.floor, field, self.limits, own, self.scan, people, state)
        )


@kernel
def _choose(
    floor: FloorMap,
    field: DistanceField,
    limits: RobotLimits,
    own: Forces,
    scan: Scan,
    people: People,
    state: RobotState,
) -> tuple[complex, complex]:
    way = unit(query_field(floor, field, state.at)[1])
    force, gap, away = way, math.inf, 0j
    for beam in range(len(scan.points)):
        offset = state.at - scan.points[beam]
        if scan.kinds[beam] == WALL and length(offset) - limits.radius < gap:
            gap, away = length(offset) - limits.radius, unit(offset)
    force += away * (own.wall_strength * math.exp(-gap / _WALL_DECAY))
    for person in people.slots:
        if person.present:
            strength, decay = own.strength, own.decay
            if length(person.velocity) < WALKING:
                strength, decay = own.standing_strength, own.standing_decay
            offset, motion = state.at - expected(person, state.now), (person.velocity - state.velocity) * own.lookahead
            force += repulsion(offset, motion, limits.touching, decay) * (strength * attention(offset, way, own.behind))
    return way, capped(force, 1.0) * limits.speed
