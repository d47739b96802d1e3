"""The tasks, by name."""

from passerby.core.jit import switch
from passerby.sim.envs.tasks.approach import APPROACH
from passerby.sim.envs.tasks.avoid import AVOID
from passerby.sim.envs.tasks.corridor import CORRIDOR
from passerby.sim.envs.tasks.navigate import NAVIGATE

TASKS = {
    "approach": APPROACH,
    "avoid": AVOID,
    "corridor": CORRIDOR,
    "navigate": NAVIGATE,
}

start_task = switch([task.start for task in TASKS.values()])
follow_task = switch([task.follow for task in TASKS.values()])
