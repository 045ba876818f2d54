"""What a tune holds, in the order of the file, before it has times."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from contigtools.errors import InputError
from contigtools.formats.abc.values import Key
from contigtools.limits import MAX_NOTES
from contigtools.music.piece import SignKind
from contigtools.music.rhythm import Ratio

_MAX_EVENTS = 2 * MAX_NOTES
# "&" goes back to start an overlay, "(&" and "&)" bound a long one, "meet" lines the voices up.
MarkKind = SignKind | Literal["bar", "text", "&", "(&", "&)", "meet"]


class Pitch:
    """A notehead, as it sounds."""

    __slots__ = ("drum", "has_accidental", "number", "share", "spelling", "step", "tied")

    def __init__(self, step: int, has_accidental: bool, number: int, spelling: str) -> None:
        self.step = step  # as written, above C0
        self.has_accidental = has_accidental
        self.number = number
        self.spelling = spelling
        self.share: Ratio = (1, 1)  # of its chord's length
        self.drum: int | None = None
        self.tied = False


class TuneChord:
    """Notes that start together, or a rest."""

    time = layer = 0
    grace = ""  # in kern: "q" with a slash, "qq" without
    grace_order = 0
    decorations: tuple[str, ...] = ()  # names, and quoted texts with their opening quote
    lyrics: tuple[str, ...] = ()

    def __init__(self, voice: Voice, length: Ratio) -> None:
        self.voice = voice
        self.length = length
        self.key = voice.key
        self.pitches: list[Pitch] = []
        self.slurs: list[tuple[int, bool]] = []  # a number, and whether it starts here


class Mark:
    """Anything that takes no time."""

    time = 0
    passage = 0  # the time at which the voices last met

    def __init__(self, voice: Voice, kind: MarkKind, text: str = "") -> None:
        self.voice = voice
        self.kind = kind
        self.text = text


class Voice:
    """What a voice's fields have set so far. It starts as a copy of what the header has set."""

    name = ""
    merges = False  # onto the staff of the voice before it
    stem = 0
    program: int | None = None
    channel = 0
    unpitched = False
    unit: Ratio = (1, 2)
    meter = ("", "")  # and its symbol
    key = Key()
    octave = clef_octave = 0
    transposition = (0, 0)  # steps and semitones
    propagation = "pitch"  # of accidentals: "pitch", "octave" or "not"


class Score:
    """All that has been read of a tune."""

    def __init__(self) -> None:
        self.events: list[TuneChord | Mark] = []
        self.voices: dict[str, Voice] = {}
        self.layouts: list[str] = []  # the %%score directives
        self.programs: dict[int, int] = {}  # by MIDI channel
        self.references: list[tuple[str, str]] = []
        self.left_out: Counter[str] = Counter()
        self.notes = self.slurs = self.strays = 0
        self.first_stray = ""

    def add(self, event: TuneChord | Mark) -> None:
        if len(self.events) >= _MAX_EVENTS:
            raise InputError(f"more than {_MAX_EVENTS:,} notes, rests, barlines and signs")
        self.events.append(event)

    def skip(self, stray: str, around: str = "") -> None:
        """Note something that is not ABC."""
        if not self.strays:
            self.first_stray = repr(stray[:40]) + f" in {around.strip()!r}" * bool(around)
        self.strays += 1
