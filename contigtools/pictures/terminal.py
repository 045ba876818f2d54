"""A piano roll in text. Each note starts with its voice's number, so colour is never needed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from string import ascii_lowercase, ascii_uppercase

from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from contigtools.music.places import minutes, pitch_name
from contigtools.music.text import printable
from contigtools.pictures import labels
from contigtools.pictures.roll import Roll, Span, Stroke, divide, short_step

_MARGIN = 5  # columns for the pitch's name
_STEP = 2  # columns from an onset to the next, at least: one for the voice, one for its mark
_LONGEST_STEP = 32
_TOGETHER = 0.05  # seconds within which played notes share a column
_SYMBOLS = "123456789" + ascii_uppercase
_WRONG, _UNSURE, _GRACE = "!", "?", "'"
_MARK_STYLES = {_WRONG: "bold reverse", _UNSURE: f"#000000 on {labels.UNSURE_COLOR}"}

Cell = tuple[str, str]  # a character and its style
Column = Callable[[float], int]


def draw(
    roll: Roll, width: int, *, contigs: bool = False, order: bool = False
) -> Iterator[Text | Segments]:
    """The lines of the picture, broken at barlines where a bar fits the width."""
    yield Text(printable(roll.title), "bold")
    yield Text(printable(labels.caption(roll)))
    yield _legend(roll)
    room = max(width - _MARGIN - 1, 2 * _STEP)
    times, columns = _columns(roll, room)

    def column(time: float) -> int:
        return columns[max(bisect_right(times, time) - 1, 0)]

    for system in divide(roll, _breaks(roll, times, columns, room)):
        yield Text()
        yield from _System(system, column, contigs or order or roll.kind == "fragment").lines(order)


def _symbol(roll: Roll, line: int) -> str:
    symbols = ascii_lowercase if roll.kind == "fragment" else _SYMBOLS
    return symbols[(line - 1) % len(symbols)]


def _legend(roll: Roll) -> Text:
    entries = [
        Text.assemble((f"{_symbol(roll, line)}━", roll.color(line)), f" {name}")
        for line, name in labels.legend(roll).items()
    ] or [Text(f"1━ to 9━, A━ to Z━: each {roll.kind} in turn")]
    unsure, wrong = labels.link_counts(roll)
    graces = any(stroke.start == stroke.end for stroke in roll.strokes)
    meanings = {_UNSURE: unsure and "unsure link", _WRONG: wrong and "wrong link"}
    for mark, meaning in (meanings | {_GRACE: graces and "grace note"}).items():
        if meaning:
            entries.append(Text.assemble((mark, _MARK_STYLES.get(mark, "")), f" {meaning}"))
    return Text("  ").join(entries)


def _columns(roll: Roll, room: int) -> tuple[list[float], list[int]]:
    """Every time at which something starts or ends, and its column in one endless line."""
    barlines = {bar.start for bar in roll.bars}
    onsets = {stroke.start for stroke in roll.strokes}
    ends = {stroke.end for stroke in roll.strokes}
    times = sorted(
        time for time in barlines | onsets | ends | {roll.end} if roll.start <= time <= roll.end
    )
    unit = short_step(roll) / _STEP
    together = _TOGETHER if roll.performed else 0
    columns = [1]
    since, base, least = times[0], 1, _STEP
    for time in times[1:]:
        column = base + min(round((time - since) / unit), _LONGEST_STEP, room - 1)
        if time in onsets and time - since < together and time not in barlines:
            column = base
        elif time in barlines or time in onsets or time == roll.end:
            # A barline takes the column before its bar's first note.
            column = max(column, base + least) + (time in barlines or time == roll.end)
            since, base, least = time, column, _STEP if time in onsets else 1
        columns.append(column)
    return times, columns


def _breaks(roll: Roll, times: list[float], columns: list[int], room: int) -> list[float]:
    barlines = [bar.start for bar in roll.bars]
    onsets = sorted({stroke.start for stroke in roll.strokes})
    breaks = [times[0]]
    while breaks[-1] < times[-1]:
        first = bisect_left(times, breaks[-1])
        farthest = times[max(bisect_right(columns, columns[first] + room) - 1, first + 1)]
        for places in ([times[-1]], barlines, onsets, times):
            place = places[bisect_right(places, farthest) - 1]
            if breaks[-1] < place <= farthest:
                breaks.append(place)
                break
    return breaks


class _System:
    """One line of the roll: a row for each pitch that sounds in it, and two for a unison."""

    def __init__(self, roll: Roll, column: Column, contigs: bool) -> None:
        self.roll = roll
        self.contigs = contigs
        origin = column(roll.start) - 1
        self.column: Column = lambda time: column(min(max(time, roll.start), roll.end)) - origin
        self.width = self.column(roll.end)
        self.barlines = {self.column(bar.start) - 1 for bar in self._starting(roll.bars)}
        if roll.bars[-1].end == roll.end:
            self.barlines.add(self.width - 1)
        self.marks = {
            link.after: _WRONG if link.wrong else _UNSURE
            for link in roll.links
            if link.wrong or link.unsure
        }

    def lines(self, order: bool) -> Iterator[Segments]:
        roll = self.roll
        if roll.performed:
            times = [bar._replace(label=minutes(bar.start)) for bar in roll.bars]
            yield self._ruler("time", times, "dim")
        yield self._ruler("bar", roll.bars, "bold")
        blank: list[Cell] = [(" ", "")] * self.width
        if self.contigs:
            spans = labels.connections(roll) if order else roll.contigs
            yield self._ruler("step" if order else "ctg", spans, "dim")
            for contig in self._starting(roll.contigs):
                blank[self.column(contig.start) - 1] = ("┊", "dim")
        for barline in self.barlines:
            blank[barline] = ("│", "dim")
        strokes = sorted(roll.strokes, key=lambda stroke: -stroke.pitch)
        for _, group in groupby(strokes, key=lambda stroke: stroke.pitch):
            for lane in self._lanes(list(group)):
                yield _line(pitch_name(roll.score.notes[lane[0].position]), self._row(lane, blank))

    def _starting(self, spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.start >= self.roll.start]

    def _ruler(self, name: str, spans: list[Span], style: str) -> Segments:
        text = ""
        for span in spans:
            label = printable(labels.of_span(self.roll, span))
            column = self.column(span.start) - 1
            if column >= len(text) + bool(text) and column + len(label) <= self.width:
                text = text.ljust(column) + label
        return _line(name, [(character, style) for character in text])

    def _extent(self, stroke: Stroke) -> range:
        start, end = self.column(stroke.start), self.column(stroke.end)
        end -= end - 1 in self.barlines
        least = _STEP if stroke.start >= self.roll.start else 1
        return range(min(start, self.width - 1), min(max(end, start + least), self.width))

    def _lanes(self, strokes: list[Stroke]) -> list[list[Stroke]]:
        lanes: list[list[Stroke]] = []
        for stroke in strokes:
            start = self._extent(stroke).start
            free = (lane for lane in lanes if self._extent(lane[-1]).stop <= start)
            if lane := next(free, None):
                lane.append(stroke)
            else:
                lanes.append([stroke])
        return lanes

    def _row(self, lane: list[Stroke], blank: list[Cell]) -> list[Cell]:
        cells = list(blank)
        for stroke in lane:
            color, extent = self.roll.color(stroke.line), self._extent(stroke)
            for column in extent:
                cells[column] = ("━", color)
            if stroke.start >= self.roll.start:
                cells[extent.start] = (_symbol(self.roll, stroke.line), f"bold {color}")
                mark = _GRACE if stroke.start == stroke.end else self.marks.get(stroke)
                if mark and len(extent) > 1:
                    cells[extent[1]] = (mark, _MARK_STYLES.get(mark, color))
        return cells


def _line(name: str, cells: list[Cell]) -> Segments:
    """A row fits the width already, so it skips rich's slow wrapping of `Text`."""
    runs = [("dim", f"{name:>{_MARGIN - 1}} ")]
    for style, run in groupby(cells, key=itemgetter(1)):
        runs.append((style, "".join(map(itemgetter(0), run))))
    while runs[-1][1].isspace():
        runs.pop()
    runs[-1] = runs[-1][0], runs[-1][1].rstrip()
    return Segments([*(Segment(text, Style.parse(style)) for style, text in runs), Segment.line()])
