"""The places that an evaluation runs in, and what policies may learn from in each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from passerby.core.errors import InputError, lookup
from passerby.core.files.output import PathLike
from passerby.experiments.policies.floor_plans import floor_plan
from passerby.experiments.policies.trials import TrialSetup
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.loader import ScenarioSource
from passerby.scenarios.values import whole_number
from passerby.sim.envs.options import Options
from passerby.sim.envs.tasks.registry import TASKS
from passerby.sim.unused_settings import WITHOUT_A_SCRIPT, refuse_unused, unused_in_episodes
from passerby.tracks import Dataset, load

MAX_EPISODES, MAX_DAYS = 1_000_000, 1000
PERIOD = 0.2  # s between a policy's actions, unless the scenario's step is longer
DAYS = 5  # of experience by default: a working week
STANDARD_SCENARIOS = (
    "circle-crossing",
    "frontal",
    "overtaking",
    "overtaken",
    "intersection",
    "blind-corner",
    "doorway",
    "narrow-hallway",
    "group",
    "parallel-traffic",
    "perpendicular-traffic",
    "crowd",
)
_PER_PLAN, PLANS = 5, 20  # a plan for each 5 episodes, up to 20; with 20, Student's t is within 7% of its limit


def scenarios_for(
    task: str,
    scenario: ScenarioSource | None,
    overrides: Mapping[str, Any] | None,
    episodes: int,
    seed: int,
    days: int | None = None,
) -> dict[str, Scenario]:
    """The one that was given, or else the task's own, by name. Overrides that could change nothing are refused."""
    takes_route = lookup("task", task, TASKS).takes_route
    episodes, seed = whole_number("episodes", episodes, 2, MAX_EPISODES), whole_number("seed", seed, 0, 2**32 - 1)
    sources: dict[str, ScenarioSource]
    if scenario is not None:
        sources = {Path(scenario).stem or "scenario" if isinstance(scenario, PathLike) else "scenario": scenario}
    elif takes_route:
        sources = {name: name for name in STANDARD_SCENARIOS[:episodes]}
    else:
        plans = range(PLANS * seed, PLANS * seed + min(math.ceil(episodes / _PER_PLAN), PLANS))
        sources = {f"floor plan {plan}": floor_plan(task, plan) for plan in plans}
    found = {name: load_scenario(source, overrides) for name, source in sources.items()}
    for one in found.values():
        unused = unused_in_episodes(one, takes_route=takes_route, record=False)
        scripted = WITHOUT_A_SCRIPT if _days_in(one, days) else {}  # the scripted robot patrols on those days
        refuse_unused(overrides, {key: cause for key, cause in unused.items() if key not in scripted})
    return found


def set_up(
    task: str,
    name: str,
    scenario: Scenario,
    seed: int,
    *,
    days: int | None = None,
    period: float | None = None,
    target: str = "anyone",
    experience: str | None = None,
) -> TrialSetup:
    """A place, with the scenario's own defaults for the days and the period."""
    Options.of(period=period, target=target)
    period = max(PERIOD, scenario.clock.step) if period is None else period
    text = scenario.model_dump_json()
    return TrialSetup(task, name, text, int(seed), _days_in(scenario, days), period, target, experience)


def experience_path(experience: PathLike | Dataset, scenario: ScenarioSource | None, days: int | None) -> str:
    """Check that policies can learn from these data, and return a path from which workers can read them."""
    if days is not None:
        raise InputError("give either days or experience: the recording takes the place of the simulated days")
    if scenario is None:
        raise InputError("experience belongs to one place, so give the scenario of that place too")
    if "tracks" not in (experience if isinstance(experience, Dataset) else load(experience)):
        raise InputError("experience: these data have no tracks to learn from")
    return str(load_scenario(experience).recording if isinstance(experience, Dataset) else Path(experience).resolve())


def share_out(places: Sequence[TrialSetup], episodes: int, seed: int) -> Iterator[tuple[TrialSetup, range]]:
    """Each place with the seeds of its episodes, which no evaluation with another seed has."""
    seeds = range(first := int(seed) * MAX_EPISODES, first + episodes)
    return ((place, seeds[number :: len(places)]) for number, place in enumerate(places))


def _days_in(scenario: Scenario, days: int | None) -> int:
    if days is None:
        return 0 if scenario.recording else DAYS
    if (days := whole_number("days", days, 0, MAX_DAYS)) and scenario.recording:
        raise InputError("days: recorded people have no other days to simulate; give another recording as experience")
    return days
