"""Turn a day's plans into the arrays that the step runs on."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from passerby.core.jit import Records
from passerby.core.orca import HalfPlane
from passerby.scenarios.schema import Group, Scenario
from passerby.sim.people.registry import WALKING_MODELS
from passerby.sim.people.route_following import HURRY
from passerby.sim.people.schedules import Plan, Walk
from passerby.sim.physics.contacts import ELBOW_ROOM
from passerby.sim.physics.neighbours import build_grid
from passerby.sim.robot.registry import KINEMATICS
from passerby.sim.state import NEVER, NOBODY, ROBOT, Body, Contact, Crowd, Leg, RobotBase, StepClock, StepSettings
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site

_GLANCE = 0.2  # s
_SHORT_STEP = 0.1  # s; see `WalkingModel.keeps_apart`
_SIDES = {"right": 1.0, "left": -1.0, "neither": 0.0}
_REST = 0  # the leg that follows the end of every plan, and never starts


def build_settings(scenario: Scenario) -> StepSettings:
    """The scenario's constants, as the step reads them."""
    dt, walking, robot = scenario.clock.step, scenario.walking, scenario.robot
    model = WALKING_MODELS[walking.model]
    glance = max(int(_GLANCE / dt + 1e-9), 1)
    speeds = [group.speed * (1 + 2 * group.speed_spread) for group in scenario.people.values()]
    in_reach = 2 * walking.radius + ELBOW_ROOM + 2 * HURRY * max(speeds, default=0.0) * glance * dt
    return StepSettings(
        dt=dt,
        glance=glance,
        in_reach=in_reach,
        side=_SIDES[walking.keep],
        margin=walking.margin,
        horizon=walking.horizon,
        walking_model=list(WALKING_MODELS).index(walking.model),
        relaxation=model.relaxation,
        agility=model.agility,
        attention=model.attention,
        solid=not (model.keeps_apart and dt > _SHORT_STEP),
        kinematics=list(KINEMATICS).index(robot.kinematics),
        sideways=KINEMATICS[robot.kinematics].sideways,
        reverse_speed=robot.max_reverse_speed,
        acceleration=robot.max_acceleration,
        turn_rate=robot.max_turn_rate,
        turn_acceleration=robot.max_turn_acceleration,
    )


def build_crowd(
    scenario: Scenario,
    site: Site,
    robot: tuple[list[Walk], list[Walk]],
    plans: Sequence[Plan],
    rng: np.random.Generator,
) -> tuple[Crowd, list[str]]:
    """The state at the start of the day, and the activity that each leg's number stands for."""
    patrol, charges = robot
    never = Walk(0, "", earliest=NEVER)
    # The robot's legs come last, so that the people's draws do not depend on how many it has.
    chains = [[never], *(plan.walks for plan in plans), patrol, [*charges, never]]
    walks = [walk for chain in chains for walk in chain]
    starts = np.cumsum([0, *map(len, chains)])
    legs, activities = _legs(walks)
    bodies = idle_bodies(1 + len(plans), scenario)
    for body, plan, start in zip(bodies[1:], plans, starts[1:], strict=False):
        if plan.walks:
            _place_person(body, plan, legs[start : start + len(plan.walks)], start, rng)
            _set_habits(body, plan.person.group, scenario)

    first, first_charge = starts[-3:-1]
    legs["next"][first_charge - 1] = first + 1
    legs["next"][first_charge:] = NOBODY
    base = RobotBase.array(1)
    base["next_charge"] = first_charge
    base["heading"] = cmath.phase(
        patrol[0].facing or site.goals[patrol[1].goal]["at"] - site.goals[patrol[0].goal]["at"]
    )
    base["forward"] = np.exp(1j * base["heading"])
    claims = np.zeros(len(site.spots), dtype=np.int64)
    me, goal = bodies[ROBOT], site.goals[patrol[0].goal]
    me["present"], me["at"], me["spot"], me["goal"], me["leg"] = (
        True,
        goal["at"],
        goal["first_spot"],
        patrol[0].goal,
        first,
    )
    me["spot_at"], me["wake"] = goal["at"], min(patrol[0].stay, legs[first_charge]["earliest"])
    me["radius"], me["speed"] = scenario.robot.radius, scenario.robot.max_speed
    claims[goal["first_spot"]] = 1

    places, row_starts = build_grid(site, len(bodies))
    crowd = Crowd(
        clock=StepClock.array(1),
        base=base,
        bodies=bodies,
        legs=legs,
        neighbours=np.zeros((len(bodies), len(bodies) + 1), dtype=np.uint16),
        places=places,
        row_starts=row_starts,
        claims=claims,
        stream=rng.spawn(1)[0].integers(2**63, size=1, dtype=np.uint64),
        picked=np.zeros(len(bodies) + 1, dtype=np.uint16),
        ways=np.zeros(len(bodies), np.complex128),
        contacts=Contact.array(len(bodies) + len(site.segments)),
        half_planes=HalfPlane.array(2 * (len(bodies) + len(site.segments))),
        recorded_t=np.zeros(0),
        recorded_at=np.zeros(0, dtype=np.complex128),
    )
    return crowd, activities


def idle_bodies(count: int, scenario: Scenario) -> Records:
    """Bodies that are absent, and have nothing planned."""
    bodies = Body.array(count)
    bodies["radius"], bodies["walk"], bodies["wake"], bodies["rank"] = (scenario.walking.radius, NOBODY, NEVER, -NEVER)
    bodies["attention"] = WALKING_MODELS[scenario.walking.model].attention
    return bodies


def _legs(walks: list[Walk]) -> tuple[Records, list[str]]:
    legs, numbers = Leg.array(len(walks)), {id(walk): number for number, walk in enumerate(walks)}
    for name in ("goal", "spot", "earliest", "stay", "seated", "outside", "facing", "stopping", "beside"):
        legs[name] = [getattr(walk, name) for walk in walks]
    activities, legs["activity"] = np.unique([walk.activity for walk in walks], return_inverse=True)
    legs["next"] = np.arange(1, len(walks) + 1)
    legs["next"][_REST] = _REST
    legs["partner"] = [1 + walk.partner[0] if walk.partner else NOBODY for walk in walks]
    legs["partner_leg"] = [numbers[id(walk.partner[1])] if walk.partner else NOBODY for walk in walks]
    return legs, activities.tolist()


def _place_person(body: Records, plan: Plan, legs: Records, start: int, rng: np.random.Generator) -> None:
    group = plan.person.group
    body["leg"], body["wake"], body["speed"], body["sway"] = (
        start,
        plan.walks[0].earliest,
        plan.person.speed,
        group.sway,
    )
    legs["next"][-1] = start + 1 if plan.loops else _REST
    legs["phase"] = rng.uniform(0, math.tau, len(legs))
    talks = (rng.random(len(legs)) < group.talk) & (legs["partner"] == NOBODY)
    legs["talk"] = talks * rng.uniform(*group.talk_time, len(legs))


def _set_habits(body: Records, group: Group, scenario: Scenario) -> None:
    body["ignores_robot"], body["antipodal"] = group.robot_reaction == "ignore", group.antipodal
    if not body["ignores_robot"]:
        for name, usual in WALKING_MODELS[scenario.walking.model].reactions[group.robot_reaction]._asdict().items():
            body[f"robot_{name}"] = usual if (own := getattr(group, f"robot_{name}", None)) is None else own
        if group.robot_margin is not None:  # then that is the whole gap
            body["robot_speed_margin"] = 0.0
    if group.meet:
        body["meets"], body["meeting_within"] = True, group.meet_within
        body["meeting"] = LocalFrame.of(scenario).local(complex(*group.meet))
