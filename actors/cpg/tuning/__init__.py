"""`milpies tune`: searches for a faster or a cheaper gait."""
