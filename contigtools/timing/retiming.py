"""Builds the piece that has its notes where timing placed them, and all else in step with them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, replace
from functools import cache
from itertools import groupby
from math import lcm
from operator import attrgetter

import numpy as np

from contigtools.music import meter
from contigtools.music.piece import Barline, MidiEvent, Note, Piece, Played, Sign
from contigtools.timing.bars import Barring
from contigtools.timing.clocking import Pulse
from contigtools.timing.interpolation import through
from contigtools.timing.placing import Placement
from contigtools.timing.played import FREE_PLAYING, HELD_BY_HAND
from contigtools.timing.subdividing import FINE
from contigtools.timing.tempo import played_clock, tempo_marks

_FIELDS = attrgetter(*(field.name for field in fields(Note)))  # five times as fast as `copy`
_USUAL_TICKS = 480
TEMPO, METER = b"\xff\x51", b"\xff\x58"  # MIDI's events
_MOVED = "quantised: starts and ends of notes were moved to the nearest written values"
_REBARRED = "the barlines are estimates"


def barred(piece: Piece, bars: Barring) -> Piece:
    """The piece with its own times, under these bars."""
    quarter = lcm(piece.ticks_per_quarter, 8)
    factor = quarter // piece.ticks_per_quarter
    score = moved(piece, quarter, lambda time: time * factor)
    _draw(score, bars)
    return score


def retimed(piece: Piece, placed: Placement) -> Piece:
    bars = placed.bars or Barring.of(piece)
    times = np.concatenate([placed.onsets, placed.ends, [at for at, _ in bars.stretches]])
    unit, old = int(np.gcd.reduce(times, initial=FINE // 8)), piece.ticks_per_quarter
    quarter = old if old % (FINE // unit) == 0 else lcm(FINE // unit, _USUAL_TICKS)
    onsets, ends = (ticks // unit * (quarter * unit // FINE) for ticks in placed[:2])
    spans = list(zip(onsets.tolist(), ends.tolist(), strict=True))
    if all(
        (onset * old, end * old) == (note.onset * quarter, (note.onset + note.duration) * quarter)
        for note, (onset, end) in zip(piece.notes, spans, strict=True)
    ):
        if not placed.bars:
            return piece
        return replace(barred(piece, placed.bars), notices=[*piece.notices, _REBARRED])

    pairs = list(zip(piece.notes, spans, strict=True))
    clock = _clock(piece, spans, quarter, placed.clock)
    score = moved(piece, quarter, lambda time: max(round(clock(time)), 0))
    seconds = meter.seconds(piece)
    for note, (source, (onset, end)) in zip(score.notes, pairs, strict=True):
        note.onset, note.duration = onset, end - onset
        note.played = source.played or Played(
            seconds(source.onset), seconds(source.onset + source.duration)
        )
    _order_grace_notes(score.notes)
    strokes = [event.time for event in score.midi_events or () if event.is_stroke]
    drummed = max([0, *(note.onset + note.duration - 1 for note in score.drums)])
    drummed = max([drummed, *(time + quarter // 16 for time in strokes[-1:])])  # it may be early
    last = max(int(placed.ends.max()) - 1, drummed * FINE // quarter)
    score.length = bars.end_of_bar(last) * quarter // FINE
    score.is_performed = False
    if placed.bars:
        _draw(score, placed.bars)
    else:
        score.barlines = [
            barline._replace(time=time)
            for barline in piece.barlines
            if (time := barline.time * quarter // old) < score.length
        ]
        score.signs = [sign for sign in score.signs if sign.kind != "meter"] + [
            sign._replace(time=sign.time * quarter // old)
            for sign in piece.signs
            if sign.kind == "meter"
        ]
    _settle_signs(score, placed)
    remark = FREE_PLAYING if not placed.clock else HELD_BY_HAND if placed.is_by_hand else _MOVED
    score.references = [*piece.references, ("ONB", remark.capitalize())]
    score.notices = [*piece.notices, remark] + [_REBARRED] * bool(placed.clock and placed.bars)
    return score


def _clock(
    piece: Piece, spans: list[tuple[int, int]], quarter: int, pulse: Pulse | None
) -> Callable[[float], float]:
    """From the source's ticks to the score's: by the notes, and by their pulse beyond them."""
    points: list[tuple[float, float]] = [
        (note.onset, onset) for note, (onset, end) in zip(piece.notes, spans) if end > onset
    ]
    last_end = max(note.onset + note.duration for note in piece.notes)
    if not (pulse and points):
        return through([*points, (last_end, max(end for _, end in spans))])
    old = piece.ticks_per_quarter
    first, last = min(points)[0] - old, max(points)[0] + old
    beyond = min(first, 0) - old, first, last, max(last, piece.length) + old
    return through(
        points + [(at, (at / old - pulse.origin) / pulse.quarter * quarter) for at in beyond]
    )


def moved(piece: Piece, ticks_per_quarter: int, at: Callable[[int], int]) -> Piece:
    """A copy with every time changed."""
    notes, at = [Note(*_FIELDS(note)) for note in piece.notes + piece.drums], cache(at)
    for note in notes:
        end, note.onset = at(note.onset + note.duration), at(note.onset)
        note.duration = end - note.onset
    events = piece.midi_events
    return replace(
        piece,
        ticks_per_quarter=ticks_per_quarter,
        notes=notes[: len(piece.notes)],
        drums=notes[len(piece.notes) :],
        length=at(piece.length),
        barlines=[item._replace(time=at(item.time)) for item in piece.barlines],
        signs=[item._replace(time=item.time and at(item.time)) for item in piece.signs],
        directions=[item._replace(time=at(item.time)) for item in piece.directions],
        annotations=[
            item._replace(tokens=[(at(time), text) for time, text in item.tokens])
            for item in piece.annotations
        ],
        midi_events=events and [MidiEvent(e.time and at(e.time), *e[1:]) for e in events],
    )


def without_events(piece: Piece, *kinds: bytes) -> None:
    """MIDI's writer then takes the tempo or the meter from the signs."""
    events = piece.midi_events
    piece.midi_events = events and [event for event in events if not event.data.startswith(kinds)]


def _draw(score: Piece, bars: Barring) -> None:
    quarter = score.ticks_per_quarter
    starts = [start * quarter // FINE for start in bars.starts(score.length * FINE // quarter)]
    score.barlines = [Barline(at, str(n), "" if at else "-") for n, at in enumerate(starts, 1)]
    meters = [Sign(max(at, 0) * quarter // FINE, "meter", text) for at, text in bars.stretches]
    meters = [next(alike) for _, alike in groupby(meters, attrgetter("text"))]
    others = [sign for sign in score.signs if sign.kind != "meter"]
    score.signs = sorted(meters + others, key=attrgetter("time"))
    without_events(score, METER)


def _settle_signs(score: Piece, placed: Placement) -> None:
    """Keys change at barlines, and tempos on sixteenths. The source's tempo goes with its clock."""
    starts, sixteenth = meter.Bars(score).starts, score.ticks_per_quarter // 4
    signs = score.signs
    if not (placed.clock and placed.clock.is_stated):
        marks = tempo_marks([*starts, score.length], score.ticks_per_quarter, played_clock(score))
        signs = [sign for sign in signs if sign.kind != "tempo"] + marks
    if placed.clock and placed.clock.swings:
        signs = [*signs, Sign(0, "tempo_words", "Swing")]
    settled = {}
    for time, kind, text in signs:
        if kind.startswith("key"):
            after = bisect_left(starts, time)
            time = min(starts[max(after - 1, 0) : after + 1], key=lambda at: abs(at - time))
        elif kind == "tempo":
            time = round(time / sixteenth) * sixteenth
        if time < score.length:
            settled[time, kind] = Sign(time, kind, text)
    score.signs = sorted(settled.values(), key=attrgetter("time"))
    without_events(score, TEMPO, METER)


def _order_grace_notes(notes: list[Note]) -> None:
    counts = Counter[tuple[int, int]]()
    graces = [note for note in notes if not note.duration]
    graces.sort(key=lambda note: note.played.onset if note.played else 0)
    for note in reversed(graces):
        counts[note.part, note.onset] -= 1
        note.grace_order = counts[note.part, note.onset]
