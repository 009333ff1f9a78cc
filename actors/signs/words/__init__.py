"""Word signs, which an operator teaches by example and which are then spotted in continuous signing."""
