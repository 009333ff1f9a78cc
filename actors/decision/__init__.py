"""What to do: commands, errands and the circuits that steer."""
