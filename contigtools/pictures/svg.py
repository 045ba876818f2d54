"""Piano rolls as SVG. Looks are plain attributes, which every viewer and editor understands."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import escape
from math import ceil

from contigtools.music.places import minutes
from contigtools.music.text import printable
from contigtools.pictures import labels
from contigtools.pictures.roll import Arc, Roll, Span, divide, short_step

WIDTH = 960
AXIS_WIDTH = 36
FONT = 'font-family="Helvetica, Arial, sans-serif" font-size="11"'

_LEAST_WIDTH = 200
_SEMITONE = 5
_RULER = 16  # the height of a row of labels
_SECOND_ROW = 11
_MARGIN = 12
_SHORT_STEP = 9  # the least width of a quick note
_LONG_REST = 60  # a link over a wider one is drawn faint
_MARKED = 36
_LETTER = 6.2  # a generous width, for labels to keep clear of each other
_BLACK_KEYS = (1, 3, 6, 8, 10)
_BLACK_KEY = f'stroke="#1d2330" stroke-opacity="0.045" stroke-width="{_SEMITONE}"'
_UNSURE = f'stroke="{labels.UNSURE_COLOR}" stroke-width="8" stroke-linecap="round"'
_WRONG = 'stroke="#000" stroke-width="1.3" fill="none"'
_BOUNDARY = f'stroke="{labels.GREY}" stroke-width="0.8" stroke-dasharray="2 3"'


class System:
    """One line of a roll. `x` places a time; `pitches` is the range that it has room for."""

    def __init__(
        self, roll: Roll, x: Callable[[float], float], pitches: range, *, contigs: bool, order: bool
    ) -> None:
        self.roll = roll
        self.x = x
        self.pitches = pitches
        self.contigs = contigs or order or roll.kind == "fragment"
        self.order = order
        self.bottom = _RULER + len(pitches) * _SEMITONE
        self.height = self.bottom + (_RULER if self.contigs else 1) + (_SECOND_ROW if order else 0)

    def y(self, pitch: float) -> float:
        return _RULER + (self.pitches.stop - pitch - 0.5) * _SEMITONE

    def axis(self) -> str:
        """The names of the octaves and of the rows of labels, to stand left of the roll."""
        names = {self.y(c) + 4: f"C{c // 12 - 1}" for c in self.pitches[:-1] if c % 12 == 0}
        names[_RULER - 4] = "bar"
        x, look = AXIS_WIDTH - 4, 'text-anchor="end"'
        texts = [_text(x, y, name, look) for y, name in names.items()]
        if self.contigs:
            name = "step" if self.order else "contig"
            texts.append(_text(x, self.bottom + _RULER - 3, name, f'class="contigs" {look}'))
        return "".join(texts)

    def shapes(self, *, links: bool) -> Iterator[str]:
        """From the back to the front."""
        yield from self._grid()
        if self.contigs:
            yield from ('<g class="contigs">', *self._boundaries(), "</g>")
        for link in self.roll.links:
            if link.unsure:
                yield _link_path(link, "unsure", self._last_stretch(link), _UNSURE)
        for link in self.roll.links if links else ():
            rest = self.x(link.after.start) - self.x(link.before.end)
            opacity = 0.3 if rest > _LONG_REST else 0.7
            look = f'stroke="{self.roll.color(link.after.line)}" stroke-opacity="{opacity}"'
            yield _link_path(link, "link", self._ends(link), look)
        yield from self._notes()
        for link in self.roll.links:
            if link.wrong:
                yield _link_path(link, "wrong", self._last_stretch(link), _WRONG, crossed=True)

    def _grid(self) -> Iterator[str]:
        roll = self.roll
        left, right = self.x(roll.start), self.x(roll.end)

        def rows(pitches: Iterator[float]) -> str:
            return "".join(f"M{left:.1f} {self.y(pitch)}H{right:.1f}" for pitch in pitches)

        black = rows(pitch for pitch in self.pitches if pitch % 12 in _BLACK_KEYS)
        yield f'<path d="{black}" {_BLACK_KEY}/>'
        octaves = rows(pitch - 0.5 for pitch in self.pitches if pitch % 12 == 0)
        frame = rows(iter((self.pitches.start - 0.5, self.pitches.stop - 0.5)))
        times = [*(bar.start for bar in roll.bars), roll.bars[-1].end]
        barlines = "".join(f"M{self.x(time):.1f} {_RULER}V{self.bottom}" for time in times)
        yield f'<path d="{octaves}{frame}{barlines}" stroke="#cfd3da"/>'
        bars = roll.bars
        if roll.performed:
            bars = [b._replace(label=f"{b.label} ({minutes(b.start)})") for b in bars]
        yield from self._labels(bars, _RULER - 4)

    def _boundaries(self) -> Iterator[str]:
        contigs = self.roll.contigs
        times = sorted({time for contig in contigs for time in (contig.start, contig.end)})
        times = [time for time in times if self.roll.start <= time <= self.roll.end]
        lines = "".join(f"M{self.x(time):.1f} {_RULER}V{self.bottom + 4}" for time in times)
        yield f'<path d="{lines}" {_BOUNDARY}/>'
        y = self.bottom + _RULER - 3
        if self.order:
            yield from self._labels(labels.connections(self.roll), y, y + _SECOND_ROW)
        else:
            yield from self._labels(contigs, y)

    def _labels(self, spans: list[Span], *rows: float) -> Iterator[str]:
        """Each span's label at its start, in the first row where no other is in the way."""
        free = dict.fromkeys(rows, float("-inf"))
        for span in spans:
            x, label = self.x(max(span.start, self.roll.start)) + 2, labels.of_span(self.roll, span)
            for y in rows:
                if x >= free[y]:
                    free[y] = x + (len(label) + 0.5) * _LETTER
                    yield _text(x, y, label)
                    break

    def _notes(self) -> Iterator[str]:
        """Of notes in unison the later is drawn thinner, so that both show."""
        sounding: dict[int, tuple[float, int]] = {}
        for start, end, pitch, line, position in sorted(
            self.roll.strokes, key=lambda stroke: (stroke.start, -stroke.end)
        ):
            left, right, height = self.x(start), self.x(end) - 0.8, _SEMITONE + 0.0
            if start == end:  # a grace note
                left += 3.5 * min(self.roll.piece.notes[position].grace_order, -1)
                right, height = left + 3, 3
            else:
                until, other = sounding.get(pitch, (start, line))
                if until > start and other != line:
                    height /= 2
                sounding[pitch] = max((until, other), (end, line))
            yield (
                f'<rect class="note" data-note="{position}" x="{left:.1f}"'
                f' y="{self.y(pitch) - _SEMITONE / 2:g}" width="{max(right - left, 1.5):.1f}"'
                f' height="{height:g}" rx="1.2" fill="{self.roll.color(line)}"/>'
            )

    def _ends(self, link: Arc) -> tuple[float, float, float, float]:
        before, after = link.before, link.after
        leaves = max(self.x(min(before.end, after.start)) - 2.5, self.x(before.start) + 1.5)
        return leaves, self.y(before.pitch), self.x(after.start) + 1.5, self.y(after.pitch)

    def _last_stretch(self, link: Arc) -> tuple[float, float, float, float]:
        """Over a long rest only the link's end is marked, so as not to cover other voices."""
        x1, y1, x2, y2 = self._ends(link)
        share = _MARKED / max(x2 - x1, _MARKED)
        return x2 - share * (x2 - x1), round(y2 - share * (y2 - y1), 1), x2, y2


def pitch_range(roll: Roll) -> range:
    """The roll's pitches with a margin, and at least an octave, so that a C is named."""
    pitches = [stroke.pitch for stroke in roll.strokes]
    margin = max(2, 7 - (max(pitches) - min(pitches)) // 2)
    return range(min(pitches) - margin, max(pitches) + margin + 1)


def draw(
    rolls: Sequence[Roll],
    *,
    contigs: bool = False,
    order: bool = False,
    links: bool = True,
    width: int = WIDTH,
) -> str:
    """A figure with the rolls one under the other, each wrapped at barlines to the width."""
    width, left = max(width, _LEAST_WIDTH), _MARGIN + AXIS_WIDTH
    room = width - left - _MARGIN
    shapes: list[str] = []
    top = _MARGIN
    for roll in rolls:
        title = 'font-size="14" font-weight="bold" fill="#1d2330"'
        shapes.append(_text(left, top + 12, _shortened(roll.title, room / 8), title))
        shapes.append(_text(left, top + 28, _shortened(labels.caption(roll), room / 5)))
        top += 28
        for row in _legend(roll, room):
            top += _RULER + 1
            shapes.append(f'<g transform="translate({left} {top})">{row}</g>')
        top += _MARGIN
        for system in _systems(roll, room, contigs, order):
            length = system.x(system.roll.end) + 0.5
            shapes += (
                f'<g transform="translate({_MARGIN} {top})">{system.axis()}</g>',
                f'<svg x="{left}" y="{top}" width="{length:.1f}" height="{system.height}">',
                *system.shapes(links=links),
                "</svg>",
            )
            top += system.height + _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}"'
            f' viewBox="0 0 {width} {top}" {FONT} fill="{labels.GREY}" role="img">',
            f"<title>{_escaped('; '.join(roll.title for roll in rolls))}</title>",
            f'<rect width="{width}" height="{top}" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _systems(roll: Roll, room: float, contigs: bool, order: bool) -> Iterator[System]:
    """Lines of about equal length on one scale. Only a very long bar is broken."""
    length = roll.end - roll.start
    count = ceil(length / short_step(roll) * _SHORT_STEP * (2 if order else 1) / room)
    longest = 1.1 * length / min(count, len(roll.strokes))  # long rests must not fill pages
    barlines = [*(bar.start for bar in roll.bars), roll.end]
    cuts = [roll.start]
    while cuts[-1] < roll.end:
        following = barlines[bisect_right(barlines, cuts[-1])]
        farthest = barlines[bisect_right(barlines, cuts[-1] + longest) - 1]
        too_long = following > cuts[-1] + 1.5 * longest
        cuts.append(cuts[-1] + longest if too_long else max(following, farthest))
    parts = divide(roll, cuts)
    scale = (room - 1) / max(part.end - part.start for part in parts)
    pitches = pitch_range(roll)
    for part in parts:
        yield System(part, scaled(part.start, scale, 0.5), pitches, contigs=contigs, order=order)


def scaled(start: float, scale: float, left: float) -> Callable[[float], float]:
    return lambda time: left + (time - start) * scale


def _legend(roll: Roll, room: float) -> list[str]:
    """Rows of samples and their meanings."""
    entries = {
        name: f'<path d="M0 -4h16" stroke="{roll.color(line)}" stroke-width="5"/>'
        for line, name in labels.legend(roll).items()
    }
    unsure, wrong = labels.link_counts(roll)
    if unsure:
        entries["unsure link"] = f'<path d="M4 -4h8" {_UNSURE}/>'
    if wrong:
        entries["wrong link"] = f'<path d="M0 -4h16{_cross(8, -4)}" {_WRONG}/>'
    rows: list[str] = []
    x = room
    for meaning, sample in entries.items():
        width = 30 + len(meaning) * _LETTER
        if x + width > room:
            rows.append("")
            x = 0
        rows[-1] += f'<g transform="translate({x:.0f} 0)">{sample}{_text(21, 0, meaning)}</g>'
        x += width
    return rows


def _link_path(
    link: Arc, role: str, ends: tuple[float, ...], look: str, crossed: bool = False
) -> str:
    x1, y1, x2, y2 = ends
    path = f"M{x1:.1f} {y1:g}L{x2:.1f} {y2:g}"
    if crossed:
        path += _cross((x1 + x2) / 2, (y1 + y2) / 2)
    return f'<path class="{role}" data-into="{link.after.position}" d="{path}" {look}/>'


def _cross(x: float, y: float) -> str:
    return f"M{x - 3.5:.1f} {y - 3.5:.1f}l7 7m0 -7l-7 7"


def _text(x: float, y: float, text: str, look: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:g}" {look}'.rstrip() + f">{_escaped(text)}</text>"


def _shortened(text: str, letters: float) -> str:
    return text if len(text) <= letters else text[: int(letters) - 1] + "…"


def _escaped(text: str) -> str:
    """XML has no way to write U+FFFE and U+FFFF."""
    return escape(printable(text)).translate({0xFFFE: "?", 0xFFFF: "?"})
