"""Reads the alphabet of Mexican Sign Language from pictures of a hand."""
