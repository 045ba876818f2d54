"""A piece as it is performed, with its repeats and jumps played out."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from contigtools.errors import InputError
from contigtools.limits import MAX_NOTES
from contigtools.music.mono import shortened
from contigtools.music.piece import Barline, Direction, Note, Piece, Sign
from contigtools.music.signs import jump_of

MOST_PASSES = 16  # through a repeat, and times the piece's length in all
Passage = tuple[int, int]  # start and end
Timed = TypeVar("Timed", Barline, Direction, Sign)
_LASTING = ("meter", "key_signature", "key", "tempo")
_time = attrgetter("time")


def unfolded(piece: Piece) -> tuple[Piece, list[int]]:
    """With the position in `piece` of each note. Each time round, a note sings its next verse."""
    order = sorted(range(len(piece.notes)), key=lambda position: piece.notes[position].onset)
    onsets = [piece.notes[position].onset for position in order]
    played = replace(
        piece, notes=[], barlines=[], signs=[], directions=[], annotations=[], length=0
    )
    lasting = [[sign for sign in piece.signs if sign.kind == kind] for kind in _LASTING]
    positions: list[int] = []
    heard: Counter[int] = Counter()
    for start, end in passages(piece):
        shift = played.length - start
        stop = bisect_left(onsets, end + (end == piece.length))
        for position in order[bisect_left(onsets, start) : stop]:
            note = piece.notes[position]
            note = shortened(note, min(note.duration, end - note.onset))
            played.notes.append(_again(note, shift, heard[position]))
            heard[position] += 1
            positions.append(position)
        for signs in lasting:
            if at := bisect_left(signs, start, key=_time):
                played.signs.append(signs[at - 1]._replace(time=played.length))
        played.signs += _moved(piece.signs, start, end, shift)
        played.barlines += _moved(piece.barlines, start, end, shift)
        played.directions += _moved(piece.directions, start, end, shift)
        played.length += end - start
        if len(positions) > MAX_NOTES or played.length > MOST_PASSES * piece.length:
            raise InputError("too long once its repeats are played out")
    if piece.drums:
        played.drums = unfolded(replace(piece, notes=piece.drums, drums=[]))[0].notes
    return played, positions


def _moved(items: Sequence[Timed], start: int, end: int, shift: int) -> list[Timed]:
    within = items[bisect_left(items, start, key=_time) : bisect_left(items, end, key=_time)]
    return [item._replace(time=item.time + shift) for item in within]


def _again(note: Note, shift: int, verse: int) -> Note:
    heads = [
        head._replace(lyrics=head.lyrics[verse:] or head.lyrics) if verse else head
        for head in note.heads
    ]
    return replace(note, onset=note.onset + shift, heads=tuple(heads))


def passages(piece: Piece) -> list[Passage]:
    """In playing order: by kern's list of sections if there is one, else by the signs."""
    joined: list[Passage] = []
    for start, end in _listed(piece) or _Route(piece).walk():
        if joined and joined[-1][1] == start:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined or [(0, piece.length)]


def _listed(piece: Piece) -> list[Passage]:
    sections = [sign for sign in piece.signs if sign.kind == "section"]
    listed = next((sign.text for sign in sections if sign.text.startswith("[")), "")
    labels = [sign for sign in sections if "[" not in sign.text]
    ends = [*(sign.time for sign in labels[1:]), piece.length]
    spans = {sign.text: (sign.time, end) for sign, end in zip(labels, ends, strict=False)}
    names = [name.strip() for name in listed.strip("[]").split(",")]
    if not all(name in spans for name in names):
        return []
    return [(0, labels[0].time)] * bool(labels[0].time) + [spans[name] for name in names]


class _Route:
    """After a da capo or dal segno, repeats are not taken again, and last endings are."""

    def __init__(self, piece: Piece) -> None:
        styles = [(barline.time, barline.style.strip("=;")) for barline in piece.barlines]
        self._forward = {time for time, style in styles if style.endswith(":")}
        self._backward = {time for time, style in styles if style.startswith(":")}
        self._jumps = {s.time: jump_of(s.text) for s in piece.signs if s.kind == "jump"}
        self._segnos, self._codas = (
            [sign.time for sign in piece.signs if sign[1:] == ("landmark", name)]
            for name in ("segno", "coda")
        )
        if "to coda" not in self._jumps.values() and len(self._codas) > 1:
            self._jumps.setdefault(self._codas[0], "to coda")
        endings = {sign.time: sign.text for sign in piece.signs if sign.kind == "ending"}
        self._endings = {  # but for the last of each set, which is always played
            start: (_numbers(endings[start]), end)
            for start, end in pairwise([*endings, piece.length])
            if endings[start] and (endings.get(end) or end in self._backward)
        }
        self._forward.update(time for time, label in endings.items() if not label)
        marked = {*self._forward, *self._backward, *self._jumps, *endings, piece.length}
        self._times = sorted(time for time in marked if time <= piece.length)

    def walk(self) -> Iterator[Passage]:
        time = start = 0
        turn, passes = 1, 2  # through the repeat that began at `start`
        taken: set[int] = set()  # the jumps back
        while time < self._times[-1]:
            if time in self._forward and time != start:
                start, turn, passes = time, 1, 2
            numbers, after = self._endings.get(time, ((), 0))
            passes = max(passes, min(max(numbers, default=0) + 1, MOST_PASSES))
            if numbers and (taken or turn not in numbers):
                time = after
                if time not in self._endings:
                    start, turn, passes = time, 1, 2
                continue
            end = self._times[bisect_right(self._times, time)]
            yield time, end
            time, jump = end, self._jumps.get(end)
            if end in self._backward and not taken and turn < passes:
                time, turn = start, turn + 1
                continue
            if end in self._backward:
                start, turn, passes = end, 1, 2
            if jump in ("da capo", "dal segno") and end not in taken:
                taken.add(end)
                earlier = [0, *(segno for segno in self._segnos if segno < end)]
                time = earlier[-1] if jump == "dal segno" else 0
            elif jump == "fine" and taken:
                return
            elif jump == "to coda" and taken:
                time = next((coda for coda in self._codas if coda > end), max(*taken, end))


def _numbers(label: str) -> set[int]:
    """Of an ending: "1, 2" or "1-3"."""
    runs = re.findall(r"([0-9]{1,2})(?:\s*-\s*([0-9]{1,2}))?", label)
    return {n for first, last in runs for n in range(int(first), int(last or first) + 1)} or {1}
