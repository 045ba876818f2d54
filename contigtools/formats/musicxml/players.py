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


def drums_of(entry: Element) -> dict[str, int | None]:
    """The drums among a <score-part>'s instruments, by id, each with its key if that is given."""
    drums = {}
    for each in entry.findall("midi-instrument"):
        key = _from_zero(each.findtext("midi-unpitched"))
        if key is not None or plain(each.findtext("midi-channel")) == "10":
            drums[each.get("id", "")] = key
    return drums


def _from_zero(text: str | None) -> int | None:
    """MusicXML counts MIDI's programs and keys from 1."""
    number = int(plain(text)) if re.fullmatch("[0-9]{1,3}", plain(text)) else 0
    return number - 1 if 1 <= number <= 128 else None


def player_of(entry: Element) -> Part:
    """What a <score-part> says of its first instrument."""
    name, sound, instrument, program = (
        plain(entry.findtext(path))
        for path in (
            "part-name",
            "score-instrument/instrument-sound",
            "score-instrument/instrument-name",
            "midi-instrument/midi-program",
        )
    )
    name, instrument = ("" if _PLACEHOLDER.fullmatch(each) else each for each in (name, instrument))
    meant = name_for_sound(sound)
    if meant and instrument_named(instrument) != instrument_named(meant):
        instrument = meant
    return Part(name, instrument, _from_zero(program))
