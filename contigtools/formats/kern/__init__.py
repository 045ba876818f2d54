"""Humdrum **kern. `reader` and `writer` load separately."""
