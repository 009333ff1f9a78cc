# Tuned for speed by "milpies tune --roughness 0.02".
# usual: 0.245 m/s, or 0.51 body lengths/s, at a cost of transport of 1.98
# tuned: 0.308 m/s, or 0.64 body lengths/s, at a cost of transport of 1.58
# In mujoco it walks 0.285 m/s, within 20% of 0.308.
version: 1
frequency_hz: 2.406
swing_rad: 0.488
lift_rad: 0.343
phase_lag_deg: 230.626
undulation_rad: 0.093
stride_share: 1.294
