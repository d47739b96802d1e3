description: "CrowdNav's benchmark (Chen et al. 2019): five people cross a circle, and do not see the robot."

navigate: {start: [0, -4], goal: [0, 4], goal_radius: 0.3, time_limit: 24, contact_fails: true}
run: {seconds: 60}
clock: {step: 0.25}

people:
  crosser: {count: 5, route: [circle], antipodal: true, stay: 30, speed: 1, speed_spread: 0, sway: 0, robot_reaction: ignore}
walking: {model: orca, radius: 0.3, margin: 0.02, horizon: 5, keep: neither}

# The robot can change its velocity at once, and sees everyone exactly.
robot: {kinematics: holonomic, radius: 0.3, max_speed: 1, max_acceleration: 1000}
sensor: {field_of_view: 6.2832, range: 20, people_occlude: false}
tracker: {noise: 0, drift: 0, heading_drift: 0, misses: 0, confirmation: 0, breaks: 0, switches: 0}

world:
  walls: [[[-8, -8], [8, -8], [8, 8], [-8, 8], [-8, -8]]]
  landmarks:
    circle: {at: [0, 0], radius: 4}
