"""What a policy sees of a piece."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(slots=True)
class Texture:
    """The notes of a group with nothing that tells their source part. No grace notes.

    Note `i` is item `i` of each list. Notes are sorted by onset, then from the highest, then from
    the longest. Times are ticks; those of a performance are steadied (see `timing`).
    """

    ticks_per_quarter: int
    onsets: list[int]
    ends: list[int]
    pitches: list[int]
    beats: list[int] | None = None  # ticks since the barline; None without barlines
    played: list[tuple[float, float]] | None = None  # a performance's own onset and end, seconds
