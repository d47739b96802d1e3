description: A person crosses the robot's way where two corridors meet.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  crossing: {route: [south, north], stay: 30, meet: [0, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-7, -1.5], [-1.5, -1.5], [-1.5, -12], [1.5, -12], [1.5, -1.5], [7, -1.5], [7, 0]]
    - [[-7, -1.5], [-7, 1.5], [-1.5, 1.5], [-1.5, 8], [1.5, 8], [1.5, 1.5], [7, 1.5], [7, 0]]
  landmarks:
    south: {at: [0, -11], radius: 0.5}
    north: {at: [0, 7], radius: 0.5}
