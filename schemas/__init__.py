"""Message types, the command type and the robot description. Imports nothing else of ours."""
