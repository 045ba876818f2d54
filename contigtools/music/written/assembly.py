"""Puts the bars of all parts on one time line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import pairwise, zip_longest
from operator import attrgetter

from contigtools.music.chord_symbols import add_chord_symbols
from contigtools.music.piece import Barline, Direction, Piece, Sign, SpanEnd
from contigtools.music.written.context import settle_jumps, solos
from contigtools.music.written.parts import WrittenBar, WrittenNote, WrittenPart
from contigtools.music.written.ticks import in_ticks
from contigtools.music.written.ties import merge_ties

_BAR_NUMBER = re.compile(r"[0-9]{1,9}[a-z]?")
_time = attrgetter("time")


def assemble(piece: Piece, parts: list[WrittenPart]) -> None:
    """Fill the piece from its parts, top first."""
    starts = _lay_out(piece, parts)
    settle_jumps(piece)
    for bar in (bar for part in parts for bar in part.bars if bar.rests):
        bar.directions += solos(((h.note.staff, h.note.onset) for h in bar.heads), bar.rests)
    for number, ends in enumerate((ends for part in parts for ends in part.slurs), 1):
        for note, opens in zip(ends, (True, False), strict=True):
            head = note.heads[0]
            note.heads = (head._replace(spans=(*head.spans, SpanEnd("slur", number, opens))),)
    for part, own in zip(parts, starts, strict=True):
        staves_above = len(piece.parts)
        piece.notes += merge_ties(_place_heads(part, own, staves_above), piece.left_out)
        piece.directions += _place_directions(part, own, piece.length, staves_above)
        piece.parts |= enumerate(part.staves, staves_above + 1)
    # A part adrift, or the longest note of a chord, may outlast the last bar.
    piece.length = max([piece.length, *(note.onset + note.duration for note in piece.notes)])
    piece.barlines[-1] = piece.barlines[-1]._replace(time=piece.length)
    symbols = (
        (min(max(start + time, 0), piece.length), symbol)
        for part, own in zip(parts, starts, strict=True)
        for bar, start in zip(part.bars, own, strict=True)
        for time, symbol in bar.chord_symbols
    )
    add_chord_symbols(piece, symbols)
    piece.notes.sort(key=attrgetter("onset"))
    piece.directions.sort(key=_time)
    piece.left_out = +piece.left_out


def _lay_out(piece: Piece, parts: list[WrittenPart]) -> list[list[int]]:
    """Where each part's bars start. The barlines are those of the parts that keep together."""
    together = [_bars_before_drift(part.bars) for part in parts]
    if all(len(bars) < len(part.bars) for bars, part in zip(together, parts, strict=True)):
        together[0] = parts[0].bars
    # Horns and trumpets are often written with no key, so a part in C is asked first.
    order = sorted(range(len(parts)), key=lambda at: parts[at].staves[0].transposition[1] % 12 > 0)
    grid = _read_bars(piece, [together[at] for at in order])
    starts = [grid[: len(bars)] for bars in together]
    for part, own in zip(parts, starts, strict=True):
        time = grid[len(own)]
        for bar in part.bars[len(own) :]:
            if not bar.adrift and time <= grid[-1]:
                time = grid[bisect_left(grid, time)]
            own.append(time)
            time += bar.length or _empty_length([bar], piece.ticks_per_quarter)
        piece.length = max(piece.length, time)
    return starts


def _bars_before_drift(bars: list[WrittenBar]) -> list[WrittenBar]:
    """The bars up to the first that need not end with those of the other parts."""
    return next((bars[:at] for at, bar in enumerate(bars[1:]) if bar.adrift), bars)


def _empty_length(bars: list[WrittenBar], quarter: int) -> int:
    return max(bar.silence for bar in bars) or int((bars[0].meter or 4) * quarter)


def _read_bars(piece: Piece, parts: list[list[WrittenBar]]) -> list[int]:
    """Add barlines and signs; return where each bar starts, and the end."""
    starts, closing = [0], ""
    signs: dict[tuple[int, str], Sign] = {}
    for row in zip_longest(*parts):
        bars: list[WrittenBar] = [bar for bar in row if bar]
        start = starts[-1]
        headings: dict[int, list[str]] = defaultdict(list)
        for bar in reversed(bars):  # the first part has the last word
            for time, kind, text in bar.signs:
                time = max(start + time, 0)
                if kind == "tempo_words":
                    headings[time].append(text)
                signs[time, kind] = Sign(time, kind, text)
        for time, texts in headings.items():
            signs[time, "tempo_words"] = Sign(time, "tempo_words", " ".join(dict.fromkeys(texts)))
        fulls = [
            piece.ticks_per_quarter * bar.meter.numerator // bar.meter.denominator for bar in bars
        ]
        length = max(bar.length for bar in bars) or _empty_length(bars, piece.ticks_per_quarter)
        for bar, full in zip(bars, fulls, strict=True):
            if 0 < bar.length == full < length and length in fulls:
                _stretch(bar, length)
        style = _joined_style(closing, max(bar.opening for bar in bars))
        number = bars[0].number if _BAR_NUMBER.fullmatch(bars[0].number) else ""
        if start:
            piece.barlines.append(Barline(start, number, style))
        elif length >= fulls[0]:  # no pickup
            piece.barlines.append(Barline(0, number, style or "-"))
        closing = next((bar.closing for bar in bars if bar.closing), "")
        if any(bar.ends_ending for bar in bars):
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


def _joined_style(closing: str, opening: str) -> str:
    """The one barline that a bar's right side and the next bar's left side make."""
    if opening != "!|:":
        return closing or opening
    return (":|!|:" if closing.startswith(":") else opening) + ";" * closing.endswith(";")


def _stretch(bar: WrittenBar, length: int) -> None:
    """Fit a full bar of one meter to the longer bar that another part has in its own meter."""

    def stretched(time: int) -> int:
        return in_ticks(Fraction(time, bar.length), length)

    for note, *_ in bar.heads:
        note.onset, note.duration = stretched(note.onset), stretched(note.duration)
        if note.duration:
            note.heads = (note.heads[0]._replace(duration=note.duration, rhythm=""),)
    bar.directions = [item._replace(time=stretched(item.time)) for item in bar.directions]


def _place_heads(part: WrittenPart, starts: list[int], staves_above: int) -> list[WrittenNote]:
    """Give heads their time, part and layer. A cross-staff note stays in its voice's part."""
    homes: dict[str, int] = {}
    if len(part.staves) > 1 and not part.voices_per_staff:
        uses = Counter(place for bar in part.bars for place in bar.voices)
        homes = dict(sorted(uses, key=lambda at: (uses[at], -at[1])))  # the commonest is last
    placed: list[WrittenNote] = []
    layers = _layers(part, homes)
    for bar, start in zip(part.bars, starts, strict=True):
        for note, voice, _, _ in bar.heads:
            home = homes.get(voice, note.staff)
            note.onset += start
            note.part, note.layer = staves_above + home, layers[home].get(voice, 0)
            note.staff += staves_above
        placed += bar.heads
    return sorted(placed, key=lambda head: head.note.onset)


def _layers(part: WrittenPart, homes: dict[str, int]) -> dict[int, dict[str, int]]:
    """On each staff, a lasting layer from 1 for every voice that is not the first in some bar."""
    later: set[tuple[int, int, str]] = set()
    for bar in part.bars:
        voices = {(homes.get(voice, staff), len(voice), voice) for voice, staff in bar.voices}
        later.update(lower for upper, lower in pairwise(sorted(voices)) if upper[0] == lower[0])
    layers: dict[int, dict[str, int]] = defaultdict(dict)
    for staff, _, voice in sorted(later):
        layers[staff][voice] = len(layers[staff]) + 1
    return layers


def _place_directions(
    part: WrittenPart, starts: list[int], end: int, staves_above: int
) -> list[Direction]:
    """Dynamics and hairpins hold for a whole instrument, unless its staves have their own."""
    found = [
        (min(max(start + time, 0), end), kind, text, staves_above + staff)
        for bar, start in zip(part.bars, starts, strict=True)
        for time, kind, text, (staff,) in bar.directions
    ]
    loudness = ("dynamic", "hairpin")
    shared = len({staff for _, kind, _, staff in found if kind in loudness}) == 1
    every = tuple(range(staves_above + 1, staves_above + len(part.staves) + 1))
    return [
        Direction(time, kind, text, every if shared and kind in loudness else (staff,))
        for time, kind, text, staff in found
    ]
