description: A person comes at the robot in a hallway that is only just wide enough for both.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  oncoming: {route: [east, west], stay: 30, meet: [0, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-10, -0.8], [13, -0.8], [13, 0.8], [-10, 0.8], [-10, -0.8]]
  landmarks:
    west: {at: [-9, 0], radius: 0.3}
    east: {at: [12, 0], radius: 0.3}
