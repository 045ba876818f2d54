"""A piece: what was read. Only its reader fills it in; later stages make new values.

Times are whole ticks from the start, so they are exact. Notation is held in kern's vocabulary,
whatever the source.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from contigtools.music.parts import Part as Part
from contigtools.music.report import Report
from contigtools.music.voices import Separation

SignKind = Literal[
    "meter",  # "3/4"
    "mensuration",  # the sign drawn for the meter: "c", "c|", "O"
    "key_signature",  # "f#c#"; "" for no accidentals
    "key",  # "G", "c#" (minor), "d:dor"
    "tempo",  # quarter notes a minute: "72", "117.1875"
    "tempo_words",  # "Allegro"
    "section",  # a label, "A", or an expansion list, "[A,A,B]"
    "ending",  # a numbered ending starts, "1"; "" where the last one stops
    "rehearsal",  # a rehearsal mark: "B"
    "landmark",  # "segno" or "coda"
    "jump",  # words that end the music before them: "D.S. al Coda", "To Coda", "Fine"
]
DirectionKind = Literal[
    "dynamic",  # "mf"
    "hairpin",  # "<" or ">" where it starts, "[" or "]" where it stops
    "words",  # "dolce"
    "pedal",  # "ped" where it goes down, "Xped" where it comes up
    "octave",  # "8va", "8ba", "15ma" or "15ba" where a line starts; with "X" in front, its end
    "rest_fermata",
    "solo",  # a note starts while a written rest stands on its staff; no text
]


class SpanEnd(NamedTuple):
    """One end of a slur or phrase mark; both ends have the same `number`, unique in the piece."""

    kind: Literal["slur", "phrase"]
    number: int
    starts: bool


class Head(NamedTuple):
    """One written notehead. A tied note has several."""

    duration: int
    rhythm: str = ""  # as written ("4.", "3%2"; a grace note's drawn value); "" if unknown
    marks: str = ""  # kern signifiers other than rhythm, pitch, tie, slur, beam and stem
    spans: tuple[SpanEnd, ...] = ()
    lyrics: tuple[str, ...] = ()  # a syllable a verse, hyphenated as in **text: "Ky-", "-e_"
    fingers: str = ""  # "3", or "4-5" for a change on the key


class Touch(NamedTuple):
    """How a MIDI note was played."""

    channel: int  # counted on through the ports: 16 is the first of the second port
    velocity: int
    release_velocity: int = 0
    shift: int = 0  # semitones from its key to its pitch, by the channel's coarse tuning
    events_after: int = 0  # its channel's events that follow the note-on within the tick
    events_after_release: int = 0


class Played(NamedTuple):
    """When a key went down and came up, in seconds."""

    onset: float
    end: float | None = None


@dataclass(slots=True)
class Note:
    """A sounding note, with its ties merged."""

    onset: int
    duration: int  # 0 for a grace note, whose onset is that of the note it leads into
    pitch: int  # MIDI number, as it sounds
    part: int = 0  # the source's spine, staff or track, 1 at the top; 0 if unknown
    layer: int = 0  # the sub-spine or voice within the part, 0 for the first
    spelling: str = ""  # kern pitch at sounding pitch ("cc#", "BB-"); "" if unknown
    heads: tuple[Head, ...] = ()  # their durations add up to the note's; () if never written
    staff: int = 0  # the staff it is printed on, 1 at the top; 0 if unknown
    stem: int = 0  # 1 up, -1 down, 0 unknown
    grace_order: int = 0  # grace notes only: -1 just before the onset, -2 before that, and so on
    touch: Touch | None = None
    extra: tuple[str, ...] = ()  # cells of the piece's `extra_columns`
    pin: int = 0  # the voice that the user wants it in, or one of `HAND_PINS`; 0 for none
    played: Played | None = None  # in a performance, also once it is put into bars
    drum: int | None = None  # General MIDI's key; the pitch is then only a place on the staff


class Barline(NamedTuple):
    time: int
    number: str = ""  # of the bar that it opens: "12", "12a"
    style: str = ""  # what follows the number in kern: ":|!", "||", "-"; "=" for a final barline


class Sign(NamedTuple):
    """Something that holds for the whole score from `time` on."""

    time: int
    kind: SignKind
    text: str


class Direction(NamedTuple):
    """A marking that belongs to some parts rather than to one note."""

    time: int
    kind: DirectionKind
    text: str
    parts: tuple[int, ...]


class Annotation(NamedTuple):
    """A spine that describes the whole score, such as **harm."""

    name: str  # without the asterisks
    tokens: list[tuple[int, str]]  # time and text


class MidiEvent(NamedTuple):
    """A MIDI event that is not a pitched note: tempo, pedal, program, a drum stroke."""

    time: int
    part: int  # the first of its track, or of its channel there; 0 if that has no pitched notes
    data: bytes
    track: int = 0  # from 1; 0 if unknown
    port: int = 0

    @property
    def is_stroke(self) -> bool:
        """A Note On with a velocity, which here can only be a drum's."""
        return self.data[0] & 0xF0 == 0x90 and self.data[2] > 0


@dataclass(slots=True)
class Piece:
    """Notes and all that goes with them. Every list but those of notes is in time order."""

    name: str
    ticks_per_quarter: int
    notes: list[Note]
    length: int = 0  # closing rests included
    barlines: list[Barline] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    references: list[tuple[str, str]] = field(default_factory=list)  # ("OTL", "Fugue 2")
    parts: dict[int, Part] = field(default_factory=dict)  # by number; not all need be described
    extra_columns: tuple[str, ...] = ()  # a table's unknown columns, passed through
    midi_events: list[MidiEvent] | None = None  # None unless the source was MIDI
    source: str = ""  # the format that it was first read from
    is_performed: bool = False  # onsets and durations are as played, not as written
    was_grouped: bool = False  # its parts are voices that we found with the instruments apart
    recorded: Separation | None = None  # the one that came in the file with these notes
    unvoiced_line: int = 0  # the first without a voice, in a table that gives other notes one
    left_out: Counter[str] = field(default_factory=Counter)  # to report: {"ossia notes": 3}
    notices: list[str] = field(default_factory=list)  # anything else to tell the user, a line each
    drums: list[Note] = field(default_factory=list)  # a score's; MIDI's are among its events

    @property
    def report(self) -> Report:
        return Report(+self.left_out, tuple(self.notices))


def reading_order(note: Note) -> tuple[int, int, int, int]:
    """Sort key: by onset, grace notes first, a chord from the top, the longer of a unison first."""
    return note.onset, note.grace_order, -note.pitch, -note.duration
