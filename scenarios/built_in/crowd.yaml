description: Twenty people cross a square in all directions.

navigate: {start: [-6, -2], goal: [6, 2]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  walker: {count: 20, route: [side], stay: [0, 4], robot_reaction: calibrated}

world:
  walls:
    - [[-10, -10], [10, -10], [10, 10], [-10, 10], [-10, -10]]
  landmarks:
    east: {type: side, at: [8.5, -1], radius: 1.5}
    north_east: {type: side, at: [7, 7], radius: 1.5}
    north: {type: side, at: [0, 8.5], radius: 1.5}
    north_west: {type: side, at: [-7, 7], radius: 1.5}
    west: {type: side, at: [-8.5, 1], radius: 1.5}
    south_west: {type: side, at: [-7, -7], radius: 1.5}
    south: {type: side, at: [0, -8.5], radius: 1.5}
    south_east: {type: side, at: [7, -7], radius: 1.5}
