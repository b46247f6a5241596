"""Libraries as backends: their descriptors, their discovery and the workers that run them."""
