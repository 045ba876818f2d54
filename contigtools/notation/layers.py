"""Sorts the notes of a voice into chords, and those into lines that do not overlap."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from contigtools.music.piece import Head, Note, SpanEnd
from contigtools.music.rhythm import ticks_of
from contigtools.notation.layout import Chord, Measure, Notehead
from contigtools.notation.values import split_duration

_time = attrgetter("time")


class PlacedEnd(NamedTuple):
    """Where one end of a slur has landed."""

    end: SpanEnd
    voice: int
    position: tuple[int, int]  # time, and grace order
    chord: Chord


class Grid:
    """The measures of a piece, and the times at which rests carry a fermata."""

    def __init__(
        self, measures: list[Measure], ticks_per_quarter: int, fermatas: list[int]
    ) -> None:
        self.measures = measures
        self.starts = [measure.start for measure in measures]
        self.quarter = ticks_per_quarter
        self.fermatas = fermatas
        self.fermatas_placed: set[int] = set()

    def index(self, time: int) -> int:
        return bisect_right(self.starts, time) - 1

    def values(
        self, measure: Measure, start: int, end: int, rest: bool
    ) -> tuple[tuple[int, str], ...]:
        return split_duration(
            start - measure.origin, end - start, self.quarter, measure.meter, rest
        )


class LineBuilder:
    def __init__(self, grid: Grid, left_out: Counter[str]) -> None:
        self._grid = grid
        self._left_out = left_out
        self._lines: list[list[Chord]] = [[]]  # each layer from start to end, without rests
        self._graces: list[tuple[int, Note]] = []
        self.span_ends: list[PlacedEnd] = []

    def add(self, voice: int, notes: list[Note]) -> None:
        """Take a voice or stream, in reading order and later than those taken so far."""
        grid, top = self._grid, self._lines[0]
        bar_end = free_from = 0  # the top layer is known to be empty from `free_from`
        if top:
            free_from = top[-1].time + top[-1].duration
        for note in notes:
            onset, duration, heads = note.onset, note.duration, note.heads
            if not duration:
                self._graces.append((voice, note))
                continue
            if onset >= bar_end:
                bar_end = grid.measures[grid.index(onset)].end
            if len(heads) == 1 and free_from <= onset and onset + duration <= bar_end:
                _, rhythm, marks, spans, lyrics, fingers = heads[0]
                if rhythm and not spans and ticks_of(rhythm, grid.quarter) == duration:
                    head = Notehead(note, marks, False, False, fingers)
                    top.append(Chord(onset, duration, rhythm, [head], (), (), lyrics))
                    free_from = onset + duration
                    continue
            self._add_note(voice, note)
            free_from = top[-1].time + top[-1].duration

    def _add_note(self, voice: int, note: Note) -> None:
        """Join the chords of a layer that moves with the note, or else take a free layer."""
        heads = self._cut(note)
        if is_graced := bool(note.heads) and not note.heads[0].duration:  # tied from a grace note
            self._graces.append((voice, note))
        for line in self._lines:
            at = bisect_left(line, note.onset, key=_time)
            if at < len(line) and line[at].time == note.onset and _fits(note, heads, line[at:]):
                break
        else:
            line = self._free_line(note.onset)
            at = len(line)
        time = note.onset
        for index, head in enumerate(heads):
            if at + index == len(line):
                line.append(Chord(time, head.duration, head.rhythm, []))
            notehead = Notehead(note, head.marks, is_graced or index > 0, index < len(heads) - 1)
            self._attach(line[at + index], voice, notehead, head)
            time += head.duration

    def _free_line(self, time: int) -> list[Chord]:
        for line in self._lines:
            if not line or line[-1].time + line[-1].duration <= time:
                return line
        self._lines.append([])
        return self._lines[-1]

    def _attach(self, chord: Chord, voice: int, notehead: Notehead, head: Head) -> None:
        notehead.fingers = head.fingers
        insort(chord.heads, notehead, key=lambda each: -each.note.pitch)
        if chord.lyrics and head.lyrics != chord.lyrics:
            self._left_out["syllables on a chord's lower notes"] += sum(map(bool, head.lyrics))
        chord.lyrics = chord.lyrics or head.lyrics
        position = chord.time, notehead.note.grace_order
        self.span_ends += [PlacedEnd(end, voice, position, chord) for end in head.spans]

    def _cut(self, note: Note) -> list[Head]:
        """The note's heads, each within a measure and with a rhythm."""
        grid, time = self._grid, note.onset
        heads = []
        for head in note.heads or (Head(note.duration),):
            end, index = time + head.duration, grid.index(time)
            is_true = head.rhythm and ticks_of(head.rhythm, grid.quarter) == head.duration
            if is_true and head.duration and end <= grid.measures[index].end:
                heads.append(head)
                time = end
            is_first = True
            while time < end:
                measure = grid.measures[index]
                for ticks, rhythm in grid.values(measure, time, min(end, measure.end), False):
                    heads.append(
                        Head(ticks, rhythm, *head[2:]) if is_first else Head(ticks, rhythm)
                    )
                    time, is_first = time + ticks, False
                index += 1
        return heads

    def _place_graces(self) -> list[list[Chord]]:
        """The grace chords of each layer. A run goes before the nearest chord that starts there."""
        placed: dict[int, list[Chord]] = {}
        for time, run in groupby(self._graces, key=lambda grace: grace[1].onset):
            chords: list[Chord] = []
            for voice, note in run:
                head = note.heads[0] if note.heads else Head(0, "8")
                above = chords[-1].heads[-1].note if chords else None
                if not above or above.grace_order != note.grace_order or above.pitch == note.pitch:
                    chords.append(Chord(time, 0, head.rhythm, []))
                notehead = Notehead(note, head.marks, False, note.duration > 0)
                self._attach(chords[-1], voice, notehead, head)
            placed.setdefault(self._layer_for_graces(time, note.pitch), []).extend(chords)
        return [placed.get(layer, []) for layer in range(len(self._lines))]

    def _layer_for_graces(self, time: int, pitch: int) -> int:
        choices = []
        for layer, line in enumerate(self._lines):
            at = bisect_right(line, time, key=_time) - 1
            if at < 0 or line[at].time + line[at].duration <= time:
                choices.append((128, layer))
            elif line[at].time == time:
                choices.append(
                    (min(abs(head.note.pitch - pitch) for head in line[at].heads), layer)
                )
        if not choices:
            self._lines.append([])
            return len(self._lines) - 1
        return min(choices)[1]

    def lines(self) -> list[list[Chord]]:
        """Each layer from start to end, with its grace notes and without rests."""
        graces = self._place_graces()
        return [
            sorted(own + line, key=_time) if own else line
            for line, own in zip(self._lines, graces, strict=True)
        ]


def _fits(note: Note, heads: list[Head], chords: list[Chord]) -> bool:
    return all(
        chord.duration == head.duration
        and all(each.note.pitch != note.pitch for each in chord.heads)
        for chord, head in zip(chords, heads, strict=False)
    )
