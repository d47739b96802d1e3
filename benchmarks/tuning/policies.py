"""Tune a built-in policy with the cross-entropy method. Every policy gets the same episodes and the same budget.

    python benchmarks/tuning/policies.py reactive avoid --out reactive-avoid.json

Each generation draws candidates from a normal distribution, and moves the distribution towards the best of them.
The file is written after each generation. Run the same command again to go on, or raise `--generations`.
The best cost is that of the training episodes, so it is optimistic: report the policy on another seed.
"""

import argparse
import json
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from passerby.experiments.policies import POLICIES
from passerby.experiments.policies.evaluation import PERIOD, scenarios_for, share_out
from passerby.experiments.policies.trials import Trials, TrialSetup
from passerby.sim.envs.tasks.registry import TASKS

TRAINING_SEED = 50  # its floor plans are 1000 to 1019; no result is reported on them
FIRST_SPREAD, LEAST_SPREAD = 0.25, 0.02  # standard deviations, as shares of a setting's range
ELITE = 0.25  # the share of a generation that the next is fitted to
LEARNING_RATE = 0.7  # below 1, so that one lucky generation does not collapse the search
INTRUSION, FAILURE = 10.0, 100.0  # s that a person-second of intrusion costs, and a failure or a collision


class SearchSpace(NamedTuple):
    """What to tune in one policy."""

    attribute: str  # of the policy's class: a dict from each task to a NamedTuple of settings
    ranges: dict[str, tuple[float, float]]  # by field, with dots for nested ones; two ints mean whole numbers


SPACES = {
    "reactive": SearchSpace(
        "planner_settings",
        {
            "costs.intrusion": (0.0, 20.0),
            "costs.near_miss": (0.0, 15.0),
            "costs.margin": (0.0, 0.3),
            "costs.blur": (0.05, 0.5),
            "costs.discount": (0.0, 0.3),
            "costs.lane": (-0.6, 0.6),
            "costs.change": (0.0, 0.3),
            "horizon": (3.0, 9.0),
            "track_timeout": (1.0, 6.0),
            "inertia": (0.05, 0.5),
            "fan": (0.05, 0.5),
            "halting": (0.0, 0.95),
            "halts_within": (1.0, 8.0),
            "blur": (0.02, 0.3),
        },
    ),
    "learned": SearchSpace(
        "forecast_settings",
        {
            "destinations": (3, 20),
            "inertia": (0.2, 1.5),
            "blur": (0.02, 0.3),
            "prior_power": (0.1, 1.5),
            "prior_floor": (0.005, 0.2),
            "heading_concentration": (0.0, 6.0),
            "evidence_decay": (0.0, 0.9),
            "straight": (0.0, 0.8),
            "risk_scale": (0.3, 4.0),
            "traffic_cost": (0.0, 3.0),
        },
    ),
}


def episode_cost(task, row):
    """The objective, in seconds. In `approach` the robot must come near, so only failures and collisions count."""
    harm = FAILURE * (1 - row["success"] + row["collisions"])
    return harm if task == "approach" else harm + row["time"] + INTRUSION * row["intrusions"]


def replaced(settings, path, value):
    """The NamedTuple with a new value at this dotted path."""
    name, _, rest = path.partition(".")
    return settings._replace(**{name: replaced(getattr(settings, name), rest, value) if rest else value})


def values_at(space, point):
    """The settings at a point of the unit cube."""
    values = {}
    for (path, (low, high)), share in zip(space.ranges.items(), point, strict=True):
        value = float(low + share * (high - low))
        values[path] = round(value) if isinstance(low, int) else round(value, 4)
    return values


def with_values(policy, space, task, values):
    """A subclass of the policy that has these settings in this task."""
    settings = getattr(policy, space.attribute)[task]
    for path, value in values.items():
        settings = replaced(settings, path, value)
    return type(policy.__name__, (policy,), {space.attribute: {task: settings}})


def search(name, task, out, *, generations, population, episodes, seed, days):
    """Run the generations that the file `out` does not have yet, and return its contents."""
    policy, space = POLICIES[name], SPACES[name]
    current = getattr(policy, space.attribute)[task]
    low, high = np.array(list(space.ranges.values())).T
    start = (np.array([reduce(getattr, path.split("."), current) for path in space.ranges]) - low) / (high - low)
    setup = {"policy": name, "task": task, "population": population, "episodes": episodes, "seed": seed, "days": days}
    setup["ranges"] = {path: list(ends) for path, ends in space.ranges.items()}
    state = {"setup": setup, "mean": start.tolist(), "spread": [FIRST_SPREAD] * len(start), "generations": []}
    if out.exists():
        state = json.loads(out.read_text("utf-8"))
        if state.get("setup") != setup:
            raise SystemExit(f"{out} holds a search with other options; give those, or another file")

    scenarios = scenarios_for(task, None, None, episodes, seed)
    setups = [TrialSetup(task, place, one.model_dump_json(), seed, days, PERIOD) for place, one in scenarios.items()]
    places = [(Trials(place), seeds) for place, seeds in share_out(setups, episodes, seed)]
    for generation in range(len(state["generations"]), generations):
        mean, spread = np.array(state["mean"]), np.array(state["spread"])
        drawn = np.random.default_rng([seed, generation]).normal(mean, spread, (population - 1, len(mean)))
        points = np.vstack([mean, drawn]).clip(0, 1)  # so the first candidate of all has the present settings
        values = [values_at(space, point) for point in points]
        candidates, costs = [with_values(policy, space, task, own) for own in values], np.zeros(population)
        for trials, seeds in places:
            costs += [sum(episode_cost(task, trials.run(name, one, n)) for n in seeds) / episodes for one in candidates]
        elite = points[np.argsort(costs, kind="stable")[: max(round(ELITE * population), 2)]]
        state["mean"] = (mean + LEARNING_RATE * (elite.mean(axis=0) - mean)).tolist()
        state["spread"] = np.maximum(spread + LEARNING_RATE * (elite.std(axis=0) - spread), LEAST_SPREAD).tolist()
        state["generations"].append([{"cost": cost, "values": own} for cost, own in zip(costs, values, strict=True)])
        (partial := out.with_name(f"{out.name}.partial")).write_text(json.dumps(state, indent=1), "utf-8")
        partial.replace(out)
        print(f"generation {generation}: {costs[0]:.2f} s at the mean, {costs.min():.2f} s at best", flush=True)
    return state


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=SPACES)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--out", type=Path, required=True)
    budget = {"generations": 15, "population": 24, "episodes": 200, "seed": TRAINING_SEED, "days": 5}
    for option, default in budget.items():
        parser.add_argument(f"--{option}", type=int, default=default, help=f"default {default}")
    options = parser.parse_args()
    if options.generations < 1 or options.population < 3:
        parser.error("a search needs at least 1 generation of 3 candidates")
    tried = [one for generation in search(**vars(options))["generations"] for one in generation]
    print(json.dumps(min(tried, key=lambda one: one["cost"]), indent=1))


if __name__ == "__main__":
    main()
