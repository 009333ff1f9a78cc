# An open floor.
version: 1
