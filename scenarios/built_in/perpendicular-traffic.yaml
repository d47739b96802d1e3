description: The robot must cross a stream of people.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  northwards: {count: 6, route: [south, north], stay: [0, 3], robot_reaction: calibrated}
  southwards: {count: 6, route: [north, south], stay: [0, 3], robot_reaction: calibrated}

world:
  walls:
    - [[-7, -11], [7, -11], [7, 11], [-7, 11], [-7, -11]]
  landmarks:
    south: {at: [0, -8.5], radius: 2}
    north: {at: [0, 8.5], radius: 2}
