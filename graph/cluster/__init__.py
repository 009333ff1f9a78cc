"""One graph over several machines: joining them, placing actors, and carrying edges between them."""
