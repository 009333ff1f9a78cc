"""The thesis's method: MFCCs and left-to-right hidden Markov models, with a filler that rejects."""
