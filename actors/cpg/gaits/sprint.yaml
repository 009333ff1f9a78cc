# Tuned for speed by "milpies tune".
# usual: 0.358 m/s, or 0.75 body lengths/s, at a cost of transport of 0.95
# tuned: 0.763 m/s, or 1.59 body lengths/s, at a cost of transport of 0.79
# In mujoco it walks 0.759 m/s, within 20% of 0.763.
version: 1
frequency_hz: 2.89
swing_rad: 0.611
lift_rad: 0.88
phase_lag_deg: 138.221
undulation_rad: 0.417
stride_share: 1.828
