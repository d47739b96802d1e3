description: The robot and a person reach a door from opposite sides. Only one fits through.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  oncoming: {route: [east, west], stay: 30, meet: [0, 0], meet_within: 1.5, robot_reaction: calibrated}

world:
  walls:
    - [[-9, -3], [13, -3], [13, 3], [-9, 3], [-9, -3]]
    - [[0, -3], [0, -0.5]]
    - [[0, 0.5], [0, 3]]
  landmarks:
    west: {at: [-8, 0], radius: 0.5}
    east: {at: [12, 0], radius: 0.5}
