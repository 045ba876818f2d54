"""Cleans the rhythms of a sequence: notes on a grid, but a little short, or rounded to ticks."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from math import gcd, lcm, log
from statistics import median

from contigtools.music.piece import Piece

_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 5, 7, 10, 24, 32)  # of a quarter note
_EXACT_DIVISIONS = frozenset((*range(1, 33), 48, 64))
_FINE = lcm(*_DIVISIONS)
_ROUNDING = 1 / 240  # quarters
_MEETING_BONUS = 0.7  # for an end that lands on an onset


def clean_rhythms(piece: Piece) -> bool:
    """Move stray onsets and ends onto written values; return whether any moved.

    A table's times are taken as meant, unless its notes are cut short as a sequencer cuts them.
    """
    gated = _is_gated(piece)
    if not gated and piece.midi_events is None:
        return False
    times = {note.onset for note in piece.notes} | {n.onset + n.duration for n in piece.notes}
    if not gated and all(_is_exact(time, piece.ticks_per_quarter) for time in times):
        return False
    tick = lcm(piece.ticks_per_quarter, _FINE) // piece.ticks_per_quarter
    rescale(piece, tick * piece.ticks_per_quarter)
    quarter = piece.ticks_per_quarter
    gate = _usual_gate(piece) if gated else 1.0
    moved = {
        onset: onset if _is_exact(onset, quarter) else _snap([onset], quarter, -1, set())
        for onset in {note.onset for note in piece.notes}
    }
    onsets = set(moved.values())
    for note in piece.notes:
        start, end = moved[note.onset], note.onset + note.duration
        if not note.duration:
            end = start
        elif end in moved and moved[end] > start:
            end = moved[end]
        elif gated and moved.get(end + tick, start) > start:
            end = moved[end + tick]
        elif gated or end <= start or not _is_exact(end, quarter):
            end = _snap([end, note.onset + round(note.duration / gate)], quarter, start, onsets)
        note.onset, note.duration = start, end - start
    piece.length = max(note.onset + note.duration for note in piece.notes)
    piece.signs = [
        sign
        if _is_exact(sign.time, quarter)
        else sign._replace(time=_snap([sign.time], quarter, -1, onsets))
        for sign in piece.signs
    ]
    piece.signs = sorted(
        (sign for sign in piece.signs if sign.time < piece.length), key=lambda sign: sign.time
    )
    piece.barlines = [barline for barline in piece.barlines if barline.time < piece.length]
    return True


def rescale(piece: Piece, ticks_per_quarter: int) -> None:
    """Change to a multiple of the piece's ticks."""
    factor = ticks_per_quarter // piece.ticks_per_quarter
    piece.ticks_per_quarter = ticks_per_quarter
    piece.length *= factor
    for note in piece.notes:
        note.onset *= factor
        note.duration *= factor
    piece.barlines = [item._replace(time=item.time * factor) for item in piece.barlines]
    piece.signs = [item._replace(time=item.time * factor) for item in piece.signs]


def _is_exact(time: int, quarter: int) -> bool:
    return quarter // gcd(time, quarter) in _EXACT_DIVISIONS


def _is_gated(piece: Piece) -> bool:
    """Whether most notes end neither on an onset nor on a plain part of the onsets' grid."""
    onsets = {note.onset for note in piece.notes}
    quarter = piece.ticks_per_quarter
    ends = [note.onset + note.duration for note in piece.notes if note.duration]
    stray = sum(end not in onsets and 48 % (quarter // gcd(end, quarter)) > 0 for end in ends)
    return 2 * stray > len(ends)


def _usual_gate(piece: Piece) -> float:
    """The share of its written length that a note sounds for."""
    onsets = sorted({note.onset for note in piece.notes})
    shares = []
    for note in piece.notes:
        following = bisect_left(onsets, note.onset + note.duration)
        if note.duration and following < len(onsets):
            shares.append(note.duration / (onsets[following] - note.onset))
    return max(median(shares), 0.7) if shares else 1.0


def _snap(targets: Sequence[int], quarter: int, after: int, onsets: set[int]) -> int:
    """The time past `after` that is both simple and near one of the targets."""
    options = []
    for division in _DIVISIONS:
        step = quarter // division
        for target in targets:
            time = max((2 * target + step) // (2 * step), after // step + 1) * step
            cost = log(division * (1 + abs(time - target) / (_ROUNDING * quarter)))
            cost += (division % 5 == 0 or division == 7) - _MEETING_BONUS * (time in onsets)
            options.append((cost, time))
    return min(options)[1]
