"""Policies decide which notes follow one another. They see a `Texture`, never a piece."""
