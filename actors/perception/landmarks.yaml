# How objects and places look. Copy this and give it as --set perception.landmarks=FILE to add your own.
# Each needs a strong colour, 25 degrees of hue or more from the others and from magenta (310).
version: 1

objects:
  vaso: {hue_deg: 223, width_m: 0.05, height_m: 0.06}
  botella: {hue_deg: 125, width_m: 0.048, height_m: 0.08}
  pelota: {hue_deg: 0, width_m: 0.05, height_m: 0.04}
  cubo: {hue_deg: 57, width_m: 0.055, height_m: 0.045}

places:   # the hue of the marker's lower band
  cocina: 180
  sala: 27
  puerta: 267
