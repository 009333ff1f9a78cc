"""What the head camera shows: agents, objects and places."""
