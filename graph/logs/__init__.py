"""MCAP logs: recording, replaying, comparing, explaining and exporting."""
