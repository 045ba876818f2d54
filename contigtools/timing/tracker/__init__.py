"""The learned tracker: a network that hears beats, bars and values, and its decoder."""
