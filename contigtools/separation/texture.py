"""What a policy sees of a piece."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby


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


def moments(
    onsets: Sequence[float], ends: Sequence[float]
) -> Iterator[tuple[list[int], list[int]]]:
    """For each onset, the notes that are held over it and those that start there.

    An end that is brought forward meanwhile counts.
    """
    held: list[int] = []
    for onset, together in groupby(range(len(onsets)), onsets.__getitem__):
        held, starting = [note for note in held if ends[note] > onset], list(together)
        yield held, starting
        held = held + starting
