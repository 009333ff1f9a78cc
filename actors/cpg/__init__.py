"""The central pattern generator: from a drive to an angle for every servo."""
