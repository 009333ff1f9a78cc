"""Turns sound into evidence: endpointing, three engines, and the stop spotter."""
