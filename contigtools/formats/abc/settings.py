"""Applies the fields and directives that set up a voice."""

import re

from contigtools.formats.abc import values
from contigtools.formats.abc.events import Score, Voice
from contigtools.formats.abc.text import unescaped
from contigtools.music.pitch import transposition_of

_PROPERTY = re.compile(r'([^\s="]+)(?: *= *(?:"((?:[^"\\]|\\.)*+)"?|(\S*)))?|"[^"]*"')
_CLEF = re.compile(r"(treble|alto|tenor|bass|baritone|soprano|mezzo\w*|perc|none|[GCFP])\d?(.*)")
_CLEF_OCTAVES = {"+8": 1, "-8": -1, "+15": 2, "-15": -2}
_STEMS = {"up": 1, "down": -1}
_NUMBER = re.compile(r"[-+]?[0-9]{1,4}")


def set_properties(voice: Voice, text: str) -> None:
    """The clef, transposition and name in a K: or V: field. Unknown words are ignored."""
    for name, quoted, bare in _PROPERTY.findall(text):
        name, value = name.lower(), quoted or bare
        clef = _CLEF.fullmatch(value if name == "clef" else "" if value else name)
        if clef:
            voice.unpitched = clef[1] in ("perc", "P")
            voice.clef_octave = _CLEF_OCTAVES.get(clef[2], 0)
        elif name in ("name", "nm"):
            voice.name = unescaped(value)
        elif name in ("stem", "stems") or name in _STEMS:
            voice.stem = _STEMS.get(value or name, 0)
        elif name == "merge":
            voice.merges = True
        elif name == "octave" and _NUMBER.fullmatch(value):
            voice.octave = int(value)
        elif name in ("transpose", "t") and _NUMBER.fullmatch(value):
            _transpose(voice, int(value))
        elif name in ("sound", "shift") and re.fullmatch(f"(?:{values.PITCH}){{1,2}}", value):
            voice.transposition = values.interval_of(value)
        elif name == "instrument" and re.fullmatch(f"(?:{values.PITCH}/)?{values.PITCH}", value):
            voice.transposition = values.interval_of(value.rpartition("/")[2])


def set_midi(score: Score, voice: Voice, text: str) -> None:
    """A %%MIDI directive."""
    command, *words = text.replace("=", " ").split() or [""]
    numbers = [int(word) for word in words if _NUMBER.fullmatch(word)]
    if not numbers:
        return
    if command == "program" and 0 <= numbers[-1] < 128:
        if len(numbers) > 1:
            score.programs.setdefault(numbers[0], numbers[-1])
        else:
            voice.program = numbers[0]
    elif command == "voice" and (found := re.search(r"instrument *= *([0-9]{1,3})", text)):
        if 1 <= int(found[1]) <= 128:
            voice.program = int(found[1]) - 1
    elif command == "channel":
        voice.channel = numbers[0]
    elif command in ("transpose", "rtranspose"):
        _transpose(voice, numbers[0] + voice.transposition[1] * (command == "rtranspose"))


def _transpose(voice: Voice, semitones: int) -> None:
    voice.transposition = transposition_of(semitones)
