"""Scoring a separation against the source's parts or a reference."""
