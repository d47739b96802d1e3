description: The robot and a person meet at a corner, where neither can see the other coming.

navigate: {start: [-5, 0], goal: [0, 5]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  hidden: {route: [north, west], stay: 30, meet: [-0.4, 0.4], robot_reaction: calibrated}

world:
  walls:
    - [[-10, -1.1], [1.1, -1.1], [1.1, 13], [-1.1, 13], [-1.1, 1.1], [-10, 1.1], [-10, -1.1]]
  landmarks:
    north: {at: [0, 12], radius: 0.5}
    west: {at: [-9, 0], radius: 0.5}
