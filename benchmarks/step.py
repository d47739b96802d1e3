"""Steps per CPU second on the reference workload, beside navground in the same run.

    pip install navground==0.7.0
    python benchmarks/step.py [PEOPLE ...]

Ours runs `simulate` whole: the site is built, the lidar scans at every step, and the dataset is written.
navground gets the same walls, number of people, speed, step and lidar, and records nothing. The two take
turns, because machines drift.
"""

import json
import math
import random
import sys
import tempfile
import time
from itertools import pairwise

from comparing import ROUNDS, compare
from navground import sim as navground

from passerby.scenarios import load_scenario
from passerby.sim import simulate


def ours(scenario, steps, seed):
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        simulate(scenario, seconds=steps * scenario.clock.step, seed=seed, out=f"{folder}/data")
        return steps / (time.process_time() - start)


def peer_routes(scenario, rng):
    """navground has no planner, so each person loops over waypoints: a room, its door, the corridor."""
    routes = [[list(stop.at) for stop in reversed(scenario.robot.patrol)]]
    rooms = [landmark.at for landmark in scenario.world.landmarks.values()]

    def way_out(x, y):
        side = math.copysign(1, y - 6)
        inside = [x + rng.uniform(-1.9, 1.9), 6 + side * rng.uniform(1.8, 4.7)]
        return [inside, [x, 6 + side * 1.9], [x, 6 + side * 0.4]]

    while len(routes) <= scenario.people["walker"].count:
        here, there = (way_out(*room) for room in rng.sample(rooms, 2))
        if all(math.dist(here[0], route[-1]) > 0.6 for route in routes):
            routes.append([*here[1:], *reversed(there), *there[1:], *reversed(here)])
    return routes


def peer_scenario(scenario, seed):
    """The same workload as navground takes it, and its lidar."""
    dt, speed, lidar = scenario.clock.step, scenario.people["walker"].speed, scenario.sensor.lidar
    person = {
        "number": 1,
        "radius": scenario.walking.radius,
        "control_period": dt,
        "kinematics": {"type": "Omni", "max_speed": speed, "max_angular_speed": 3.0},
        "behavior": {
            "type": "ORCA",
            "optimal_speed": speed,
            "horizon": 3.0,
            "safety_margin": 0.02,
            "time_horizon": 2.0,
            "static_time_horizon": 1.0,
            "max_neighbors": 10,
        },
        "state_estimations": [{"type": "Bounded", "range": 3.0}],
    }
    agents = [
        person
        | {"position": route[-1], "task": {"type": "Waypoints", "waypoints": route, "loop": True, "tolerance": 0.5}}
        for route in peer_routes(scenario, random.Random(seed))
    ]
    scan = {"resolution": lidar.beams, "field_of_view": lidar.field_of_view, "start_angle": -lidar.field_of_view / 2}
    agents[0]["behavior"] = {"type": "Dummy", "environment": "Sensing", "optimal_speed": speed}
    agents[0]["state_estimations"] = [{"type": "Lidar", "range": lidar.range, **scan}]
    walls = [{"line": piece} for wall in scenario.world.walls for piece in pairwise(wall)]
    return navground.load_scenario(json.dumps({"groups": agents, "walls": walls})), agents[0]["state_estimations"][0]


def peer(scenario, steps, seed):
    world = navground.World()
    peer_scenario(scenario, seed)[0].init_world(world, seed=seed)
    start = time.process_time()
    world.run(steps, scenario.clock.step)
    return steps / (time.process_time() - start)


if __name__ == "__main__":
    for people in map(int, sys.argv[1:] or (10, 100)):
        scenario = load_scenario(f"benchmark-{people}")
        ours(scenario, 100, 0)
        pairs = [(ours(scenario, 5_000_000 // people, seed), peer(scenario, 1500, seed)) for seed in range(ROUNDS)]
        compare(f"benchmark-{people}", "steps per CPU second", "navground", pairs)
