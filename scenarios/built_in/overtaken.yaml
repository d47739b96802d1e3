description: A quick person overtakes the robot from behind.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  quick: {route: [west, east], stay: 30, speed: 1.5, meet: [-1, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-17, -2], [13, -2], [13, 2], [-17, 2], [-17, -2]]
  landmarks:
    west: {at: [-16, 0], radius: 0.5}
    east: {at: [12, 0], radius: 0.5}
