"""Takes a tune's lines in order, and hands each to the voice that it belongs to."""

from __future__ import annotations

import re
from copy import copy

from contigtools.errors import InputError
from contigtools.formats.abc import values
from contigtools.formats.abc.decorations import SYMBOLS
from contigtools.formats.abc.events import Score, Voice
from contigtools.formats.abc.music import Music
from contigtools.formats.abc.settings import set_midi, set_properties
from contigtools.formats.abc.text import unescaped
from contigtools.formats.abc.tokens import CHORD_END, TOKEN, is_prose
from contigtools.limits import MAX_SPINES
from contigtools.music.meter import bar_quarters

_REFERENCES = {
    "T": "OTL",
    "C": "COM",
    "W": "VRS",  # a line of a verse that is not laid under the notes
    "O": "ARE",
    "R": "AGN",
    "S": "SMS",
    "Z": "ENC",
    "N": "ONB",
    "H": "HAO",
}
_UNHELD = {"m": "macros"}


class Tune:
    def __init__(self) -> None:
        self.score = Score()
        self.has_key = self.has_music = False
        self._header = Voice()  # what holds for every voice
        self._has_unit = self._has_title = self._has_order = self._continued = False
        self._opening: dict[str, str] = {}  # Q: and P: fields that wait for the first voice
        self._declared: dict[str, list[tuple[str, str]]] = {}  # voices' fields in the header
        self._declaring: list[tuple[str, str]] | None = None
        self._musics: dict[str, Music] = {}
        self._current: Music | None = None
        self._symbols = dict(SYMBOLS)
        self._sections: set[str] = set()

    def field(self, letter: str, text: str) -> None:
        if letter == "V":
            self._voice_field(text)
        elif letter == "I":
            self._directive(text)
        elif letter in "KLM":
            self._setting(letter, text)
        elif letter == "P" and not self.has_key:
            self._has_order = True
        elif letter in "QP" and not self._current:
            self._opening[letter] = text
        elif letter == "Q":
            self._tempo(text)
        elif letter == "P":
            self._section(text)
        elif letter == "w":
            self._music().words.sing(text) if self.has_key else self.field("W", text)
        elif letter == "s" and self.has_key:
            self._music().words.decorate(text, self._symbols)
        elif letter == "U" and (symbol := re.match(r"(\S) *= *(\S.*)", text)):
            name = symbol[2]
            self._symbols[symbol[1]] = name[:-1] if name[0] == '"' else name.strip("!+")
        elif letter in _UNHELD:
            self.score.left_out[_UNHELD[letter]] += bool(text)
        elif letter in _REFERENCES and (text := unescaped(text)):
            key = "OTA" if letter == "T" and self._has_title else _REFERENCES[letter]
            self._has_title |= letter == "T"
            self.score.references.append((key, text))

    def music(self, text: str) -> None:
        if is_prose(text, self._symbols):
            self.score.skip(text)
            return
        self.has_music = True
        self._scan(text)
        self._continued = text.endswith("\\")

    def _scan(self, text: str, music: Music | None = None) -> None:
        place = 0
        while place < len(text):
            in_chord = self._current and self._current.in_chord
            token = (in_chord and CHORD_END.match(text, place)) or TOKEN.match(text, place)
            assert token
            place, kind = token.end(), token.lastgroup or ""
            if kind == "field":
                self.field(token[kind][1], token[kind][3:-1].strip())
                music = music if music is self._current else None
                continue
            if kind == "space":
                continue
            if not music:
                music = self._music()
                if not self._continued:
                    music.words.start_line()
            if kind == "symbol":
                music.decorate(self._symbols.get(token[kind], "?"))
            elif kind == "decoration":
                music.decorate(token[kind][1:-1])
            elif kind == "text":
                music.decorate(token[kind][:-1])
            elif kind == "old_chord":
                self._scan(f"[{token[kind][1:-1]}]", music)
            elif kind == "stray":
                if token[kind] == '"':
                    raise InputError('a text opens with " and does not close on its line')
                self.score.skip(token[kind], text[max(place - 12, 0) : place + 8])
            else:
                getattr(music, kind)(token)

    def finish(self) -> Score:
        for music in self._musics.values():
            music.finish()
        order = self._declared | self._musics
        self.score.voices = {
            name: self._musics[name].voice for name in order if name in self._musics
        }
        return self.score

    def _music(self) -> Music:
        """The current voice. Music before any V: field belongs to the first."""
        return self._current or self._enter(next(iter(self._declared), "1"))

    def _voice_field(self, text: str) -> None:
        name, properties = [*text.split(None, 1), "", ""][:2]
        if len(self._declared) >= MAX_SPINES and name not in self._declared:
            raise InputError(f"more than {MAX_SPINES} voices")
        fields = self._declared.setdefault(name, [])
        if self.has_key:
            self._enter(name)
            self._setting("V", properties)
        else:
            self._declaring = fields
            fields.append(("V", properties))

    def _enter(self, name: str) -> Music:
        if name in self._musics:
            self._current = self._musics[name]
            return self._current
        music = self._current = self._musics[name] = Music(self.score, copy(self._header))
        self.score.voices[name] = music.voice
        for letter, text in self._declared.setdefault(name, []):
            self._directive(text) if letter == "I" else self._setting(letter, text)
        self._mark_meter(music)
        self._mark_key(music)
        while self._opening:
            self.field(*self._opening.popitem())
        return music

    def _setting(self, letter: str, text: str) -> None:
        music = self._current
        voice = music.voice if music else self._header
        before = voice.key, voice.transposition
        if letter == "L":
            voice.unit, self._has_unit = values.unit_of(text), True
        elif letter == "M":
            voice.meter = values.meter_of(text)
        elif letter == "K":
            text = self._key(voice, text)
            self._end_header()
        if letter in "KV":
            set_properties(voice, text)
        if music and letter == "M":
            self._mark_meter(music)
        elif music and before != (voice.key, voice.transposition):
            music.forget_accidentals()
            self._mark_key(music)

    def _key(self, voice: Voice, text: str) -> str:
        """Set the key, and return the rest of the field."""
        voice.key, rest = values.key_of(text, voice.key)
        unknown = r"[^\s,]+" if rest != text else r"[A-Za-z][#b]?m?$"  # a mode, or a tonic
        if found := re.match(unknown, rest):
            self.score.skip(found[0], f"K:{text[:20]}")
        return rest

    def _end_header(self) -> None:
        if not self.has_key and not self._has_unit and self._header.meter[0]:
            numerator, denominator = bar_quarters(self._header.meter[0])
            self._header.unit = (1, 4) if numerator < 3 * denominator else (1, 2)
        self.has_key, self._declaring = True, None

    def _mark_meter(self, music: Music) -> None:
        music.mark("meter", music.voice.meter[0])
        music.mark("mensuration", music.voice.meter[1])

    def _mark_key(self, music: Music) -> None:
        steps, semitones = music.voice.transposition
        signature, name = music.voice.key.texts(7 * semitones - 12 * steps)
        music.mark("key_signature", signature)
        music.mark("key", name)

    def _tempo(self, text: str) -> None:
        music = self._music()
        rate, words = values.tempo_of(text, music.voice.unit)
        music.mark("tempo", rate)
        music.mark("tempo_words", unescaped(words))

    def _section(self, text: str) -> None:
        """Where the header gives an order of parts, a part starts in all voices at once."""
        if self._has_order and text not in self._sections:
            self._music().mark("meet")
        self._sections.add(text)
        self._music().mark("section", unescaped(text).strip("[]"))

    def _directive(self, text: str) -> None:
        name, value = [*re.split(r"[\s=]+", text, maxsplit=1), ""][:2]
        music = self._current
        voice = music.voice if music else self._header
        if name == "abc-include":
            raise InputError("abc-include is not followed: paste the other file in")
        if name in ("score", "staves"):
            self.score.layouts.append(value)
            if music:
                music.mark("meet")
        elif name == "propagate-accidentals" and value in ("not", "octave", "pitch"):
            for each in (self._header, *self.score.voices.values()):
                each.propagation = value
        elif name == "MIDI" and (named := re.match(r"voice +([^\s=]+) +(\w+ *=.*)", value)):
            fields = self._declared.get(named[1])
            if named[1] in self._musics:
                set_midi(self.score, self._musics[named[1]].voice, f"voice {named[2]}")
            elif fields is not None:
                fields.append(("I", f"MIDI voice {named[2]}"))
        elif name in ("MIDI", "octave") and self._declaring is not None:
            self._declaring.append(("I", text))
        elif name == "octave":
            set_properties(voice, f"octave={value}")
        elif name == "MIDI":
            before = voice.transposition
            set_midi(self.score, voice, value)
            if music and before != voice.transposition:
                self._mark_key(music)
