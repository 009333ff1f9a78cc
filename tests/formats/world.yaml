version: 1
walls:
  - points: [[-1, -1], [3, -1], [3, 2.5]]
  - {points: [[-1, 0], [-1, 1]], height_m: 0.03, thickness_m: 0.6}
agents:
  - {kind: attractive, at: [1, 1.5]}
  - {kind: neutral, at: [0, 1.5], texture: zigzags, diameter_m: 0.25, height_m: 0.3, turned_deg: 45}
objects:
  - {name: balón, at: [1, 0.5], colour: [0.9, 0.05, 0.05], shape: ball, width_m: 0.06, mass_kg: 0.02}
  - {name: vaso, at: [2, 0.5], colour: [0.05, 0.3, 0.95], height_m: 0.06}
places:
  - {name: cocina, at: [2.5, -0.5], colour: [0, 0.8, 0.8], radius_m: 0.5}
scatter_m: 0.1
wall_colour: [0.8, 0.8, 0.7]
floor: {colour: [0.7, 0.6, 0.5], tile_contrast: 0.2}
light: {brightness: 0.9, from_deg: 90}
