version: 1
segments: 4
segment: {length_m: 0.07, width_m: 0.05, height_m: 0.035, mass_kg: 0.09}
leg: {reach_m: 0.06, drop_m: 0.05, mass_kg: 0.02, friction: 0.6}
mandible: {length_m: 0.06, mass_kg: 0.01}
servo: {stall_nm: 0.2, speed_rad_s: 9, delay_s: 0.02}
limits_rad: {swing: 0.6, lift: 1.0, bend: 0.4, mandible: 0.8}
first_board: 65
channels:
  mandible_left: [70, 0]
camera: {width_px: 320, height_px: 240, field_deg: 60, height_m: 0.11}
ranges: {side_deg: 40, cone_deg: 20, max_m: 3, height_m: 0.09}
stride_per_reach: [3.1]
