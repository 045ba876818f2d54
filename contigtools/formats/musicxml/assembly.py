"""Puts the measures of all parts on one time line, and merges ties."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import zip_longest
from math import gcd
from operator import attrgetter

from contigtools.errors import InputError
from contigtools.formats.musicxml.part import Measure, PartReader, Written
from contigtools.formats.musicxml.signs import joined_style
from contigtools.formats.musicxml.values import in_ticks
from contigtools.limits import MAX_QUARTERS
from contigtools.music.piece import Barline, Direction, Head, Note, Part, Piece, Sign, SpanEnd
from contigtools.music.rhythm import common_ticks

_BAR_NUMBER = re.compile(r"[0-9]{1,9}[a-z]?")
_time = attrgetter("time")


def assemble(piece: Piece, parts: list[tuple[str, PartReader]]) -> None:
    """Fill the piece from its named parts, top first."""
    # Horns and trumpets are often written with no key, so a part in C is asked first.
    starts = _read_bars(piece, sorted((part for _, part in parts), key=attrgetter("transposes")))
    staves_above = 0
    for number, ends in enumerate((ends for _, part in parts for ends in part.slurs), 1):
        for note, opens in zip(ends, (True, False), strict=True):
            head = note.heads[0]
            note.heads = (head._replace(spans=(*head.spans, SpanEnd("slur", number, opens))),)
    for name, part in parts:
        piece.left_out["slurs that join no two notes"] += part.slur_starts - len(part.slurs)
        piece.notes += merge_ties(_place_heads(part, starts, staves_above), piece.left_out)
        piece.directions += _place_directions(part, starts, staves_above)
        for staff in range(1, part.staves + 1):
            piece.parts[staves_above + staff] = Part(name, staff=staff)
        staves_above += part.staves
    piece.notes.sort(key=attrgetter("onset"))
    piece.directions.sort(key=_time)
    piece.left_out = +piece.left_out
    _reduce_ticks(piece)


def _read_bars(piece: Piece, parts: list[PartReader]) -> list[int]:
    """Add barlines and signs; return where each bar starts, and the end."""
    starts, closing = [0], ""
    signs: dict[tuple[int, str], Sign] = {}
    for row in zip_longest(*(part.measures for part in parts)):
        measures: list[Measure] = [measure for measure in row if measure]
        start = starts[-1]
        headings: dict[int, list[str]] = defaultdict(list)
        for measure in reversed(measures):  # the first part has the last word
            for time, kind, text in measure.signs:
                time = max(start + time, 0)
                if kind == "tempo_words":
                    headings[time].append(text)
                    text = " ".join(dict.fromkeys(headings[time]))
                signs[time, kind] = Sign(time, kind, text)
        fulls = [int(measure.meter * piece.ticks_per_quarter) for measure in measures]
        longest = max(measure.length for measure in measures)
        length = longest or fulls[0] or 4 * piece.ticks_per_quarter
        for measure, full in zip(measures, fulls, strict=True):
            if 0 < measure.length == full < length and length in fulls:
                _stretch(measure, length)
        style = joined_style(closing, max(measure.opening for measure in measures))
        number = measures[0].number if _BAR_NUMBER.fullmatch(measures[0].number) else ""
        if start:
            piece.barlines.append(Barline(start, number, style))
        elif length >= fulls[0]:  # no pickup
            piece.barlines.append(Barline(0, number, style or "-"))
        closing = next((measure.closing for measure in measures if measure.closing), "")
        if any(measure.ends_ending for measure in measures):
            signs[start + length, "ending"] = Sign(start + length, "ending", "")
        starts.append(start + length)
    piece.length = starts[-1]
    piece.barlines.append(Barline(piece.length, "", re.sub(r"^\|!(?=;?$)", "=", closing)))
    holding: dict[str, str] = {}
    for sign in sorted(signs.values(), key=_time):
        if (
            sign.kind not in ("meter", "key_signature", "key")
            or holding.get(sign.kind) != sign.text
        ):
            piece.signs.append(sign)
        holding[sign.kind] = sign.text
    return starts


def _stretch(measure: Measure, length: int) -> None:
    """Fit a full bar of one meter to the longer bar that another part has in its own meter."""

    def stretched(time: int) -> int:
        return in_ticks(Fraction(time, measure.length), length)

    for note, *_ in measure.heads:
        note.onset, note.duration = stretched(note.onset), stretched(note.duration)
        if note.duration:
            note.heads = (note.heads[0]._replace(duration=note.duration, rhythm=""),)
    measure.directions = [item._replace(time=stretched(item.time)) for item in measure.directions]


def _place_heads(part: PartReader, starts: list[int], staves_above: int) -> list[Written]:
    """Give heads their time, part and layer. A cross-staff note stays in its voice's part."""
    homes: dict[str, int] = {}
    if part.staves > 1 and not part.voices_per_staff:
        uses = Counter(place for measure in part.measures for place in measure.voices)
        homes = dict(sorted(uses, key=lambda at: (uses[at], -at[1])))  # the commonest is last
    placed: list[Written] = []
    for measure, start in zip(part.measures, starts, strict=False):
        voices = {(homes.get(voice, staff), len(voice), voice) for voice, staff in measure.voices}
        layers: dict[int, dict[str, int]] = defaultdict(dict)
        for staff, _, voice in sorted(voices):
            layers[staff][voice] = len(layers[staff])
        for note, voice, _, _ in measure.heads:
            home = homes.get(voice, note.staff)
            note.onset += start
            note.part, note.layer = staves_above + home, layers[home][voice]
            note.staff += staves_above
        placed += measure.heads
    return sorted(placed, key=lambda head: head.note.onset)


def merge_ties(heads: list[Written], left_out: Counter[str]) -> list[Note]:
    """Join each tied head to the note of its pitch that ends there, in its own voice if any."""
    notes: list[Note] = []
    waiting: dict[tuple[int, int], list[tuple[Note, str]]] = {}
    later_heads: dict[int, list[Head]] = defaultdict(list)
    continuations = [head for head in heads if head.tied_back and head.note.duration]
    own = {(head.note.onset, head.note.pitch, head.voice) for head in continuations}
    for note, voice, tied_back, tied_on in heads:
        place = note.onset, note.pitch
        ties = waiting.get(place, []) if tied_back and note.duration else []
        fitting = [tie for tie in ties if tie[1] == voice] or [
            tie for tie in ties if (*place, tie[1]) not in own
        ]
        if fitting:
            ties.remove(fitting[0])
            first = fitting[0][0]
            first.duration += note.duration
            later_heads[id(first)] += note.heads
            note = first
        else:
            notes.append(note)
        if tied_on:
            waiting.setdefault((note.onset + note.duration, note.pitch), []).append((note, voice))
    for note in notes:
        if id(note) in later_heads:
            note.heads += tuple(later_heads[id(note)])
    left_out["ties that join no two notes"] += sum(map(len, waiting.values()))
    return notes


def _place_directions(part: PartReader, starts: list[int], staves_above: int) -> list[Direction]:
    """Dynamics and hairpins hold for a whole instrument, unless its staves have their own."""
    found = [
        (min(max(start + time, 0), starts[-1]), kind, text, staves_above + staff)
        for measure, start in zip(part.measures, starts, strict=False)
        for time, kind, text, (staff,) in measure.directions
    ]
    loudness = ("dynamic", "hairpin")
    shared = len({staff for _, kind, _, staff in found if kind in loudness}) == 1
    every = tuple(range(staves_above + 1, staves_above + part.staves + 1))
    return [
        Direction(time, kind, text, every if shared and kind in loudness else (staff,))
        for time, kind, text, staff in found
    ]


def _reduce_ticks(piece: Piece) -> None:
    """Change to the fewest ticks to the quarter that keep every time whole."""
    times = {head.duration for note in piece.notes for head in note.heads}
    times |= {note.onset for note in piece.notes}
    times |= set(map(_time, [*piece.barlines, *piece.signs, *piece.directions]))
    tick = gcd(piece.ticks_per_quarter, *times)
    piece.ticks_per_quarter = common_ticks([piece.ticks_per_quarter // tick])
    piece.length //= tick
    if piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
        raise InputError(f"the piece is longer than {MAX_QUARTERS:,} quarter notes")
    reduced: dict[tuple[Head, ...], tuple[Head, ...]] = {}
    for note in piece.notes:
        note.onset //= tick
        note.duration //= tick
        heads = note.heads
        if heads not in reduced:
            reduced[heads] = tuple(Head(head.duration // tick, *head[1:]) for head in heads)
        note.heads = reduced[heads]
    piece.barlines = [item._replace(time=item.time // tick) for item in piece.barlines]
    piece.signs = [item._replace(time=item.time // tick) for item in piece.signs]
    piece.directions = [item._replace(time=item.time // tick) for item in piece.directions]
