description: "The speed workload: ten people walk between eight rooms without rest, past a robot with a lidar."

run: {seconds: 600}
clock: {hours: ["00:00", "23:00"]}

people:
  walker: {count: 10, route: [room], speed: 1.2, speed_spread: 0}

robot:
  radius: 0.2
  max_speed: 1.2
  max_acceleration: 2
  patrol: [{at: [1, 6]}, {at: [19, 6]}]

sensor:
  range: 10
  lidar: {beams: 180, range: 10}

world:
  walls:
    - [[0, 0], [20, 0], [20, 12], [0, 12], [0, 0]]
    # The corridor's sides, with doors of 1.4 m
    - [[0, 4.8], [1.8, 4.8]]
    - [[3.2, 4.8], [6.8, 4.8]]
    - [[8.2, 4.8], [11.8, 4.8]]
    - [[13.2, 4.8], [16.8, 4.8]]
    - [[18.2, 4.8], [20, 4.8]]
    - [[0, 7.2], [1.8, 7.2]]
    - [[3.2, 7.2], [6.8, 7.2]]
    - [[8.2, 7.2], [11.8, 7.2]]
    - [[13.2, 7.2], [16.8, 7.2]]
    - [[18.2, 7.2], [20, 7.2]]
    # Partitions
    - [[5, 0], [5, 4.8]]
    - [[10, 0], [10, 4.8]]
    - [[15, 0], [15, 4.8]]
    - [[5, 12], [5, 7.2]]
    - [[10, 12], [10, 7.2]]
    - [[15, 12], [15, 7.2]]
    # Desks, which are walls here as in the peer's workload
    - [[0.6, 0.2], [2.2, 0.2], [2.2, 0.8], [0.6, 0.8], [0.6, 0.2]]
    - [[5.6, 0.2], [7.2, 0.2], [7.2, 0.8], [5.6, 0.8], [5.6, 0.2]]
    - [[10.6, 0.2], [12.2, 0.2], [12.2, 0.8], [10.6, 0.8], [10.6, 0.2]]
    - [[5.6, 11.2], [7.2, 11.2], [7.2, 11.8], [5.6, 11.8], [5.6, 11.2]]
    - [[15.6, 11.2], [17.2, 11.2], [17.2, 11.8], [15.6, 11.8], [15.6, 11.2]]
  landmarks:
    room_1: {type: room, at: [2.5, 2.6], radius: 1.9}
    room_2: {type: room, at: [7.5, 2.6], radius: 1.9}
    room_3: {type: room, at: [12.5, 2.6], radius: 1.9}
    room_4: {type: room, at: [17.5, 2.6], radius: 1.9}
    room_5: {type: room, at: [2.5, 9.4], radius: 1.9}
    room_6: {type: room, at: [7.5, 9.4], radius: 1.9}
    room_7: {type: room, at: [12.5, 9.4], radius: 1.9}
    room_8: {type: room, at: [17.5, 9.4], radius: 1.9}
