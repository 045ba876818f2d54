"""What a policy sees of a piece, and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(slots=True)
class Texture:
    """The notes of a piece with nothing that tells their source part. No grace notes.

    Note `i` is item `i` of each list. Notes are sorted by onset, then from the highest, then from
    the longest. Times are ticks; those of a performance are steadied (see `timing`).
    """

    ticks_per_quarter: int
    onsets: list[int]
    ends: list[int]
    pitches: list[int]
    beats: list[int] | None = None  # ticks since the barline; None without barlines
    played: list[tuple[float, float]] | None = None  # a performance's own onset and end, seconds


class Guidance(NamedTuple):
    """What the user has asked a policy to heed beyond the texture."""

    voices: int | None
    pins: dict[int, int]  # note to voice
    places: list[tuple[int, int]] | None  # each note's staff and stem; None unless asked for
    name: Callable[[int], str]  # of a note, for refusing its pin


class Linking(NamedTuple):
    """A policy's answer, with an item for each note of the texture."""

    voices: list[int]  # from 1; the notes of a voice, in order, are its links
    steps: list[int]  # see `Note.step`
    order: list[int]  # see `Separation.order`
    confidences: list[float | None]
