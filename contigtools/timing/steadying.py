"""Steady played time, so that notes meet as they do in a score."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from contigtools.music.piece import Note, Piece
from contigtools.timing.played import is_notated, mostly_unwritable

Span = tuple[float, float]

CHORD_SPREAD = (0.035, 0.07)  # seconds between notes of one chord, in fast and in slow playing
LEGATO_OVERLAP = 0.2  # seconds
STACCATO_GAP = 0.4  # seconds
GATE_SLACK = 0.15  # the share of its length by which a sequencer may shorten or stretch a note


def steady(piece: Piece, notes: Sequence[Note]) -> tuple[list[int], list[int], list[Span] | None]:
    """The onsets and ends of `notes` in ticks and, for a performance, their own times in seconds.

    A score's times come back as they are.
    """
    onsets = [note.onset for note in notes]
    ends = [note.onset + note.duration for note in notes]
    if piece.is_performed:
        played = [(n.played.onset, n.played.end or n.played.onset) for n in notes if n.played]
        ticks = {span[0]: onset for span, onset in zip(played, onsets, strict=True)}
        ticks.update((span[1], end) for span, end in zip(played, ends, strict=True))
        spans = steady_playing(played, [note.pitch for note in notes])
        return [ticks[onset] for onset, _ in spans], [ticks[end] for _, end in spans], played
    durations = (note.duration for note in notes)
    if not is_notated(piece) and mostly_unwritable(durations, piece.ticks_per_quarter):
        ends = _close_gates(onsets, ends)
    return onsets, ends, None


def steady_playing(played: Sequence[Span], pitches: Sequence[int]) -> list[Span]:
    """Give the notes of a spread chord one onset, and move each end onto an onset nearby."""
    chord_onset = _chord_onsets([onset for onset, _ in played], pitches)
    chords = sorted(set(chord_onset.values()))
    spans = []
    for onset, end in played:
        start = chord_onset[onset]
        following = bisect_right(chords, end)
        before = chords[following - 1]
        after = chords[following] if following < len(chords) else float("inf")
        if before > start and end - before < min(LEGATO_OVERLAP, 0.45 * (after - before)):
            spans.append((start, before))
        elif after - end < max(STACCATO_GAP, (end - onset) / 2):
            spans.append((start, after))
        else:
            spans.append((start, end))
    return spans


def _chord_onsets(onsets: Sequence[float], pitches: Sequence[int]) -> dict[float, float]:
    """Map each onset to the first of its chord. A repeated key starts a new chord."""
    struck: dict[float, set[int]] = {}
    for onset, pitch in sorted(zip(onsets, pitches, strict=True)):
        struck.setdefault(onset, set()).add(pitch)
    fast, slow = CHORD_SPREAD
    steps = sorted(b - a for a, b in pairwise(struck) if b - a > fast)
    spread = min(slow, max(fast, 0.3 * steps[len(steps) // 2])) if steps else fast
    first = previous = float("-inf")
    chord: set[int] = set()
    chord_onset = {}
    for onset, keys in struck.items():
        if onset - previous > spread or onset - first > 2 * spread or keys & chord:
            first, chord = onset, set()
        chord |= keys
        chord_onset[onset] = first
        previous = onset
    return chord_onset


def _close_gates(onsets: list[int], ends: list[int]) -> list[int]:
    """Move ends that a sequencer set slightly off an onset onto it."""
    grid = sorted(set(onsets))
    closed = []
    for onset, end in zip(onsets, ends, strict=True):
        after = bisect_left(grid, end)
        nearest = min(grid[max(0, after - 1) : after + 1], key=lambda time: abs(time - end))
        closed.append(nearest if abs(nearest - end) <= GATE_SLACK * (end - onset) else end)
    return closed
