"""Spells each note near its neighbours on the line of fifths."""

from __future__ import annotations

from cmath import phase, rect
from collections.abc import Sequence
from itertools import accumulate
from math import tau

from contigtools.music.keys import fifths_of, step_and_alter
from contigtools.music.piece import Note, Piece, reading_order
from contigtools.music.pitch import spell

_SCALE_CENTRE = 2  # of C major on the line of fifths: D
_REACH = 24  # notes on either side that make a note's surroundings
_SHARPWARD = 0.75  # chromatic notes are more often raised than lowered
_LEADING = 1.5  # fifths by which a step of a semitone pulls the note before it


def supply_spelling(piece: Piece, voices: Sequence[int]) -> None:
    """Spell the notes that have no spelling."""
    signatures = [sign for sign in piece.signs if sign.kind == "key_signature"]
    order = sorted(range(len(voices)), key=lambda position: reading_order(piece.notes[position]))
    notes = [piece.notes[position] for position in order]
    steps = _next_intervals(notes, [voices[position] for position in order])
    sums = [0j, *accumulate(rect(1, tau * 7 * note.pitch / 12) for note in notes)]
    home = _SCALE_CENTRE
    for index, (note, step) in enumerate(zip(notes, steps, strict=True)):
        while signatures and signatures[0].time <= note.onset:
            home = _SCALE_CENTRE + fifths_of(signatures.pop(0).text)
        around = sums[min(index + _REACH, len(notes))] - sums[max(index - _REACH, 0)]
        around += rect(4, tau * home / 12)
        centre = home + (phase(around) * 12 / tau - home + 6) % 12 - 6 + _SHARPWARD
        centre += _LEADING * step * (abs(step) == 1)
        place = 7 * note.pitch + 12 * round((centre - 7 * note.pitch) / 12)
        letter, alter = step_and_alter(place)
        note.spelling = note.spelling or spell(letter, alter, (note.pitch - alter) // 12 - 1)


def _next_intervals(notes: list[Note], voices: Sequence[int]) -> list[int]:
    """Semitones from each note to the next of its voice."""
    intervals = [0] * len(notes)
    latest: dict[int, int] = {}
    for index, (note, voice) in enumerate(zip(notes, voices, strict=True)):
        if voice in latest:
            intervals[latest[voice]] = note.pitch - notes[latest[voice]].pitch
        latest[voice] = index
    return intervals
