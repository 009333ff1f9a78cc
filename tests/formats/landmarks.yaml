version: 1
objects:
  balón: {hue_deg: 0, width_m: 0.05, height_m: 0.04}
places:
  jardín: 125
