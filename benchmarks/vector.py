"""Steps per second of 1,024 vector environments of `circle-crossing`, beside a peer in the same run.

    python benchmarks/vector.py PEER.py

PEER.py runs CrowdNav's circle crossing on the RVO2 library, and prints JSON with `steps_per_second`. Ours is timed by
the wall clock, on every core. Its robots drive at the goal, so episodes are about as short as the peer's. The step that
begins an episode takes time, but is not counted as a step. The two take turns.
"""

import json
import subprocess
import sys
import time

import gymnasium
import numpy as np
from comparing import ROUNDS, compare

WORLDS, STEPS = 1024, 500


def ours(envs, seed):
    actions = np.random.default_rng(seed).uniform([0.8, 0, -0.1], [1, 0, 0.1], (100, WORLDS, 3)).astype(np.float32)
    envs.reset(seed=seed)
    start, resets = time.perf_counter(), 0
    for step in range(STEPS):
        _, _, terminated, truncated, _ = envs.step(actions[step % 100])
        resets += np.count_nonzero(terminated | truncated)
    return (STEPS * WORLDS - resets) / (time.perf_counter() - start)


def peer(script):
    return json.loads(subprocess.check_output([sys.executable, script]))["steps_per_second"]


if __name__ == "__main__":
    (script,) = sys.argv[1:] or sys.exit(__doc__)
    envs = gymnasium.make_vec("passerby.sim:Navigate-v0", WORLDS, scenario="circle-crossing")
    pairs = [(ours(envs, seed), peer(script)) for seed in range(ROUNDS)]
    compare(f"{WORLDS} x Navigate-v0 on circle-crossing", "steps a second", "the peer", pairs)
