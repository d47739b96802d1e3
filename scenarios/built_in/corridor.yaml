description: A waiter and a robot serve two tables through a narrow passage (Dondrup et al. 2014).

run: {encounters: 200}
clock: {hours: ["09:00", "09:06"]}  # six minutes for each participant

people:
  waiter:
    route: [counter, table]
    stay: [1, 4]
    speed: 1.2

robot:
  policy: random
  patrol:
    - {at: [1.0, 1.7], observe: [1, 3]}
    - {at: [8.3, 3.0], observe: [1, 3]}
    - {at: [1.0, 1.7], observe: [1, 3]}
    - {at: [8.3, 2.0], observe: [1, 3]}

encounters: {region: between_lines}

world:
  walls:
    - [[0, 0], [10, 0], [10, 5], [0, 5], [0, 0]]
  furniture:
    # The passage is built of low boards, which are seen over.
    - [3, 0, 6.5, 1.65]
    - [3, 3.35, 6.5, 5]
    # The counter and the tables
    - [0, 2.6, 0.45, 3.4]
    - [9.1, 3.7, 9.9, 4.5]
    - [9.1, 0.5, 9.9, 1.3]
  landmarks:
    counter: {at: [0.9, 3.0], radius: 0}
    table_1: {type: table, at: [8.7, 4.0], radius: 0}
    table_2: {type: table, at: [8.7, 1.0], radius: 0}
  regions:
    between_lines: [2, 0, 7.5, 5]
