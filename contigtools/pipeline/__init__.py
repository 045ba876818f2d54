"""Wires the stages together, for the commands and the Python interface alike."""
