"""Reads who plays a part."""

import re
from xml.etree.ElementTree import Element

from contigtools.formats.musicxml.markings import plain
from contigtools.music.instruments import instrument_named, name_for_sound
from contigtools.music.piece import Part

# What notation programs write where the user named no instrument.
_PLACEHOLDER = re.compile(
    r"Instrument \d+|MusicXML .*|ARIA Player|SmartMusic .*|Garritan.*|Choir Aahs|Voice Oohs"
)


def player_of(entry: Element) -> tuple[Part, bool]:
    """What a <score-part> says of its first instrument, and whether that is a drum."""
    name, sound, instrument, program, channel = (
        plain(entry.findtext(path))
        for path in (
            "part-name",
            "score-instrument/instrument-sound",
            "score-instrument/instrument-name",
            "midi-instrument/midi-program",
            "midi-instrument/midi-channel",
        )
    )
    number = int(program) if re.fullmatch("[0-9]{1,3}", program) else 0
    name, instrument = ("" if _PLACEHOLDER.fullmatch(each) else each for each in (name, instrument))
    meant = name_for_sound(sound)
    if meant and instrument_named(instrument) != instrument_named(meant):
        instrument = meant
    player = Part(name, instrument, number - 1 if 1 <= number <= 128 else None)
    return player, channel == "10" or entry.find("midi-instrument/midi-unpitched") is not None
