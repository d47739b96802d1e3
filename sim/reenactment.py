"""One simulated person at a time walks over an open floor, while the robot drives a recorded path."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.geometry import unit
from passerby.core.jit import Records, kernel
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.schema import Clock, Group
from passerby.sim.assembly import build_crowd, build_settings
from passerby.sim.people.itinerary import set_out
from passerby.sim.people.playback import play_robot
from passerby.sim.people.schedules import PersonProfile, Plan, Walk
from passerby.sim.people.walking_model import Avoidance
from passerby.sim.physics.motion import move_bodies
from passerby.sim.state import NEVER, NOBODY, ROBOT, Crowd, StepSettings
from passerby.sim.step import decide
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
from passerby.sim.world.site import build_site

STEP = Clock().step  # s
_PERSON = 1  # the body
_ROOM = 6.0  # m of floor beyond the longest walk, so that no wall plays a part


class Script(NamedTuple):
    """All that the simulator is told of one encounter. Points are x + iy, in metres."""

    start: complex
    end: complex
    speed: float  # m/s
    robot: Points  # at every `STEP`


class OpenFloor:
    """Plays the same scripts under any walking model and reaction.

    Args:
        scripts: The encounters.
        robot_radius: In metres. A person has the simulator's default radius.
    """

    def __init__(self, scripts: Sequence[Script], robot_radius: float) -> None:
        starts, ends = np.array([(script.start, script.end) for script in scripts]).T
        half = float(abs(ends - starts).max()) / 2 + _ROOM
        world = {
            "walls": [[(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]],
            "landmarks": {"end": {"at": (0, 0), "radius": 0}},
        }
        robot = {"patrol": [{"at": (1, 1)}], "radius": robot_radius}
        self._scenario = Scenario.model_validate({"world": world, "robot": robot})
        self._site = build_site(self._scenario, LocalFrame())[0]
        self._site.goals["radius"] = half  # so that the person heads straight for the end
        lengths = [len(script.robot) for script in scripts]
        self._bounds = np.cumsum([0, *lengths])
        middles = (starts + ends) / 2  # each walk is moved to the middle of the floor
        self._shifts = np.repeat(middles, lengths)
        self._robot = np.concatenate([script.robot for script in scripts]) - self._shifts
        self._starts, self._speeds = starts - middles, np.array([script.speed for script in scripts])

    def play(self, model: str, reaction: Avoidance) -> list[Points]:
        """Play every script.

        Args:
            model: A `walking.model`.
            reaction: How the person avoids the robot.

        Returns:
            For each script, where the person was at every `STEP`.
        """
        scenario = load_scenario(self._scenario, {"walking.model": model})
        group = Group.model_validate({"route": ["end"]})
        plan = Plan(PersonProfile("", group, group.speed, NOBODY, NOBODY), [Walk(0, "", stay=NEVER)])
        parked = [Walk(1, "", stay=NEVER)] * 2
        crowd = build_crowd(scenario, self._site, (parked, []), [plan], np.random.default_rng(0))[0]
        for name, value in reaction._asdict().items():
            crowd.bodies[_PERSON][f"robot_{name}"] = value
        crowd.base["commanded"], crowd.base["target"] = True, NOBODY
        walked, settings = np.zeros_like(self._robot), build_settings(scenario)
        scripts = self._starts, self._speeds, self._robot, self._bounds
        fresh = crowd.bodies.copy()
        _play(crowd, self._site, settings, fresh, *scripts, walked)
        return np.split(walked + self._shifts, self._bounds[1:-1])


@kernel
def _play(
    crowd: Crowd,
    site: Site,
    settings: StepSettings,
    fresh: Records,
    starts: Points,
    speeds: Floats,
    driven: Points,
    bounds: Ints,
    walked: Points,
) -> None:
    """The simulator's step without its sensor. Each walk ends opposite to its start, across the origin."""
    clock, robot, me = crowd.clock[0], crowd.bodies[ROBOT], crowd.bodies[_PERSON]
    for n in range(len(starts)):
        first, clock.now = bounds[n], 0.0
        crowd.bodies[ROBOT], crowd.bodies[_PERSON] = fresh[ROBOT], fresh[_PERSON]
        robot.at, robot.velocity = driven[first], (driven[first + 1] - driven[first]) * (1 / settings.dt)
        set_out(crowd, site, _PERSON, me.leg)
        me.present, me.at, me.mark, me.spot_at = True, starts[n], starts[n], -starts[n]
        me.aim, me.speed, me.pace = unit(me.spot_at), speeds[n], speeds[n]
        me.velocity, walked[first] = me.aim * me.speed, me.at
        for row in range(first + 1, bounds[n + 1]):
            clock.step = row - first - 1
            clock.now = clock.step * settings.dt
            decide(crowd, site, settings)
            play_robot(robot, driven[row], settings.dt)
            move_bodies(crowd, site, settings)
            walked[row] = me.at
