checks:
  papers:
    about: The worked examples and counts of Duckworth et al. 2016 and Dondrup et al. 2014. The filter of short episodes is
      that of the first paper's software.
    study: papers
    expect:
      working example: {published: 'touch +, near +, near 0'}
      its graphlets: {published: 6}
      episodes around a halt of 3 frames: {value: 1, within: 0}
      episodes around a halt of 4 frames: {value: 3, within: 0}
      bands at 1, 2, 4 and 8 m, and just beyond: {published: touch near near medium medium far far ignore}
      McNemar's Z: {published: 6.7, within: 0.005}
      Figure 1: {published: -+-0}
      Figure 1, with k and l swapped: {value: +-0-}
      Equation 1: {published: --00 -000 -0+0}
      QTC_B transitions: {value: 32, within: 0}
      QTC_C transitions: {published: 1088}
      HMM states: {published: 83}
      HMM transitions: {published: 1250}
      correct emission: {published: 0.95}
  sight:
    about: The share of time that a standing person is seen, which follows from geometry. Furniture is seen over.
    study: sight
    expect:
      in the open: {value: 1, within: 0.01}
      behind that person: {value: 0, within: 0}
      just past that person: {value: 1, within: 0.01}
      behind a wall: {value: 0, within: 0}
      in front of that wall: {value: 1, within: 0.01}
      behind furniture: {value: 1, within: 0.01}
      behind the robot: {value: 0, within: 0}
      out of range: {value: 0, within: 0}
  office physics:
    about: Nobody touches a wall, overlaps anybody, stays stuck or is seen through a wall.
    study: physics
    settings: {scenario: office, run.days: 2}
    seeds: [1]
    expect:
      wall contacts: {value: 0, within: 0}
      seen through walls: {value: 0, within: 0}
      least gap: {value: 0.02013, within: 0.02}
      longest stuck: {value: 16, within: 10}
  office tracks:
    about: The tracker was calibrated to the first paper's figures, on another seed. Its 42,000 tracks took 30 days. Here
      and below, a simulated result's tolerance is about three of its deviations over seeds.
    study: tracks
    settings: {scenario: office, run.days: 2}
    seeds: [1]
    expect:
      tracks: {published: 2800, within: 450}
      mean displacement: {published: 2.2, within: 0.2}
      median displacement: {published: 1.8, within: 0.15}
      moving tracks: {value: 790, within: 150}
  office behaviours:
    study: behaviours
    settings: {scenario: office, run.days: 2}
    seeds: [1]
    expect:
      F1 at 20% seen: {value: 0.7753, within: 0.17}
      occupancy F1: {value: 0.8805, within: 0.18}
      destination accuracy: {value: 0.2722, within: 0.17}
  behaviours are routes:
    about: The gain over k-means on coordinates that have a direction, on the same tracks and at the same k.
    study: behaviours
    settings: {scenario: office, run.days: 10, model.n_behaviours: 19, baseline: k-means on midpoint and direction}
    seeds: [1, 2]
    expect:
      agreement with true routes minus k-means on midpoint and direction's: {value: 0.04601, within: 0.02}
  learned destinations:
    about: The gain from learning, on the same tracks. It is 0 if the model falls back on its prior.
    study: behaviours
    settings: {scenario: office, run.days: 6, model.n_behaviours: 12, baseline: landmarks ahead}
    seeds: [1, 2]
    expect:
      destination accuracy minus landmarks ahead's: {value: 0.08668, within: 0.05}
  office behaviours, paper's method:
    about: The published figures are from six weeks of other data, and are only shown.
    study: behaviours
    settings: {scenario: office, run.days: 2, method: paper}
    seeds: [1]
    expect:
      F1 at 20% seen: {value: 0.7354, published: 0.7, within: 0.18}
      occupancy F1: {value: 0.293, published: 0.55, within: 0.12}
      occupancy F1, best two: {value: 0.5761, published: 0.72, within: 0.2}
  office forecasts:
    about: The shares and gains are on the same windows. A share is 1 if the forecaster falls back on constant velocity.
    study: forecasts
    settings: {scenario: office, run.days: 6, observed: 1, seconds: 2}
    seeds: [1]
    expect:
      ADE, share of constant velocity's: {value: 0.6014, within: 0.15}
      ADE (m) minus nearest-windows's: {value: -0.2792, within: 0.17}
      outcomes in the 90% region: {value: 0.9175, within: 0.08}
      paths through a wall: {value: 0, within: 0}
  corridor, paper's protocol:
    about: The second paper's study, simulated, at 0.1 s and 1 cm.
    study: paper_protocol
    settings: {scenario: corridor}
    expect:
      recall of head_on: {published: 0.98, within: 0.025}
      recall of overtaking: {value: 1, published: 0.953, within: 0.02}
      illegal transitions: {value: 429, published: 521, within: 270}
  edinburgh:
    study: behaviours
    settings: {data: $PASSERBY_DATA/edinburgh, cut: fragments}
    seeds: [0, 1, 2, 3, 4]
    expect:
      destination accuracy: {value: 0.8708, within: 0.01}
      agreement with true routes: {value: 0.6138, within: 0.03}
      occupancy F1: {value: 0.7792, within: 0.04}
  atc forecasts:
    study: forecasts
    settings: {data: $PASSERBY_DATA/atc}
    expect:
      ADE, share of constant velocity's: {value: 0.5381, within: 0.015}
      minADE, share of constant velocity's ADE: {value: 0.2758, within: 0.01}
      ADE (m) minus nearest-windows's: {value: -0.1807, within: 0.06}
      outcomes in the 90% region: {value: 0.903, within: 0.03}
  edinburgh forecasts from fragments:
    study: forecasts
    settings: {data: $PASSERBY_DATA/edinburgh-days, fragments: true}
    expect:
      ADE, share of constant velocity's: {value: 0.7053, within: 0.015}
      ADE (m) minus nearest-windows's: {value: -0.3632, within: 0.04}
      outcomes in the 90% region: {value: 0.8766, within: 0.025}
  eth:
    study: behaviours
    settings: {data: $PASSERBY_DATA/eth, cut: sensor}
    seeds: [0, 1, 2, 3, 4]
    expect:
      destination accuracy: {value: 0.9244, within: 0.03}
      agreement with true routes: {value: 0.5206, within: 0.08}
  thor:
    study: behaviours
    settings: {data: $PASSERBY_DATA/thor/exp-1-run-2.csv, cut: sensor}
    seeds: [0, 1]
    expect:
      destination accuracy: {value: 0.6696, within: 0.1}
      occupancy F1: {value: 0.6577, within: 0.15}
  lcas:
    about: Partial tracks from a real robot, without a truth.
    study: behaviours
    settings: {data: $PASSERBY_DATA/lcas}
    expect:
      F1 at 20% seen: {value: 0.3724, within: 0.1}
      occupancy F1: {value: 0.4123, within: 0.1}
  juelich:
    study: tracks
    settings: {data: $PASSERBY_DATA/juelich/bo-360-050-050.txt}
    expect:
      tracks: {value: 118, within: 0}
      poses: {value: 18261, within: 0}
      median speed: {value: 1.46, within: 0.01}
      mean displacement: {value: 13.55, within: 0.01}
  lincoln:
    study: encounters
    settings: {data: $PASSERBY_DATA/lincoln}
    expect:
      balanced accuracy: {value: 0.9899, within: 0.01}
  lincoln, paper's protocol:
    study: paper_protocol
    settings: {data: $PASSERBY_DATA/lincoln}
    expect:
      recall of head_on: {value: 0.9824, published: 0.98, within: 0.01}
      recall of overtaking: {value: 1, published: 0.953, within: 0.01}
      illegal transitions: {value: 594, published: 521, within: 2}
  lincoln relations:
    study: relations
    settings: {data: $PASSERBY_DATA/lincoln, calculus: qtc_c, tolerance: 0.005}
    expect:
      rows: {value: 83146, within: 0}
      share of --00: {value: 0.003801, within: 0.0005}
      share of 00--: {value: 0.004017, within: 0.0001}
      share of -0+0: {value: 0.03719, within: 0.0005}
  navwareset:
    study: encounters
    settings:
      data: $PASSERBY_DATA/navwareset
      classes: [head_on, robot_overtakes, crossing, blind_corner]
    expect:
      balanced accuracy: {value: 0.9962, within: 0.01}
  simulation to lincoln:
    about: Trained only in simulation, and tested on real encounters.
    study: encounters
    settings: {scenario: encounters, test: $PASSERBY_DATA/lincoln}
    expect:
      balanced accuracy: {value: 0.9859, within: 0.015}
  simulation to navwareset:
    study: encounters
    settings: {scenario: encounters, test: $PASSERBY_DATA/navwareset}
    expect:
      balanced accuracy: {value: 0.961, within: 0.025}
  gaps from simulation to navwareset:
    study: compare
    settings: {scenario: encounters, test: $PASSERBY_DATA/navwareset, label: head_on}
    expect:
      walking speed (m/s): {value: 0.1612, within: 0.04}
      passing distance (m): {value: 0.3442, within: 0.07}
      QTC states (bits): {value: 0.4116, within: 0.05}
  re-enactment of lincoln:
    about: The walking models, calibrated on NavWareSet, against other real people. A difference below 0 favours ours.
    study: reenact
    settings: {data: $PASSERBY_DATA/lincoln}
    expect:
      passing_distance_error: {value: 0.1123, within: 0.005}
      passing_distance_error minus orca's: {value: -0.0029, within: 0.002}
      passing_distance_error minus social_force's: {value: -0.0128, within: 0.005}
      passing_distance_error minus straight's: {value: -0.0707, within: 0.01}
      path_error minus orca's: {value: -0.0603, within: 0.015}
  orca in circle crossing:
    about: CrowdNav's benchmark and its ORCA robot (Chen et al. 2019).
    study: policies
    settings: {task: navigate, policy: orca, episodes: 3000, scenario: circle-crossing, days: 0}
    expect:
      success: {published: 0.43, within: 0.04}
      time_to_goal: {published: 10.86, within: 0.2}
  reactive in circle crossing:
    about: It must succeed at least 0.99 of the time, in at most 10 s. The published SARL takes 10.55 s.
    study: policies
    settings: {task: navigate, policy: reactive, episodes: 1000, scenario: circle-crossing, days: 0}
    expect:
      success: {value: 1, within: 0.01}
      time_to_goal: {value: 9.74, within: 0.25}
  reactive among real people:
    about: Recorded people, seen through the sensor and the tracker. The policies were also tuned on them.
    study: policies
    settings: {task: navigate, policy: reactive, baseline: orca, episodes: 150, scenario: $PASSERBY_DATA/eth, days: 0}
    expect:
      success: {value: 1, within: 0.02}
      contacts minus orca's: {value: -0.36, within: 0.3}
      intrusions minus orca's: {value: -1.97, within: 0.8}
  learned approach:
    about: The closed loop, from the environment through the behaviour model to the planner.
    study: policies
    settings: {task: approach, policy: learned, baseline: reactive, episodes: 200, scenario: office, days: 2}
    expect:
      success: {value: 0.65, within: 0.08}
      seen_collisions: {value: 0, within: 0}
      time: {value: 9.564, within: 0.8}
      min_distance minus reactive's: {value: 0.05993, within: 0.04}
  learned corridor:
    study: policies
    settings: {task: corridor, policy: learned, episodes: 100}
    expect:
      success: {value: 1, within: 0.02}
      seen_collisions: {value: 0, within: 0}
      time: {value: 17.99, within: 0.8}
      intrusions: {value: 1.923, within: 0.5}
  traffic in the department:
    about: The traffic model against its baselines, on the same later days.
    study: traffic
    settings: {scenario: department, run.days: 4}
    expect:
      log-likelihood minus no time's: {value: 17.67, within: 10}
      log-likelihood minus shuffled's: {value: 103.5, within: 40}
      quietest quarter, traffic model: {value: 0.5552, within: 0.2}
  traffic in birmingham:
    study: traffic
    settings: {data: $PASSERBY_DATA/birmingham}
    expect:
      log-likelihood minus FreMEn's: {value: 3.11, within: 0.5}
      log-likelihood minus hourly means's: {value: 1.263, within: 0.5}
      quietest quarter, traffic model: {value: 0.6019, within: 0.05}
  routes in atc:
    study: traffic
    settings: {data: $PASSERBY_DATA/atc, trips: 10}
    expect:
      route intrusions, traffic model: {value: 0.524, within: 0.04}
      route length, traffic model: {value: 1.108, within: 0.02}
