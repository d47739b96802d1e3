description: People walk up and down a wide corridor, along the robot's way.

navigate: {start: [-6, 0], goal: [6, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  eastwards: {count: 6, route: [west, east], stay: [0, 3], robot_reaction: calibrated}
  westwards: {count: 6, route: [east, west], stay: [0, 3], robot_reaction: calibrated}

world:
  walls:
    - [[-14, -2.5], [14, -2.5], [14, 2.5], [-14, 2.5], [-14, -2.5]]
  landmarks:
    west: {at: [-12, 0], radius: 2}
    east: {at: [12, 0], radius: 2}
