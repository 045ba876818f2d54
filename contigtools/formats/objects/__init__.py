"""Music held in Python objects rather than in files."""
