"""Trains the networks of the default policy."""
