"""The local planner that the built-in policies share. It knows the map, and of people only a forecast."""
