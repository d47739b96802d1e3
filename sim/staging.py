"""Staged encounters of every kind, at a junction of two corridors whose widths are drawn anew each day."""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from passerby.core.arrays import Floats, Points
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.schema import Group, Staging
from passerby.sim.assembly import build_crowd, build_settings
from passerby.sim.day import Streams
from passerby.sim.output.buffers import ROBOT_POSES, TRUTH, build_log
from passerby.sim.output.tables import Batch
from passerby.sim.people.schedules import PersonProfile, Plan, Walk
from passerby.sim.sensing.sensor import build_sensor
from passerby.sim.sensing.tracker import build_tracker
from passerby.sim.state import NEVER, NOBODY, ROBOT, Crowd
from passerby.sim.step import run
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
from passerby.sim.world.site import build_site
from passerby.tracks import InputError
from passerby.tracks.passing import encounter_table, kind_of_pass

PER_DAY = 30
ARM = 8.0  # m from the junction to the end of each corridor
_EAST, _NORTH, _WEST = range(3)  # the goals, for the person and again for the robot
_LONGEST = 25.0  # s
_TRIES = 200
SLOWER = (0.2, 0.7)  # the speed of one who is overtaken, as a share of the other's


class _Role(NamedTuple):
    """Where one of the two starts and is bound, how fast it goes, and when it sets out."""

    start: complex
    goal: int
    end: complex
    speed: float
    delay: float = 0.0


def stage_day(scenario: Scenario, seed: int, day: int) -> Iterator[Batch]:
    """`PER_DAY` encounters, half a minute apart, taking the kinds in turn."""
    assert scenario.staging
    stage, kinds = _Stage(scenario, scenario.staging, Streams.of(seed, day)), scenario.staging.kinds
    parts = []
    for number in range(PER_DAY):
        table = stage.encounter(kinds[(day * PER_DAY + number) % len(kinds)], number)
        parts.append(table.assign(t=table["t"] + scenario.clock.start(day) + 30.0 * number, group=day))
    encounters = pd.concat(parts, ignore_index=True)
    tracks = encounters[["encounter", "t", "human_x", "human_y", "encounter"]]
    tracks = tracks.set_axis(["track", "t", "x", "y", "encounter"], axis=1)
    for name, table in {"encounters": encounters, "tracks": tracks}.items():
        yield name, pa.Table.from_pandas(table, preserve_index=False)


def junction(scenario: Scenario, x: float, y: float) -> Scenario:
    """A staged scenario's world, with these half widths of its north-south and its east-west arms, and nobody in it."""
    quarter = np.array([(ARM, y), (x, y), (x, ARM)])
    ends = [(ARM - 0.5, 0.0), (0.0, ARM - 0.5), (0.5 - ARM, 0.0)]
    world = {
        "walls": [(quarter * signs).tolist() for signs in [(1, 1), (1, -1), (-1, 1), (-1, -1)]],
        "landmarks": {str(i): {"at": at, "radius": 0} for i, at in enumerate(ends)},
    }
    patrol = [{"at": at} for at in ends]
    return load_scenario(scenario, {"world": world, "robot.patrol": patrol, "staging": None, "run": {}})


class _Stage:
    def __init__(self, scenario: Scenario, staging: Staging, streams: Streams) -> None:
        self.staging, self.rng = staging, np.random.default_rng(streams.people)
        self.capture = np.random.default_rng(streams.capture)
        self.half = self.rng.uniform(*staging.width, size=2) / 2
        self.scenario = junction(scenario, *self.half)
        self.site: Site = build_site(self.scenario, LocalFrame())[0]
        self.site.goals["radius"] = ARM  # so that each heads straight for its own end as soon as it can
        self.sensor = build_sensor(self.scenario.sensor, len(self.site.segments), 2)
        self.tracker = build_tracker(
            self.scenario.tracker, np.zeros(0, complex), scenario.clock.step, 2, streams.tracker
        )

    def encounter(self, kind: str, number: int) -> pd.DataFrame:
        """Stage it until it turns out as that kind: close, and with the right one ahead in the end."""
        rng, staging = self.rng, self.staging
        for _ in range(_TRIES):
            roles = self._roles(kind)
            policy, reaction = rng.choice(staging.policies), rng.choice(staging.reactions)
            human, robot = self._play(*roles, policy == "stopping", reaction)
            distance = np.abs(human - robot)
            closest = int(distance.argmin())
            parted = np.flatnonzero(distance[closest:] > distance[closest] + rng.uniform(*staging.parting))
            end = closest + parted[0] if len(parted) else len(distance)
            if kind == "other":
                end = end if len(parted) else rng.integers(len(distance) // 8, len(distance))
            else:
                clear = closest + int((distance[closest:] > distance[closest] + 0.4).argmax()) + 1
                found = kind_of_pass(human[:clear], robot[:clear], *(role.end - role.start for role in roles))
                if distance[closest] > 2.0 or clear == closest + 1 or (found != kind and kind != "blind_corner"):
                    continue
            details = {"label": kind, "robot_policy": str(policy), "reaction": str(reaction)}
            t, human, robot = self._capture(human[:end], robot[:end])
            return encounter_table(number, t, human, robot, **details)
        raise InputError(f"staging: no {kind} came about in {_TRIES} tries; do the speeds and widths allow one?")

    def _roles(self, kind: str) -> tuple[_Role, _Role]:
        """The human's and the robot's. The robot comes from the west, and they would meet near the junction."""
        draw, staging, (x, y) = self.rng.uniform, self.staging, self.half
        walk, drive, apart = draw(*staging.human_speed), draw(*staging.robot_speed), draw(*staging.approach)

        def lane(half: float, around: float = 0.0, spread: float = 0.5) -> float:
            return float(np.clip(around + draw(-spread, spread), 0.45 - half, half - 0.45))

        def along(start: float, goal: int, speed: float, side: float, delay: float = 0.0) -> _Role:
            end = complex((ARM - 0.5) * (1 if goal == _EAST else -1), lane(y, side, 0.7))
            return _Role(complex(np.clip(start, 0.6 - ARM, ARM - 0.6), side), goal, end, speed, delay)

        own, wait = lane(y), draw(0, 1.5) * self.rng.integers(2)
        if kind == "robot_overtakes":
            walk = drive * draw(*SLOWER)
        if kind.endswith("overtakes"):
            drive = min(drive, SLOWER[1] * walk) if kind == "human_overtakes" else drive
            lead = draw(0.8, 3.0) * (1 if drive > walk else -1)
            first = 0.7 - ARM + max(-lead, 0.0)
            return along(first + lead, _EAST, walk, lane(y, own, 1.0), wait), along(first, _EAST, drive, own)
        seconds = apart / (walk + drive)
        robot = along(-drive * seconds, _EAST, drive, own)
        human = along(walk * seconds, _WEST, walk, lane(y, own, 1.0), wait)
        if kind in ("crossing", "blind_corner"):
            seconds *= 1.3
            reach = float(np.clip(walk * (seconds + draw(-1.5, 1.5) - wait), 1.2, ARM - 0.6))
            robot = along(-max(drive * seconds, 0.8), _EAST, drive, own)
            human = _Role(complex(lane(x), -reach), _NORTH, complex(lane(x, 0, 1.5), ARM - 0.5), walk, wait)
        if kind == "blind_corner":  # each turns into the corridor that the other comes from
            robot = along(-x - max(drive * seconds, 0.8), _NORTH, drive, own)
            robot = robot._replace(end=complex(lane(x), ARM - 0.5))
            start = complex(lane(x), min(y + reach, ARM - 0.6))
            human = _Role(start, _WEST, complex(0.5 - ARM, lane(y)), walk, wait)
        if kind == "other":  # one or both stand, and the other passes or comes up to them
            stands = self.rng.choice(["human", "robot", "both"], p=[0.4, 0.45, 0.15])
            if self.rng.random() < 0.4:
                short = cmath.rect(draw(0.7, 1.2), cmath.phase(human.start - robot.start))
                human, robot = human._replace(end=robot.start + short), robot._replace(end=human.start - short)
            human = human._replace(delay=NEVER if stands != "robot" else wait)
            robot = robot._replace(delay=NEVER if stands != "human" else 0.0)
        return human, robot

    def _play(self, human: _Role, robot: _Role, stopping: bool, reaction: str) -> tuple[Points, Points]:
        """Both paths, at every step."""
        rng, site, dt = self.rng, self.site, self.scenario.clock.step
        group = Group.model_validate({"route": ["0"], "robot_reaction": reaction})
        walks = [Walk(human.goal, ""), Walk(human.goal, "", earliest=human.delay, stay=NEVER)]
        goal = robot.goal + 3
        patrol = [Walk(goal, "", stay=robot.delay), Walk(goal, "", stay=NEVER, stopping=stopping)]
        plan = Plan(PersonProfile("", group, human.speed, NOBODY, NOBODY), walks)
        crowd = build_crowd(self.scenario, site, (patrol, []), [plan], rng)[0]
        for body, role, own_goal in zip(crowd.bodies, (robot, human), (goal, human.goal), strict=True):
            body["present"], body["at"], body["speed"], body["wake"] = True, role.start, role.speed, role.delay
            body["spot"] = site.goals[own_goal]["first_spot"]
            body["spot_at"] = site.spots[body["spot"]] = role.end
        crowd.claims[crowd.bodies["spot"]] = 1
        crowd.bodies[ROBOT]["velocity"] = crowd.base["velocity"] = robot.speed * rng.integers(2) * (robot.delay == 0)
        crowd.base["heading"], crowd.base["forward"] = 0.0, 1.0
        settings = build_settings(self.scenario)._replace(
            side=rng.choice([-1.0, 0.0, 1.0]), margin=rng.uniform(*self.staging.margin)
        )
        settings = settings._replace(in_reach=7.0)  # there is nobody else to attend to
        log, most = build_log(len(self.tracker.targets))
        steps = min(round(_LONGEST / dt), most)
        second, closest = round(1 / dt), math.inf
        for until in [*range(second, steps, second), steps]:
            run(crowd, site, settings, self.sensor, self.tracker, log, True, until, steps)
            apart = abs(crowd.bodies[0]["at"] - crowd.bodies[1]["at"])
            closest = min(closest, apart)
            self._improvise(crowd, human.speed < robot.speed, passed=apart > closest + 1.0)
        tables = log.truth[: log.rows[TRUTH]], log.robot[: log.rows[ROBOT_POSES]]
        walked, driven = (np.interp(np.arange(steps), rows["step"], rows["at"]) for rows in tables)
        return walked, driven

    def _improvise(self, crowd: Crowd, dawdles: bool, passed: bool) -> None:
        """Each second, as real people and robots do: perhaps pause, or, once past, turn to go elsewhere."""
        rng, (x, y), human = self.rng, self.half, crowd.bodies[1]
        if rng.random() < (0.15 if dawdles else 0.02):
            human["paused_until"] = crowd.clock[0]["now"] + rng.uniform(0.5, 6.0 if dawdles else 2.0)
        for body in crowd.bodies if passed else ():
            if rng.random() < 0.12:
                to = body["at"] + complex(*rng.uniform(-2, 2, size=2))
                in_north_south = abs(body["at"].imag) > y
                width, height = (x, ARM) if in_north_south else (ARM, y)
                body["spot_at"] = self.site.spots[body["spot"]] = complex(
                    *np.clip([to.real, to.imag], [0.5 - width, 0.5 - height], [width - 0.5, height - 0.5])
                )

    def _capture(self, human: Points, robot: Points) -> tuple[Floats, Points, Points]:
        """As some tracker would record it: mirrored or not, at some rate, with correlated noise."""
        from scipy.signal import lfilter  # slow to import, and only staging needs it

        rng, dt = self.capture, self.scenario.clock.step
        kept = math.exp(-dt / rng.uniform(0.02, 0.5))
        noise = lfilter(
            [math.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=(2, len(human), 2)).view(np.complex128)[..., 0]
        )
        paths = np.array([human, robot]) + noise * rng.uniform(*self.staging.noise) * np.array([[1.0], [0.15]])
        stride = max(round(1 / (rng.uniform(*self.staging.rate) * dt)), 1)
        paths = (paths.conj() if rng.integers(2) else paths)[:, ::stride]
        return np.arange(paths.shape[1]) * stride * dt, paths[0], paths[1]
