"""Drums: strokes with no pitch. They are never separated, and pass through on their own staff."""

from typing import NamedTuple

from contigtools.music.piece import Note, Piece
from contigtools.music.pitch import midi_number


class Drum(NamedTuple):
    name: str
    place: str  # on the staff, as a kern pitch under a treble clef
    shape: str = "normal"  # of the notehead, by MusicXML's name


# By General MIDI key. Of those that are drawn alike, the first is the usual one.
KIT = {
    38: Drum("Snare Drum", "cc"),
    36: Drum("Bass Drum", "f"),
    35: Drum("Acoustic Bass Drum", "e"),
    37: Drum("Side Stick", "cc", "x"),
    40: Drum("Electric Snare", "cc"),
    41: Drum("Low Floor Tom", "g"),
    42: Drum("Closed Hi-Hat", "gg", "x"),
    43: Drum("High Floor Tom", "a"),
    44: Drum("Pedal Hi-Hat", "d", "x"),
    45: Drum("Low Tom", "b"),
    46: Drum("Open Hi-Hat", "gg", "circle-x"),
    47: Drum("Low-Mid Tom", "dd"),
    48: Drum("High-Mid Tom", "ee"),
    49: Drum("Crash Cymbal", "aa", "x"),
    51: Drum("Ride Cymbal", "ff", "x"),
    50: Drum("High Tom", "ff"),
    57: Drum("Crash Cymbal 2", "bb", "x"),
    39: Drum("Hand Clap", "b", "x"),
    52: Drum("China Cymbal", "bb", "circle-x"),
    53: Drum("Ride Bell", "ff", "diamond"),
    54: Drum("Tambourine", "b", "triangle"),
    55: Drum("Splash Cymbal", "aa", "diamond"),
    56: Drum("Cowbell", "ee", "triangle"),
    58: Drum("Vibraslap", "bb", "triangle"),
    59: Drum("Ride Cymbal 2", "dd", "x"),
    60: Drum("High Bongo", "ee", "diamond"),
    61: Drum("Low Bongo", "dd", "diamond"),
    62: Drum("Muted High Conga", "b", "square"),
    63: Drum("Open High Conga", "b", "diamond"),
    64: Drum("Low Conga", "a", "diamond"),
    65: Drum("High Timbale", "dd", "square"),
    66: Drum("Low Timbale", "a", "square"),
    67: Drum("High Agogo", "ff", "triangle"),
    68: Drum("Low Agogo", "dd", "triangle"),
    69: Drum("Cabasa", "ee", "x"),
    70: Drum("Maracas", "ee", "cross"),
    71: Drum("Short Whistle", "bb", "square"),
    72: Drum("Long Whistle", "bb", "diamond"),
    73: Drum("Short Guiro", "g", "x"),
    74: Drum("Long Guiro", "g", "circle-x"),
    75: Drum("Claves", "a", "x"),
    76: Drum("High Wood Block", "a", "triangle"),
    77: Drum("Low Wood Block", "g", "triangle"),
    78: Drum("Muted Cuica", "g", "square"),
    79: Drum("Open Cuica", "g", "diamond"),
    80: Drum("Muted Triangle", "aa", "cross"),
    81: Drum("Open Triangle", "aa", "triangle"),
}
FOR_THE_FEET = (35, 36, 44)


def drum_of(key: int) -> Drum:
    return KIT.get(key) or Drum(f"Percussion {key}", "dd", "cross")


def key_at(place: str, shape: str = "normal") -> int:
    """The drum that is usually drawn so, where the source names none."""
    return max(KIT, key=lambda key: 2 * (KIT[key].place == place) + (KIT[key].shape == shape))


def as_drum(note: Note, key: int | None = None, place: str = "") -> None:
    """Make a note a stroke: on that drum or the one at that place, and there or at the drum's."""
    place = place.rstrip("#-")
    note.drum = key_at(place) if key is None else key
    note.spelling = place or drum_of(note.drum).place
    note.pitch = midi_number(note.spelling)


def set_drums_aside(piece: Piece) -> None:
    """For a reader that has put them among the notes."""
    if drums := [note for note in piece.notes if note.drum is not None]:
        piece.notes, piece.drums = [note for note in piece.notes if note.drum is None], drums
