# The demo's room: space for a few commands, then a repulsive agent ahead and an attractive one aside.
version: 1
walls:
  - points: [[-1.2, -1.6], [3.6, -1.6], [3.6, 2.8], [-1.2, 2.8], [-1.2, -1.6]]
agents:
  - {kind: repulsive, at: [1.9, 1.0]}
  - {kind: attractive, at: [-0.5, -0.9]}
