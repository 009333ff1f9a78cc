"""The real robot: its body actor, gateway, serial protocol, firmware, and an emulator to try them on."""
