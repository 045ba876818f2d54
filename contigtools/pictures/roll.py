"""What every picture shows: a piece's notes, links, bars and contigs on one time axis.

Times are quarter notes, or seconds for a performance. A performance has the bars of its quantised
score, which are the ones that `connect` writes.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from os.path import basename
from typing import Literal, NamedTuple

from contigtools.errors import InputError
from contigtools.metrics.evaluation import evaluate, links_of
from contigtools.metrics.reference import Reference
from contigtools.music import meter
from contigtools.music.piece import Part, Piece
from contigtools.music.voices import Separation
from contigtools.notation.notating import notate
from contigtools.notation.palette import hand_color, voice_color
from contigtools.separation.groups import is_for_two_hands, is_line, notes_by_part
from contigtools.separation.naming import by_hand, parts_of_voices
from contigtools.separation.observing import View, views
from contigtools.timing.interpolation import through

UNSURE_BELOW = 0.9

Kind = Literal["voice", "stream", "fragment"]
Clock = Callable[[int], float]


class Stroke(NamedTuple):
    """A note or, in a picture of fragments, the part of one that lies in a contig."""

    start: float
    end: float
    pitch: int
    line: int  # its voice, stream or fragment
    position: int  # of the note in `Piece.notes`


class Arc(NamedTuple):
    """A link, as it is drawn."""

    before: Stroke
    after: Stroke
    unsure: bool = False
    wrong: bool = False


class Span(NamedTuple):
    """A bar or a contig."""

    start: float
    end: float
    label: str
    step: int = 0  # of the connection that joined a contig to the one before; 0 if none did


@dataclass(slots=True)
class Roll:
    piece: Piece
    separation: Separation
    score: Piece  # the same notes in the same order, spelled and in bars
    title: str
    kind: Kind
    performed: bool
    judged: bool  # the true parts are known, so a link that is not marked wrong is right
    start: float
    end: float
    strokes: list[Stroke] = field(default_factory=list)  # in time order, as are the other lists
    links: list[Arc] = field(default_factory=list)
    bars: list[Span] = field(default_factory=list)
    contigs: list[Span] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # of the lines, if they are voices

    def color(self, line: int) -> str:
        """Hands have colours of their own, unless other instruments would share them."""
        is_piano = self.kind == "voice" and self.separation.hands[0] and not self.separation.groups
        return hand_color(line) if is_piano else voice_color(line)


def build(
    piece: Piece,
    separation: Separation,
    *,
    bars: tuple[int, int] | None = None,
    title: str | None = None,
    reference: Reference | None = None,
    judge: bool = True,
    unsure_below: float = UNSURE_BELOW,
    hands: bool = False,
) -> Roll:
    """The roll of a piece: of its voices or, if it has none, of its contigs' fragments.

    Links are judged by the reference or else, if `judge`, by the piece's own parts. Of several
    groups, the first that was separated has its contigs' boundaries drawn. With `hands`, all
    the notes of a hand are drawn as one voice.
    """
    if not piece.notes:
        raise InputError("there are no notes to draw")
    performed, notes = piece.is_performed, piece.notes
    clock = meter.seconds(piece) if performed else lambda time: time / piece.ticks_per_quarter
    cut = [view for view in views(piece, separation.groups) if view.contigs]

    def stroke(position: int, line: int, start: int, end: int) -> Stroke:
        return Stroke(clock(start), clock(end), notes[position].pitch, line, position)

    kind: Kind
    judged, names = False, {}
    if separation.is_connected:
        drawn = by_hand(piece, separation) if hands else separation
        names = {voice: part.name for voice, part in parts_of_voices(piece, drawn).items()}
        kind = "stream" if drawn.streams else "voice"
        judged = reference is not None or (judge and _can_judge(piece, separation))
        wrong = evaluate(piece, separation, reference).wrong_links if judged else []
        misled = {link.after for link in wrong}
        strokes = [
            stroke(position, voice, note.onset, note.onset + note.duration)
            for position, (note, voice) in enumerate(zip(notes, drawn.voices, strict=True))
        ]
        doubts = [each is not None and each < unsure_below for each in separation.confidences]
        links = [
            Arc(strokes[before], strokes[after], doubts[after], after in misled)
            for before, after in links_of(piece, separation)
        ]
    else:
        kind, links = "fragment", []
        strokes = [
            stroke(at, separation.fragments[at] or 1, note.onset, note.onset + note.duration)
            for at, note in enumerate(notes)
            if not (note.duration and separation.contigs[at])
        ]
        for _, _, texture, positions, contigs, _ in cut:
            for start, end, fragments in contigs:
                for line, fragment in enumerate(fragments, 1):
                    spans = ((i, texture.onsets[i], texture.ends[i]) for i in fragment)
                    parts = [
                        stroke(positions[i], line, max(start, a), min(end, b)) for i, a, b in spans
                    ]
                    strokes += parts
                    links += (Arc(before, after) for before, after in pairwise(parts))

    strokes.sort()
    links.sort(key=lambda link: link.after)
    score = notate(piece, separation.voices)
    bar_spans = _bar_spans(piece, score, clock, max(stroke.end for stroke in strokes))
    roll = Roll(
        piece,
        separation,
        score,
        title or _title(piece),
        kind,
        performed,
        judged,
        min(strokes[0].start, bar_spans[0].start),
        bar_spans[-1].end,
        strokes,
        links,
        bar_spans,
        _contig_spans(cut[0], separation, clock) if cut else [],
        names,
    )
    return _excerpt(roll, *bars) if bars else roll


def divide(roll: Roll, cuts: Sequence[float]) -> list[Roll]:
    """A roll from each cut to the next. What lies over a cut is in the rolls on both sides."""
    rolls = [
        replace(roll, start=start, end=end, strokes=[], links=[], bars=[], contigs=[])
        for start, end in pairwise(cuts)
    ]

    def over(start: float, end: float) -> list[Roll]:
        first = bisect_right(cuts, start) - 1
        if start == end == roll.end == cuts[-1]:  # a grace note after the last note
            return rolls[-1:]
        return rolls[max(first, 0) : max(bisect_left(cuts, end), first + 1)]

    for stroke in roll.strokes:
        for part in over(stroke.start, stroke.end):
            part.strokes.append(stroke)
    for link in roll.links:
        for part in over(min(link.before.end, link.after.start), link.after.end):
            part.links.append(link)
    for bar in roll.bars:
        for part in over(bar.start, bar.end):
            part.bars.append(bar)
    for contig in roll.contigs:
        for part in over(contig.start, contig.end):
            part.contigs.append(contig)
    return rolls


def short_step(roll: Roll) -> float:
    """The time from one note to the next in the piece's quick passages. It sets the scale."""
    steps = sorted(after.start - before.start for before, after, *_ in roll.links)
    steps = steps[bisect_right(steps, 0.07 if roll.performed else 0) :]
    return steps[len(steps) // 5] if steps else (roll.end - roll.start) / 8


def _can_judge(piece: Piece, separation: Separation) -> bool:
    """Whether the source has parts to judge voices by.

    A staff or track full of chords is none, nor are the two staves of a keyboard.
    """
    parts = {part: notes for part, notes in notes_by_part(piece.notes).items() if part}
    is_grand_staff = len(parts) == 2 and is_for_two_hands(piece.parts.get(max(parts), Part()))
    if len(parts) < 2 or is_grand_staff or separation.groups or any(separation.hands):
        return False
    return all(map(is_line, parts.values()))


def _title(piece: Piece) -> str:
    records = dict(reversed(piece.references))
    titles = (text for key, text in piece.references if key.split("@")[0] == "OTL" and text)
    return ", ".join(filter(None, [next(titles, basename(piece.name)), records.get("SCT")]))


def _bar_spans(piece: Piece, score: Piece, clock: Clock, end: float) -> list[Span]:
    bars = meter.Bars(score)
    if score is piece:
        starts = list(map(clock, bars.starts))
    else:
        pairs = list(zip(score.notes, piece.notes, strict=True))
        points = [(written.onset, clock(note.onset)) for written, note in pairs]
        last = max(written.onset + written.duration for written, _ in pairs)
        starts = list(map(through([*points, (last, end)]), bars.starts))
        starts[0] = min(starts[0], *(time for _, time in points))
    starts = starts[: max(bisect_left(starts, end), 1)]
    ends = [*starts[1:], end if end > starts[-1] else starts[-1] + 1]
    return [Span(*bar) for bar in zip(starts, ends, bars.labels, strict=False)]


def _contig_spans(view: View, separation: Separation, clock: Clock) -> list[Span]:
    steps = {boundary: step for step, boundary in enumerate(separation.order, 1)}
    return [
        Span(clock(contig.start), clock(contig.end), str(number), steps.get(number - 1, 0))
        for number, contig in enumerate(view.contigs, view.contigs_before + 1)
    ]


def _excerpt(roll: Roll, first: int, last: int) -> Roll:
    """The first run of bars with numbers from `first` to `last`."""
    chosen: list[Span] = []
    for bar in roll.bars:
        if first <= meter.leading_number(bar.label, -1) <= last:
            chosen.append(bar)
        elif chosen:
            break
    if not chosen:
        known = f"{roll.bars[0].label} to {roll.bars[-1].label}"
        raise InputError(f"there is no bar {first}: the bars run from {known}")
    excerpt = divide(roll, [chosen[0].start, chosen[-1].end])[0]
    if not excerpt.strokes:
        raise InputError("there are no notes to draw in those bars")
    return excerpt
