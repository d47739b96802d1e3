"""How the robot moves, by its script or by a policy's action."""
