"""Steady played time, so that notes meet as they do in a score."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from contigtools.music import meter
from contigtools.music.piece import Piece
from contigtools.timing.played import is_plain, is_written

if TYPE_CHECKING:
    from contigtools.timing.placing import Placement

Span = tuple[float, float]

CHORD_SPREAD = (0.035, 0.07)  # seconds between notes of one chord, in fast and in slow playing
LEGATO_OVERLAP = 0.2  # seconds
STACCATO_GAP = 0.4  # seconds


class Steadied(NamedTuple):
    """Times in the piece's ticks, with an item for each note."""

    quarter: int
    onsets: list[int]
    ends: list[int]
    beats: list[int] | None  # ticks since the barline
    played: list[Span] | None  # in free playing, the notes' own times in seconds


def steady(piece: Piece, positions: Sequence[int]) -> Steadied:
    """The times by which those notes are separated. A score's are its own."""
    notes, quarter = [piece.notes[position] for position in positions], piece.ticks_per_quarter
    onsets = [note.onset for note in notes]
    ends = [note.onset + note.duration for note in notes]
    if not notes or is_written(piece) or is_plain(piece):
        return Steadied(quarter, onsets, ends, meter.beats(piece, onsets) if notes else None, None)
    from contigtools.timing.playing import rings_on
    from contigtools.timing.quantising import placer_of

    placer = placer_of(piece)
    if (placer.stated or not piece.is_performed) and placer.placed.clock:
        return _on_clock(piece, placer.placed, positions)
    clock, pitches = meter.seconds(piece), [note.pitch for note in notes]
    played = [
        (n.played.onset, n.played.end or n.played.onset)
        if piece.is_performed and n.played
        else (clock(onset), clock(end))
        for n, onset, end in zip(notes, onsets, ends, strict=True)
    ]
    ticks = {span[0]: onset for span, onset in zip(played, onsets, strict=True)}
    ticks.update((span[1], end) for span, end in zip(played, ends, strict=True))
    if rings_on(placer.hearing.playing, placer.hearing.chords):
        played = _damped(played, placer.placed, positions)
    spans = steady_playing(played, pitches)
    return Steadied(
        quarter, [ticks[a] for a, _ in spans], [ticks[b] for _, b in spans], None, played
    )


def _on_clock(piece: Piece, placed: Placement, positions: Sequence[int]) -> Steadied:
    from contigtools.timing.bars import Barring
    from contigtools.timing.subdividing import FINE

    assert placed.clock
    quarter = placed.clock.quarter * piece.ticks_per_quarter
    origin, ticks = placed.clock.origin * piece.ticks_per_quarter, placed.onsets[positions]
    onsets, ends, beats = (
        (times * (quarter / FINE) + start).round().astype(int).clip(0)
        for times, start in (
            (ticks, origin),
            (placed.ends[positions], origin),
            (ticks - (placed.bars or Barring.of(piece)).around(ticks)[0], 0),
        )
    )
    ends = ends.clip(onsets + 1)
    return Steadied(max(round(quarter), 1), onsets.tolist(), ends.tolist(), beats.tolist(), None)


def _damped(played: list[Span], placed: Placement, positions: Sequence[int]) -> list[Span]:
    """Each note stops by the time of the chord at its written end."""
    struck = sorted(zip(placed.onsets[positions].tolist(), played, strict=True))
    ticks, damped = [tick for tick, _ in struck], []
    for (onset, end), written in zip(played, placed.ends[positions].tolist(), strict=True):
        later = bisect_left(ticks, written)
        stop = struck[later][1][0] if later < len(ticks) else end
        damped.append((onset, stop if onset < stop < end else end))
    return damped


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
