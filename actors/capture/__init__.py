"""Brings the operator's sound, pictures and typed text into the graph, from devices or files."""
