# Tuned for speed by "milpies tune".
# usual: 0.357 m/s, or 0.74 body lengths/s, at a cost of transport of 0.95
# tuned: 0.749 m/s, or 1.56 body lengths/s, at a cost of transport of 0.81
# In mujoco it walks 0.754 m/s, within 20% of 0.749.
version: 1
frequency_hz: 3.03
swing_rad: 0.56
lift_rad: 0.868
phase_lag_deg: 204.637
undulation_rad: 0.404
stride_share: 1.793
