"""Training the tracker of beats, bars and written values."""
