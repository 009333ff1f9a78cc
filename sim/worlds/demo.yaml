# The demo's room: space for a few commands, then a repulsive agent ahead and an attractive one aside.
version: 1
walls:
  - points: [[-1.0, -1.2], [3.2, -1.2], [3.2, 3.0], [-1.0, 3.0], [-1.0, -1.2]]
agents:
  - {kind: repulsive, at: [1.6, 1.0]}
  - {kind: attractive, at: [-0.5, 2.3]}
