"""Starts a plan's processes, steers them and ends them."""
