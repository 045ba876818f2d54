"""A `PrettyMIDI`. Its file gives the tempo, bars, sounds and controllers; its lists the notes."""

from copy import copy
from io import BytesIO
from typing import Any

from contigtools.errors import InputError
from contigtools.formats.midi.reader import read
from contigtools.limits import MAX_NOTES
from contigtools.music.piece import Note, Piece, Touch


def from_pretty_midi(midi: Any) -> Piece:
    """The pitched notes, an instrument after another, each in the order of its list.

    A file would lose that order, and confuse the ends of overlapping notes of one pitch.
    """
    if sum(len(instrument.notes) for instrument in midi.instruments) > MAX_NOTES:
        raise InputError(f"more than {MAX_NOTES:,} notes")
    numbered, file = copy(midi), BytesIO()
    numbered.instruments = list(map(copy, midi.instruments))
    for number, instrument in enumerate(numbered.instruments):
        instrument.name = str(number)
    try:
        numbered.write(file)
    except (TypeError, ValueError) as error:
        raise InputError(f"pretty_midi cannot write this as MIDI: {error}") from None
    piece = read(file.getvalue(), "midi")
    channels = {note.part: note.touch.channel for note in piece.notes if note.touch}
    piece.notes, piece.notices, piece.source = [], [], "midi"
    for number, part in sorted(piece.parts.items(), key=lambda item: int(item[1].name)):
        instrument = midi.instruments[int(part.name)]
        piece.parts[number] = part._replace(name=instrument.name)
        for each in instrument.notes:
            onset, end = (int(midi.time_to_tick(time)) for time in (each.start, each.end))
            if end < onset:
                raise InputError(f"a note at {each.start:g} seconds ends before it starts")
            touch = Touch(channels.get(number, 0), int(each.velocity))
            length = max(end - onset, int(each.end > each.start))
            note = Note(onset, length, int(each.pitch), number, touch=touch)
            note.grace_order = -(not length)
            piece.notes.append(note)
            piece.length = max(piece.length, onset + length)
    return piece
