"""A score ready to be written, in any notation format."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from contigtools.music.piece import Barline, Direction, Note, Part, Piece
from contigtools.music.players import Clef
from contigtools.music.report import Report
from contigtools.music.voices import Separation

Beam = Literal["begin", "continue", "end", "forward hook", "backward hook"]


@dataclass(slots=True)
class Notehead:
    note: Note
    marks: str  # see `Head.marks`
    tied_back: bool
    tied_on: bool


class Curve(NamedTuple):
    """One end of a slur or phrase mark. Those that overlap on a staff have different levels."""

    kind: Literal["slur", "phrase"]
    level: int  # from 0
    starts: bool


@dataclass(slots=True)
class Chord:
    """What stands on one stem, or a rest if it has no heads. It never crosses a barline."""

    time: int
    duration: int  # 0 for grace notes
    rhythm: str  # kern; see `rhythm.drawn_value`. A grace note's may be empty
    heads: list[Notehead]  # from the top
    beams: tuple[Beam, ...] = ()  # from the eighths' beam inwards
    curves: tuple[Curve, ...] = ()  # ends before starts
    lyrics: tuple[str, ...] = ()  # see `Head.lyrics`
    stem: int = 0  # 1 up, -1 down; 0 leaves it to the engraver
    hidden: bool = False  # a rest that only fills a further layer
    fermata: bool = False  # over a rest; a note's is among its marks


Layer = list[Chord]  # fills its measure; grace chords stand before what they lead into


class Measure(NamedTuple):
    """The time between two barlines, so a repeat sign in mid-bar makes two measures."""

    start: int
    end: int
    barline: Barline | None  # the one that opens it; only the first may have none
    origin: int  # where its beats count from: before `start` in a pickup
    meter: str  # "" if there is none


@dataclass(slots=True)
class Staff:
    part: Part  # with `staff` above 1, it belongs to the instrument of the staff above
    has_streams: bool  # else it holds one voice
    entries: list[tuple[int, int]]  # (time, voice): where each voice or stream on it starts
    measures: list[list[Layer]]  # one or more layers each; a tie stays in the layer of that index
    clefs: list[Clef]  # the one in force in each measure
    directions: list[Direction] = field(default_factory=list)  # in time order; no rest fermatas
    first_measure: int = 0  # the index in `Layout.measures`; above 0 only for a split stream


@dataclass(slots=True)
class Layout:
    """Signs, annotations and references need no laying out: take them from the score."""

    score: Piece  # notated
    separation: Separation
    measures: list[Measure]
    closing: Barline | None
    staves: list[Staff]  # from the top
    notes: list[Note]  # as its noteheads hold them, in the order of the piece's
    voices: list[int]  # the voice or stream of each of the piece's notes
    is_split: bool  # each staff is to be written as a score of its own
    report: Report
