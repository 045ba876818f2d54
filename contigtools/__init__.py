"""Split polyphonic music into voices."""
