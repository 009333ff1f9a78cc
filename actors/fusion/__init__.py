"""Weighs what was heard, signed and typed, and gives one order."""
