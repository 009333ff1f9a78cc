"""The two clocks, which decide what event an actor takes next."""
