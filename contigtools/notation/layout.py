"""A score ready to be written, in any notation format."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from contigtools.music.meter import bar_quarters
from contigtools.music.piece import Barline, Direction, Note, Part, Piece
from contigtools.music.pitch import STEPS, step_alter_octave
from contigtools.music.players import Clef
from contigtools.music.report import Report
from contigtools.music.rhythm import reduced
from contigtools.music.voices import Separation

Beam = Literal["begin", "continue", "end", "forward hook", "backward hook"]
# As `staff_position` counts.
MIDDLE_LINES: dict[Clef, int] = {"G2": 34, "Gv2": 27, "C3": 28, "C4": 26, "F4": 22, "X": 34}


def staff_position(spelling: str) -> int:
    """Lines and spaces above C0."""
    step, _, octave = step_alter_octave(spelling)
    return 7 * octave + STEPS.index(step)


@dataclass(slots=True)
class Notehead:
    note: Note
    marks: str  # see `Head.marks`
    tied_back: bool
    tied_on: bool
    fingers: str = ""


class Curve(NamedTuple):
    """One end of a slur or phrase mark. Those that overlap on a staff have different levels."""

    kind: Literal["slur", "phrase"]
    level: int  # from 0
    starts: bool
    pair: int  # the same at both ends, and at no other in the score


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
    position: int | None = None  # of a rest that must keep clear of other layers
    fermata: bool = False  # over a rest; a note's is among its marks


Layer = list[Chord]  # fills its measure; grace chords stand before what they lead into


def sounding_between(chords: list[Chord], start: int, end: int) -> range:
    """Which of a layer's chords lie in that time, wholly or in part."""
    first, stop = (bisect_left(chords, time, key=attrgetter("time")) for time in (start, end))
    is_held = first and chords[first - 1].time + chords[first - 1].duration > start
    return range(first - bool(is_held), stop)


class Measure(NamedTuple):
    """The time between two barlines, so a repeat sign in mid-bar makes two measures."""

    start: int
    end: int
    barline: Barline | None  # the one that opens it; only the first may have none
    origin: int  # where its beats count from: before `start` in a pickup
    meter: str  # "" if there is none

    def is_full(self, quarter: int) -> bool:
        """Whether it has a meter, and lasts what that says."""
        return bool(self.meter) and reduced(self.end - self.start, quarter) == bar_quarters(
            self.meter
        )


@dataclass(slots=True)
class Staff:
    part: Part  # with `staff` above 1, it belongs to the instrument of the staff above
    has_streams: bool  # else it holds one voice, or one hand
    entries: list[
        tuple[int, int]
    ]  # (time, voice): where each voice or stream on it starts; see `by_hand`
    measures: list[list[Layer]]  # one or more layers each; a tie stays in the layer of that index
    clefs: list[tuple[int, Clef]]  # where each starts; the first at the start of the staff
    directions: list[Direction] = field(default_factory=list)  # in time order; no rest fermatas
    first_measure: int = 0  # the index in `Layout.measures`; above 0 only for a split stream

    @property
    def has_drums(self) -> bool:
        return self.clefs[0][1] == "X"

    def clef_at(self, time: int) -> Clef:
        return self.clefs[bisect_right(self.clefs, time, key=itemgetter(0)) - 1][1]


@dataclass(slots=True)
class Layout:
    """Signs, annotations and references need no laying out: take them from the score."""

    score: Piece  # notated
    separation: Separation
    measures: list[Measure]
    closing: Barline | None
    staves: list[Staff]  # from the top
    notes: list[Note]  # as its noteheads hold them, in the order of the piece's
    voices: list[int]  # the entry of each of the piece's notes
    is_split: bool  # each staff is to be written as a score of its own
    report: Report
    is_part: bool = False  # the staves are one player's, out of a larger score

    @property
    def instruments(self) -> list[list[Staff]]:
        """The staves of each, from the top."""
        instruments: list[list[Staff]] = []
        for staff in self.staves:
            if staff.part.staff == 1:
                instruments.append([])
            instruments[-1].append(staff)
        return instruments
