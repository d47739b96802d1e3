description: Three people who walk side by side come towards the robot.

navigate: {start: [-5, 0], goal: [5, 0]}
run: {seconds: 120}
robot: {max_speed: 0.8, max_acceleration: 1}

people:
  group: {count: 3, route: [east, west], stay: 30, speed: 1.1, together: true, meet: [0, 0], robot_reaction: calibrated}

world:
  walls:
    - [[-13, -2.5], [13, -2.5], [13, 2.5], [-13, 2.5], [-13, -2.5]]
  landmarks:
    west: {at: [-11.5, 0], radius: 1.2}
    east: {at: [11.5, 0], radius: 1.2}
