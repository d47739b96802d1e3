description: A person comes straight at the robot in a wide corridor.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  oncoming: {route: [east, west], stay: 30, meet: [0, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-13, -2], [13, -2], [13, 2], [-13, 2], [-13, -2]]
  landmarks:
    west: {at: [-12, 0], radius: 0.5}
    east: {at: [12, 0], radius: 0.5}
