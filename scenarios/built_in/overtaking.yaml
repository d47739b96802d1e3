description: The robot catches up with a slow person.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  slow: {route: [west, east], stay: 30, speed: 0.35, meet: [-1, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-9, -2], [9, -2], [9, 2], [-9, 2], [-9, -2]]
  landmarks:
    west: {at: [-8, 0], radius: 0.5}
    east: {at: [8, 0], radius: 0.5}
