"""Chooses a key signature, and spells each note near its neighbours on the line of fifths."""

from __future__ import annotations

from bisect import insort
from cmath import phase, rect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import log, tau
from operator import attrgetter

from contigtools.music.keys import fifths_of, signature_of, step_and_alter
from contigtools.music.piece import Note, Piece, Sign, reading_order
from contigtools.music.pitch import spell

# Rough shares of the notes in a key, by fifths above its major tonic: C G D A E B F# ... F.
_MAJOR = (16, 17, 14, 11, 14, 10, 3, 1, 1.5, 0.5, 1.5, 10.5)
_MINOR = (13, 7, 12, 17, 17, 13, 3, 2.5, 5, 1.5, 1, 8)
_SCALE_CENTRE = 2  # of C major on the line of fifths: D
_REACH = 24  # notes on either side that make a note's surroundings
_SHARPWARD = 0.75  # chromatic notes are more often raised than lowered
_LEADING = 1.5  # fifths by which a step of a semitone pulls the note before it


def supply_spelling(piece: Piece, voices: Sequence[int]) -> None:
    """Spell the notes that have no spelling, and add a key signature if there is none."""
    signatures = [sign for sign in piece.signs if sign.kind == "key_signature"]
    if not any(sign.text for sign in signatures) and not any(note.heads for note in piece.notes):
        # Sequencers write C major unless told otherwise.
        stated = bool(signatures)
        signatures = [Sign(0, "key_signature", signature_of(_likeliest_fifths(piece, stated)))]
        if signatures[0].text or not stated:
            piece.signs = [
                sign for sign in piece.signs if sign.kind not in ("key_signature", "key")
            ]
            insort(piece.signs, signatures[0], key=attrgetter("time"))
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


def _likeliest_fifths(piece: Piece, c_major_stated: bool) -> int:
    counts = Counter(7 * note.pitch % 12 for note in piece.notes)
    last = max(piece.notes, key=lambda note: (note.onset + note.duration, -note.pitch))

    def fit(fifths: int) -> float:
        return max(
            sum(count * log(shares[(place - fifths) % 12]) for place, count in counts.items())
            + 0.04 * len(piece.notes) * ((7 * last.pitch - fifths) % 12 == tonic)
            + 0.08 * len(piece.notes) * (c_major_stated and not fifths)
            - 0.3 * abs(fifths)
            for shares, tonic in ((_MAJOR, 0), (_MINOR, 3))
        )

    return max(range(-5, 7), key=fit)


def _next_intervals(notes: list[Note], voices: Sequence[int]) -> list[int]:
    """Semitones from each note to the next of its voice."""
    intervals = [0] * len(notes)
    latest: dict[int, int] = {}
    for index, (note, voice) in enumerate(zip(notes, voices, strict=True)):
        if voice in latest:
            intervals[latest[voice]] = note.pitch - notes[latest[voice]].pitch
        latest[voice] = index
    return intervals
