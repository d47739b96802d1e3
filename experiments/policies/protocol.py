"""What a policy is, and what it is told."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from passerby.experiments.policies.memory import Memory
from passerby.scenarios.schema import Robot, Sensor
from passerby.sim.navigation import Site
from passerby.tracks import World


class Policy(Protocol):
    """A function or any other callable. A class is made anew for each episode, and is given the `Briefing`."""

    def __call__(self, observation: dict[str, Any], /) -> Any:
        """The speed and the turn, each as a share of the robot's greatest."""


@dataclass(frozen=True, eq=False)
class Briefing:
    """What a robot knows before it sets out: its task, itself, the map, and what it has learned. Nobody's plans."""

    task: str
    period: float  # s between actions
    robot: Robot
    sensor: Sensor
    person_radius: float
    world: World
    site: Site = field(repr=False)  # the world in cells, with the way to each landmark
    recall: Callable[[], Memory] = field(repr=False)

    @cached_property
    def memory(self) -> Memory:
        """The models that were fitted on what the robot saw here in earlier days. They are learned on first use."""
        return self.recall()

    @classmethod
    def of(cls, env: Any, memory: Memory | Callable[[], Memory] = Memory) -> "Briefing":
        """For one of our environments, wrapped or not. By default the robot has learned nothing."""
        recall = memory if callable(memory) else lambda: memory
        worlds = env.unwrapped.worlds
        scenario, site = worlds.setting.scenario, worlds.setting.site
        robot, sensor, world = scenario.robot, scenario.sensor, scenario.world.geometry()
        return cls(worlds.task, worlds.period, robot, sensor, scenario.walking.radius, world, site, recall)
