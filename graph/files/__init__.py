"""Graph files: their format, and the checker that turns one into a plan."""
