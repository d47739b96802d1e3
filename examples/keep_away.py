"""A policy in 20 lines: follow the way, and steer away from where tracked people will be in a second.

passerby policies evaluate avoid --policy examples/keep_away.py:keep_away --policy reactive --out mine
"""

import cmath
import math


def keep_away(observation):
    way, speed = complex(*observation["goal"][2:]), 1.0  # the robot's frame: x ahead, y to the left
    for x, y, vx, vy, present, _ in observation["people"]:
        soon = complex(x + vx, y + vy)
        if present and 0 < abs(soon) < 2.0:
            way -= 0.3 * soon / abs(soon) * (2.0 - abs(soon))
        if present and 0 < x < 1.1 and abs(y) < 0.6:
            speed = 0.0
    error = cmath.phase(way)
    return speed * max(math.cos(error), 0.0) ** 3, 2.0 * error
