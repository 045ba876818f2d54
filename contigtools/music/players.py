"""The singers and instruments that parts are written for."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from contigtools.music.instruments import SINGER, instrument_of
from contigtools.music.piece import Part
from contigtools.music.pitch import Interval, midi_number

Clef = Literal["G2", "Gv2", "C3", "C4", "F4", "X"]  # Gv2 sounds an octave lower; X is for drums


class Performer(NamedTuple):
    name: str
    program: int
    compass: range  # of written pitches
    clefs: tuple[Clef, ...] = ()  # the usual one first
    transposition: Interval = (0, 0)  # from written to sounding pitch

    @property
    def is_singer(self) -> bool:
        return self.program == SINGER.program

    @property
    def middle(self) -> int:
        return self.compass[len(self.compass) // 2] + self.transposition[1]

    def beyond(self, pitch: int) -> int:
        """Semitones by which a sounding pitch lies above the range, or below it (negative)."""
        written = pitch - self.transposition[1]
        return max(written - self.compass[-1], 0) + min(written - self.compass[0], 0)


def _player(
    name: str, program: int, compass: str, *clefs: Clef, sounds: Interval = (0, 0)
) -> Performer:
    lowest, highest = map(midi_number, compass.split())
    return Performer(name, program, range(lowest, highest + 1), clefs, sounds)


_IN_B_FLAT, _IN_F, _OCTAVE_BELOW = (-1, -2), (-4, -7), (-7, -12)
# Programs, transpositions and lowest notes are music21's, which takes a second to import.
# It has no highest notes or clefs, and no ranges for singers.
PLAYERS = {
    player.name.lower(): player
    for player in (
        _player("Soprano", SINGER.program, "A aa", "G2"),
        _player("Mezzo-Soprano", SINGER.program, "G gg", "G2"),
        _player("Alto", SINGER.program, "F ee", "G2"),
        _player("Tenor", SINGER.program, "BB- a", "Gv2"),
        _player("Baritone", SINGER.program, "FF f", "F4"),
        _player("Bass", SINGER.program, "DD e", "F4"),
        _player("Piccolo", 72, "d cccc", "G2", sounds=(7, 12)),
        _player("Flute", 73, "c cccc", "G2"),
        _player("Recorder", 74, "f ggg", "G2"),
        _player("Oboe", 68, "B- fff", "G2"),
        _player("English Horn", 69, "B fff", "G2", sounds=_IN_F),
        _player("Clarinet", 71, "E ggg", "G2", sounds=_IN_B_FLAT),
        _player("Bass Clarinet", 71, "E- ggg", "G2", sounds=(-8, -14)),
        _player("Bassoon", 70, "BBB- cc", "F4", "C4"),
        _player("Contrabassoon", 70, "BBB- a", "F4", "C4", sounds=_OCTAVE_BELOW),
        _player("Soprano Saxophone", 64, "B- fff", "G2", sounds=_IN_B_FLAT),
        _player("Alto Saxophone", 65, "B- fff", "G2", sounds=(-5, -9)),
        _player("Tenor Saxophone", 66, "B- fff", "G2", sounds=(-8, -14)),
        _player("Baritone Saxophone", 67, "B- fff", "G2", sounds=(-12, -21)),
        _player("Trumpet", 56, "F# ccc", "G2", sounds=_IN_B_FLAT),
        _player("Horn", 60, "CC ccc", "G2", "F4", sounds=_IN_F),
        _player("Trombone", 57, "EE cc", "F4", "C4"),
        _player("Bass Trombone", 57, "BBB- g", "F4"),
        _player("Tuba", 58, "DDD f", "F4"),
        _player("Violin", 40, "G eeee", "G2"),
        _player("Viola", 41, "C eee", "C3", "G2"),
        _player("Cello", 42, "CC aa", "F4", "C4", "G2"),
        _player("Double Bass", 43, "EE gg", "F4", "C4", "G2", sounds=_OCTAVE_BELOW),
        _player("Guitar", 24, "E bbb", "G2", sounds=_OCTAVE_BELOW),
    )
}


def parts_for(players: Sequence[Performer]) -> list[Part]:
    """Players of one kind are numbered: "Soprano 1", "Soprano 2"."""
    names = [player.name for player in players]
    return [
        Part(
            f"{name} {names[: at + 1].count(name)}" if names.count(name) > 1 else name,
            name,
            player.program,
            transposition=player.transposition,
        )
        for at, (name, player) in enumerate(zip(names, players, strict=True))
    ]


def clefs_of(part: Part) -> tuple[Clef, ...]:
    """The clefs that the part's player reads; none if that is unknown."""
    instrument = instrument_of(part)
    named = [re.sub(r"[ .0-9]+$", "", name).lower() for name in (part.instrument, part.name)]
    player = next(filter(None, map(PLAYERS.get, named)), None)
    if instrument and not (player and player.is_singer == (instrument == SINGER)):
        player = PLAYERS.get(instrument.name.lower())
    if not player or player.transposition == part.transposition:
        return player.clefs if player else ()
    if (player.clefs, player.transposition, part.transposition) == (("G2",), _OCTAVE_BELOW, (0, 0)):
        return ("Gv2",)
    return ()
