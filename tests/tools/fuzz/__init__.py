"""Damaged files of every format, and what must hold for whatever a reader accepts."""
