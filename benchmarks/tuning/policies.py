"""Tune a built-in policy with the cross-entropy method. Every policy gets the same episodes and the same budget.

    python benchmarks/tuning/policies.py dwa place --out dwa-place.json --recording A.csv --recording B.csv

Each generation draws candidates from a normal distribution, and moves the distribution towards the best of them.
Each generation has new episodes, so the result is the last mean, and not the candidate that was luckiest.
The file is written after each generation. Run the same command again to go on, or raise `--generations`.
"""

import argparse
import json
from functools import reduce
from pathlib import Path

import numpy as np

from passerby.experiments.policies import POLICIES
from passerby.experiments.policies.floor_plans import floor_plan
from passerby.experiments.policies.trials import Trials, TrialSetup
from passerby.scenarios import load_scenario

TRAINING_SEED = 1000  # of floor plans and episodes; no result is reported on this seed or a later one
PERIOD = 0.2  # s between actions, unless the scenario's own step is longer
FIRST_SPREAD, LEAST_SPREAD = 0.2, 0.02  # standard deviations, as shares of a setting's range
ELITE = 0.25  # the share of a generation that the next is fitted to
LEARNING_RATE = 0.7  # below 1, so that one lucky generation does not collapse the search
INTRUSION, CONTACT, FAILURE = 2.0, 5.0, 100.0  # s that a person-second of intrusion costs, a contact, and a failure

# With a laxer safety stop than these ranges allow, robots drive into people who come round corners in real buildings.
SHARED = {"stop.gap": (0.08, 0.3), "stop.swerve": (0.5, 1.0), "track_timeout": (0.5, 5.0), "inertia": (0.0, 0.4)}
STRAIGHT_ON = {"fan": (0.02, 0.5), "blur": (0.0, 0.3)}
MEETING = {
    "halting": (0.05, 0.95),
    "halts_within": (1.0, 10.0),
    "interception.blur": (0.15, 0.7),
    "interception.lateness": (0.1, 3.0),
    "interception.lateness_per_error": (0.0, 30.0),
    "interception.stopping": (0.1, 1.0),
    "interception.driving_penalty": (0.0, 0.06),
    "interception.hysteresis": (0.0, 1.0),
}
LOCAL = {
    "reactive": {
        "intrusion": (0.0, 10.0),
        "standing": (0.0, 6.0),
        "blur": (0.05, 0.5),
        "near_miss": (0.0, 40.0),
        "collision": (0.0, 120.0),
        "near": (0.05, 0.6),
        "urgency": (0.0, 2.0),
        "discount": (0.0, 0.5),
        "change": (0.0, 0.3),
        "horizon": (2.0, 7.0),
    },
    "orca": {
        "margin": (0.0, 0.8),
        "horizon": (0.5, 6.0),
        "share": (0.3, 1.0),
        "standing_margin": (0.08, 0.3),
        "standing_horizon": (0.5, 4.0),
        "wall_horizon": (0.3, 2.0),
    },
    "social-force": {
        "strength": (0.2, 6.0),
        "decay": (0.1, 1.2),
        "lookahead": (0.0, 4.0),
        "behind": (0.0, 1.0),
        "standing_strength": (0.2, 3.0),
        "standing_decay": (0.05, 0.4),
        "wall_strength": (0.1, 1.5),
    },
    "dwa": {
        "horizon": (1.0, 4.0),
        "window": (0.2, 1.0),
        "heading": (0.05, 1.0),
        "clearance": (0.0, 5.0),
        "room": (0.2, 1.5),
        "margin": (0.0, 0.5),
        "speed": (0.0, 0.6),
    },
}
COURTESY = (
    "intrusion",
    "standing",
    "blur",
    "collision",
    "urgency",
)  # the benchmark for an ideal robot scores none of it


def search_space(name, situation):
    """The range of each setting, by its dotted path."""
    if situation == "person":  # all policies meet a person in the same way
        return STRAIGHT_ON | MEETING
    unused = COURTESY if situation == "ideal" else ()
    local = {f"local.{field}": ends for field, ends in LOCAL[name].items() if field not in unused}
    return local | (SHARED if situation == "place" else {}) | (STRAIGHT_ON if name == "reactive" else {})


def training_set(situation, recordings):
    """Pairs of a task and a scenario."""
    if situation == "ideal":
        return [("navigate", load_scenario("circle-crossing"))]
    if situation == "person":
        return [("approach", floor_plan("approach", TRAINING_SEED + n)) for n in range(3)]
    simulated = [(task, floor_plan(task, TRAINING_SEED)) for task in ("avoid", "corridor")]
    return simulated + [("navigate", load_scenario(source)) for source in ("crowd", *recordings)]


def episode_cost(situation, row):
    """The objective, in seconds. It is the same for every policy."""
    harm = FAILURE * (1 - row["success"] + row["collisions"])
    if situation == "place":
        return harm + row["time"] + CONTACT * row["contacts"] + INTRUSION * row["intrusions"]
    return harm + row["time"]


def replaced(settings, path, value):
    """The NamedTuple with a new value at this dotted path."""
    name, _, rest = path.partition(".")
    return settings._replace(**{name: replaced(getattr(settings, name), rest, value) if rest else value})


def values_at(ranges, point):
    """The settings at a point of the unit cube."""
    values = {}
    for (path, (low, high)), share in zip(ranges.items(), point, strict=True):
        value = float(low + share * (high - low))
        values[path] = round(value, 2)
    return values


def with_values(policy, situation, values):
    """A subclass of the policy that has these settings in this situation."""
    settings = policy.tuned[situation]
    for path, value in values.items():
        settings = replaced(settings, path, value)
    return type(policy.__name__, (policy,), {"tuned": {situation: settings}})


def places_for(situation, recordings):
    """The environments to tune in."""
    return [
        Trials(TrialSetup(task, task, one.model_dump_json(), TRAINING_SEED, 0, max(PERIOD, one.clock.step)))
        for task, one in training_set(situation, recordings)
    ]


def search(name, situation, out, *, generations, population, episodes, recordings=()):
    """Run the generations that the file `out` does not have yet, and return its contents."""
    policy, ranges = POLICIES[name], search_space(name, situation)
    current = policy.tuned[situation]
    low, high = np.array(list(ranges.values())).T
    start = (np.array([reduce(getattr, path.split("."), current) for path in ranges]) - low) / (high - low)
    setup = {"policy": name, "situation": situation, "population": population, "episodes": episodes}
    setup |= {"recordings": list(recordings), "ranges": {path: list(ends) for path, ends in ranges.items()}}
    state = {"setup": setup, "mean": start.tolist(), "spread": [FIRST_SPREAD] * len(start), "generations": []}
    if out.exists():
        state = json.loads(out.read_text("utf-8"))
        if state.get("setup") != setup:
            raise SystemExit(f"{out} holds a search with other options; give those, or another file")

    places = places_for(situation, recordings)
    for generation in range(len(state["generations"]), generations):
        mean, spread = np.array(state["mean"]), np.array(state["spread"])
        drawn = np.random.default_rng([TRAINING_SEED, generation]).normal(mean, spread, (population - 1, len(mean)))
        points = np.vstack([mean, drawn]).clip(0, 1)  # so the first candidate of all has the present settings
        values = [values_at(ranges, point) for point in points]
        candidates, costs = [with_values(policy, situation, own) for own in values], np.zeros(population)
        for n, seed in enumerate(TRAINING_SEED + generation * episodes + np.arange(episodes)):
            trials = places[n * len(places) // episodes]
            costs += [episode_cost(situation, trials.run(name, one, int(seed))) / episodes for one in candidates]
        elite = points[np.argsort(costs, kind="stable")[: max(round(ELITE * population), 2)]]
        state["mean"] = (mean + LEARNING_RATE * (elite.mean(axis=0) - mean)).tolist()
        state["spread"] = np.maximum(spread + LEARNING_RATE * (elite.std(axis=0) - spread), LEAST_SPREAD).tolist()
        state["generations"].append([{"cost": cost, "values": own} for cost, own in zip(costs, values, strict=True)])
        state["result"] = values_at(ranges, state["mean"])
        (partial := out.with_name(f"{out.name}.partial")).write_text(json.dumps(state, indent=1), "utf-8")
        partial.replace(out)
        print(f"generation {generation}: {costs[0]:.2f} s at the mean, {costs.min():.2f} s at best", flush=True)
    return state


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=LOCAL)
    parser.add_argument("situation", choices=["place", "person", "ideal"])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--recording", dest="recordings", action="append", default=[], help="real people, for `place`")
    for option, default in {"generations": 5, "population": 12, "episodes": 112}.items():
        parser.add_argument(f"--{option}", type=int, default=default, help=f"default {default}")
    options = parser.parse_args()
    if options.generations < 1 or options.population < 3:
        parser.error("a search needs at least 1 generation of 3 candidates")
    print(json.dumps(search(**vars(options))["result"]))


if __name__ == "__main__":
    main()
