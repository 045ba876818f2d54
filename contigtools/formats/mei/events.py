"""A movement as it is first read: timed, but with pitches and markings still to be worked out."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.definitions import StaffState, WrittenKey
from contigtools.music.piece import Note
from contigtools.music.rhythm import Ratio
from contigtools.music.written.parts import WrittenBar, WrittenPart


@dataclass(slots=True, eq=False)
class Tone:
    """A <note>."""

    element: Element
    event: LayerEvent
    tied_back: bool = False
    tied_on: bool = False
    marks: list[str] = field(default_factory=list)
    fingers: list[str] = field(default_factory=list)
    octave: str = ""  # as written
    ottava: int = 0  # octaves that an octave line adds
    alter: int = 0
    implied_by: str = ""  # "key" or "bar", if the note does not state its accidental
    repeats: Tone | None = None  # under a repeat sign
    note: Note | None = None  # once its pitch is known

    def staff(self) -> str:
        """The @n of the staff that it is printed on."""
        event = self.event
        return self.element.get("staff") or event.element.get("staff") or event.place.state.name

    def step(self) -> str:
        return (self.element.get("pname.ges") or self.element.get("pname", "")).upper()

    def position(self) -> tuple[str | None, ...]:
        """What a note tied to it has in common with it."""
        get = self.element.get
        return get("pname"), get("oct"), get("tab.course"), get("tab.fret")


@dataclass(slots=True, eq=False)
class LayerEvent:
    """A note, chord, rest or space."""

    element: Element
    place: StaffBar
    layer: str
    onset: int  # in the bar
    length: int
    rhythm: str = ""
    tuplet: Ratio = (1, 1)
    grace: str = ""  # its mark in kern
    grace_order: int = 0
    drums: bool = False
    tones: list[Tone] = field(default_factory=list)


class Seat(NamedTuple):
    """Where a staff is in the piece."""

    part: WrittenPart
    staff: int  # within the part, from 1


@dataclass(slots=True, eq=False)
class StaffBar:
    """One staff in one measure."""

    state: StaffState  # as at the bar's start
    seat: Seat
    bar: WrittenBar
    index: int  # of the measure in its movement
    events: list[LayerEvent] = field(default_factory=list)
    keys: list[tuple[int, WrittenKey]] = field(default_factory=list)  # changes within the bar

    def key_at(self, time: int) -> WrittenKey | None:
        changes = bisect_right(self.keys, time, key=itemgetter(0))
        return self.keys[changes - 1][1] if changes else self.state.key


@dataclass(slots=True)
class ScoreBar:
    """A <measure>."""

    number: str
    staves: dict[str, StaffBar] = field(default_factory=dict)  # by @n
    controls: list[Element] = field(default_factory=list)

    def events(self) -> list[LayerEvent]:
        """Those of all staves, in time order."""
        events = [event for place in self.staves.values() for event in place.events]
        return sorted(events, key=attrgetter("onset"))


def in_measure(error: InputError, number: str, place: int) -> InputError:
    """The error with its measure's number, or else the measure's place in the movement."""
    return InputError(f"measure {repr(number[:20]) if number else place}: {error.cause}")
