description: Twenty people work a nine-to-five day on one floor, while a robot patrols it.

people:
  staff:
    count: 20
    home: desk
    entrance: exit
    arrive: ["09:00", "09:40"]
    leave: ["16:15", "16:55"]
    chance: 0.95
    talk: 0.15
    routines:
      meeting: {to: meeting_table, between: ["10:00", "10:02"], stay: [1750, 1800], days: [mon, wed, fri], chance: 0.35, seated: true}
      lunch: {to: exit, between: ["12:00", "13:00"], stay: [1500, 2700], chance: 0.7, together: 0.4, outside: true}
      printer: {to: printer, per_day: 4, stay: [8, 40]}
      kitchen: {to: kitchen, per_day: 4, stay: [30, 180], together: 0.25}
      colleague: {to: colleague, per_day: 3, stay: [20, 240]}
      washroom: {to: washroom, per_day: 3, stay: [90, 300], outside: true}
  # Both anomalies walk at an ordinary speed: only where they go gives them away.
  wandering_visitor:
    anomaly: true
    chance: 0.4
    entrance: exit
    arrive: ["09:30", "16:00"]
    route: [anywhere]
    laps: 14
    stay: [0, 4]
    sway: 0.7
  loitering:
    anomaly: true
    chance: 0.3
    entrance: exit
    arrive: ["09:30", "16:00"]
    route: [cabinet]
    laps: 80
    stay: [0, 4]

robot:
  patrol:
    - {at: [1.0, 7.7], observe: [120, 300], heading: 0}
    - {at: [7.4, 4.6], observe: [180, 420], heading: -2.9}
    - {at: [15.2, 4.9], observe: [180, 420], heading: -2.6}
    - {at: [22.6, 5.3], observe: [120, 300], heading: -2.4}
    - {at: [25.0, 7.75], observe: [120, 300], heading: 3.14}
    - {at: [18.6, 9.2], observe: [180, 420], heading: 0.8}
    - {at: [13.6, 7.75], observe: [120, 300], heading: -1.57}
    - {at: [7.4, 9.3], observe: [180, 420], heading: 2.8}
  charger:
    at: [9.2, 7.8]
    heading: -1.57
    hours: [["13:30", "14:15"]]

world:
  walls:
    - [[0, 0], [28, 0], [28, 14.4], [0, 14.4], [0, 0]]
    # The corridor's south side, with its doors, and the partitions behind it
    - [[0, 6], [3.5, 6]]
    - [[4.5, 6], [11.5, 6]]
    - [[12.5, 6], [18.6, 6]]
    - [[20.4, 6], [25, 6]]
    - [[26, 6], [28, 6]]
    - [[8, 0], [8, 6]]
    - [[16, 0], [16, 6]]
    - [[23.4, 0], [23.4, 6]]
    # The north side
    - [[0, 8.4], [3.5, 8.4]]
    - [[4.5, 8.4], [10.5, 8.4]]
    - [[11.5, 8.4], [15, 8.4]]
    - [[18, 8.4], [22.5, 8.4]]
    - [[23.5, 8.4], [28, 8.4]]
    - [[8, 8.4], [8, 14.4]]
    - [[15, 8.4], [15, 14.4]]
    - [[18, 8.4], [18, 14.4]]
  furniture:
    # Desks
    - [0, 3.6, 0.8, 5.0]
    - [0, 1.2, 0.8, 2.6]
    - [2.4, 0, 3.8, 0.8]
    - [4.6, 0, 6.0, 0.8]
    - [7.2, 1.4, 8, 2.8]
    - [8, 3.6, 8.8, 5.0]
    - [8, 1.2, 8.8, 2.6]
    - [10.4, 0, 11.8, 0.8]
    - [12.6, 0, 14.0, 0.8]
    - [15.2, 1.4, 16, 2.8]
    - [0, 9.4, 0.8, 10.8]
    - [0, 11.8, 0.8, 13.2]
    - [2.4, 13.6, 3.8, 14.4]
    - [4.6, 13.6, 6.0, 14.4]
    - [7.2, 11.6, 8, 13.0]
    - [18, 11.6, 18.8, 13.0]
    - [20.4, 13.6, 21.8, 14.4]
    - [23.6, 13.6, 25.0, 14.4]
    - [27.2, 11.8, 28, 13.2]
    - [27.2, 9.4, 28, 10.8]
    # The meeting table, the kitchen's counter and table, two printers and a cabinet
    - [10, 12.6, 13, 13.8]
    - [16, 0, 20, 0.7]
    - [21.4, 1.4, 22.6, 2.6]
    - [6.0, 6.0, 6.8, 6.45]
    - [21.2, 7.95, 22.0, 8.4]
    - [24.4, 0, 27.4, 0.5]
  landmarks:
    desk_1: {type: desk, at: [1.25, 4.3]}
    desk_2: {type: desk, at: [1.25, 1.9]}
    desk_3: {type: desk, at: [3.1, 1.25]}
    desk_4: {type: desk, at: [5.3, 1.25]}
    desk_5: {type: desk, at: [6.75, 2.1]}
    desk_6: {type: desk, at: [9.25, 4.3]}
    desk_7: {type: desk, at: [9.25, 1.9]}
    desk_8: {type: desk, at: [11.1, 1.25]}
    desk_9: {type: desk, at: [13.3, 1.25]}
    desk_10: {type: desk, at: [14.75, 2.1]}
    desk_11: {type: desk, at: [1.25, 10.1]}
    desk_12: {type: desk, at: [1.25, 12.5]}
    desk_13: {type: desk, at: [3.1, 13.15]}
    desk_14: {type: desk, at: [5.3, 13.15]}
    desk_15: {type: desk, at: [6.75, 12.3]}
    desk_16: {type: desk, at: [19.25, 12.3]}
    desk_17: {type: desk, at: [21.1, 13.15]}
    desk_18: {type: desk, at: [24.3, 13.15]}
    desk_19: {type: desk, at: [26.75, 12.5]}
    desk_20: {type: desk, at: [26.75, 10.1]}
    printer_west: {type: printer, at: [6.4, 6.8], radius: 0.75}
    printer_east: {type: printer, at: [21.6, 7.6], radius: 0.75}
    kitchen: {at: [18, 1.4], radius: 1.6}
    meeting_table: {at: [11.5, 12.1], radius: 2.2}
    washroom: {at: [27.5, 7.2], radius: 0.7}
    exit: {at: [16.5, 13.8], radius: 0.8}
    cabinet: {at: [25.8, 1.6], radius: 2.0}
  regions:
    corridor: [0, 6, 28, 8.4]
    south_west_office: [0, 0, 8, 6]
    south_office: [8, 0, 16, 6]
    kitchen: [16, 0, 23.4, 6]
    store: [23.4, 0, 28, 6]
    north_west_office: [0, 8.4, 8, 14.4]
    meeting_room: [8, 8.4, 15, 14.4]
    lobby: [15, 8.4, 18, 14.4]
    north_east_office: [18, 8.4, 28, 14.4]
