"""The simulated body, in PyBullet or MuJoCo, and its worlds."""
