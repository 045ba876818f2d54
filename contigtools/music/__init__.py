"""A piece and what it is made of: parts, pitch, rhythm, meter, keys and signs."""
