# Three rooms. The robot starts in the living room, at (0, 0), facing along x.
version: 1

walls:
  - points: [[-1.5, -1.5], [5.5, -1.5], [5.5, 2.0], [2.2, 2.0], [2.2, 4.2], [-1.5, 4.2], [-1.5, -1.5]]
  - points: [[2.2, -1.5], [2.2, -0.6]]                # the kitchen's doorway is from y = -0.6 to 0.6
  - points: [[2.2, 0.6], [2.2, 2.0], [0.6, 2.0]]      # the hall's is from x = 0.6 to -0.6
  - points: [[-0.6, 2.0], [-1.5, 2.0]]

places:
  - {name: sala, at: [-1.1, -1.1], colour: [1.0, 0.45, 0.0]}
  - {name: cocina, at: [4.9, 1.4], colour: [0.0, 0.8, 0.8]}
  - {name: puerta, at: [1.6, 3.8], colour: [0.45, 0.05, 0.95]}

scatter_m: 0.3
objects:
  - {name: vaso, at: [1.2, 1.1], colour: [0.05, 0.3, 0.95], height_m: 0.06}
  - {name: botella, at: [4.3, -0.7], colour: [0.05, 0.7, 0.1], width_m: 0.048, height_m: 0.08}
  - {name: pelota, at: [0.9, -0.8], colour: [0.9, 0.05, 0.05], shape: ball}
  - {name: cubo, at: [0.3, 3.2], colour: [0.95, 0.9, 0.05], shape: cube, width_m: 0.045, height_m: 0.045}

agents:
  - {kind: attractive, at: [-1.0, 3.6]}
  - {kind: repulsive, at: [5.1, -1.1]}
  - {kind: neutral, at: [-1.1, 1.5]}
