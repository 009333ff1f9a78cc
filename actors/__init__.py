"""The nervous system: one folder for each actor, and beside them the little that they share."""
