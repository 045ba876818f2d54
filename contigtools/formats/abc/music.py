"""Reads a voice's lines of music into chords and marks."""

from __future__ import annotations

import re
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.formats.abc import values
from contigtools.formats.abc.events import Mark, MarkKind, Pitch, Score, TuneChord, Voice
from contigtools.formats.abc.words import Words
from contigtools.limits import MAX_BARS, MAX_NOTES, MAX_SIMULTANEOUS_NOTES
from contigtools.music.drums import key_at
from contigtools.music.meter import bar_quarters
from contigtools.music.pitch import STEPS, transposed
from contigtools.music.rhythm import Ratio

_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}
_DRUM_CHANNEL = 10


class _Tuplet(NamedTuple):
    factor: Ratio
    left: int  # chords still to come
    counted: bool  # it says how many chords it has; only then can it hold other tuplets


class Music:
    """Takes the tokens of one voice, a method for each kind."""

    def __init__(self, score: Score, voice: Voice) -> None:
        self.voice = voice
        self.words = Words(score.left_out)
        self.in_chord = self._chord_begun = False
        self._score = score
        self._accidentals: dict[int, int] = {}  # in this bar
        self._decorations: list[str] = []  # for the next chord
        self._chord: TuneChord | None = None  # the latest, grace notes included
        self._timed: TuneChord | None = None  # the latest that takes time
        self._first_length = ""  # as written on the latest chord's first note
        self._grace = ""
        self._graces: list[TuneChord] = []
        self._broken = ""  # the > or < before the next chord
        self._tuplets: list[_Tuplet] = []
        self._slurs: list[TuneChord] = []  # where the open ones start
        self._slurs_ahead = 0
        self._in_overlay = False

    def mark(self, kind: MarkKind, text: str = "") -> None:
        self._score.add(Mark(self.voice, kind, text))

    def note(self, token: re.Match[str]) -> None:
        chord = self._chord_for(token["length"])
        voice = self.voice
        step, accidental = values.pitch_of(token["pitch"])
        place = step % 7 if voice.propagation == "pitch" else step
        if accidental is None:
            alter = self._accidentals.get(place, voice.key.alters[step % 7])
        else:
            alter = accidental
            self._score.left_out["microtones"] += "/" in token["pitch"]
            if voice.propagation != "not":
                self._accidentals[place] = alter
        octave = step // 7 + voice.octave + voice.clef_octave
        sound = transposed(STEPS[step % 7], alter, octave, voice.transposition)
        if not chord.pitches and not chord.grace:
            self.words.add(chord, self._in_overlay)
        pitch = Pitch(step, accidental is not None, *sound)
        if voice.channel == _DRUM_CHANNEL:
            pitch.drum = pitch.number
        elif voice.unpitched:
            pitch.drum = key_at(pitch.spelling.rstrip("#-"))
        if token["length"] != self._first_length:
            longer, shorter = values.scaled((1, 1), self._first_length)
            pitch.share = values.scaled((shorter, longer), token["length"])
        chord.pitches.append(pitch)
        self._score.notes += 1
        if self._score.notes > MAX_NOTES:
            raise InputError(f"more than {MAX_NOTES:,} notes")
        if len(chord.pitches) > MAX_SIMULTANEOUS_NOTES:
            raise InputError(f"a chord has more than {MAX_SIMULTANEOUS_NOTES} notes")

    def rest(self, token: re.Match[str]) -> None:
        self._chord_for(token["rest_length"])

    def bars_of_rest(self, token: re.Match[str]) -> None:
        count = int(token["bars_of_rest"][1:] or 1)
        if count > MAX_BARS:
            raise InputError(f"the piece has more than {MAX_BARS:,} bars")
        for bar in range(count):
            if bar:
                self.mark("bar", "|")
            self._start(bar_quarters(self.voice.meter[0] or "4/4"))

    def _chord_for(self, length: str) -> TuneChord:
        """The voice moves on by the length of a chord's first note."""
        if self.in_chord and self._chord and self._chord_begun:
            return self._chord
        self._chord_begun, self._first_length = True, length
        return self._start(values.scaled(self.voice.unit, length))

    def _start(self, length: Ratio) -> TuneChord:
        chord = self._chord = TuneChord(self.voice, length)
        self._score.add(chord)
        if self._slurs_ahead:
            self._slurs += [chord] * self._slurs_ahead
            self._slurs_ahead = 0
        if self._grace:
            chord.grace = self._grace
            self._graces.append(chord)
            return chord
        if self._decorations:
            chord.decorations, self._decorations = tuple(self._decorations), []
        if self._graces:
            self._order_graces()
        if self._broken:
            self._break_rhythm(chord)
        if self._tuplets:
            for tuplet in self._tuplets:
                chord.length = values.times(chord.length, tuplet.factor)
            self._tuplets = [t._replace(left=t.left - 1) for t in self._tuplets if t.left > 1]
        self._timed = chord
        return chord

    def _break_rhythm(self, second: TuneChord) -> None:
        if self._timed:
            parts = 2 ** len(self._broken)
            long, short = (self._timed, second) if ">" in self._broken else (second, self._timed)
            long.length = values.times(long.length, (2 * parts - 1, parts))
            short.length = values.times(short.length, (1, parts))
        self._broken = ""

    def _order_graces(self) -> None:
        for order, chord in enumerate(self._graces, -len(self._graces)):
            chord.grace_order = order
        self._graces = []

    def chord_start(self, _: object = None) -> None:
        self.in_chord, self._chord_begun = True, False

    def chord_end(self, token: re.Match[str]) -> None:
        self.in_chord = False
        if self._chord and self._chord_begun:
            self._chord.length = values.scaled(self._chord.length, token["chord_end"][1:])
            self._chord.decorations += tuple(self._decorations)
            self._decorations = []

    def grace_start(self, token: re.Match[str]) -> None:
        self._grace = "q" if "/" in token[0] else "qq"

    def grace_end(self, _: object) -> None:
        self._grace = ""

    def tie(self, _: object) -> None:
        if self._chord:
            for pitch in self._chord.pitches[-1 if self.in_chord else 0 :]:
                pitch.tied = True

    def broken(self, token: re.Match[str]) -> None:
        if not self._grace:
            self._broken = token["broken"]

    def tuplet(self, token: re.Match[str]) -> None:
        notes, time, count = (
            int(number or 0) for number in f"{token['tuplet'][1:]}::".split(":")[:3]
        )
        compound = self.voice.meter[0].partition("/")[0] in ("6", "9", "12")
        time = time or _TUPLET_TIMES.get(notes, 3 if compound else 2)
        if len(self._tuplets) > 8:
            raise InputError("tuplets are nested more than 8 deep")
        if not self._grace:
            self._tuplets = [tuplet for tuplet in self._tuplets if tuplet.counted]
            self._tuplets.append(_Tuplet((time, notes), count or notes, count > 0))

    def slur_start(self, _: object) -> None:
        if self.in_chord and self._chord and self._chord_begun:
            self._slurs.append(self._chord)
        else:
            self._slurs_ahead += 1

    def slur_end(self, _: object) -> None:
        if not self._slurs or not self._chord:
            return
        # In "(c (d) e)" the first slur ends on the note where the second starts.
        last = self._chord
        first = self._slurs.pop(-2 if self._slurs[-1] is last and len(self._slurs) > 1 else -1)
        if first is last or not (first.pitches and last.pitches):
            self._score.left_out["slurs that join no two notes"] += 1
        else:
            self._score.slurs += 1
            first.slurs.append((self._score.slurs, True))
            last.slurs.append((self._score.slurs, False))

    def decorate(self, name: str) -> None:
        self._decorations.append(name)

    def bar(self, token: re.Match[str]) -> None:
        self.check_closed()
        self._flush()
        self.forget_accidentals()
        self._in_overlay = False
        self.words.add_bar()
        self.mark("bar", token["style"])
        if token["number"]:
            self.mark("ending", token["number"])

    def ending(self, token: re.Match[str]) -> None:
        self.mark("ending", token["ending"].strip('["'))

    def overlay(self, token: re.Match[str]) -> None:
        text = token["overlay"]
        self._in_overlay = "(" not in text and ")" not in text
        if self._in_overlay:
            self.forget_accidentals()
        self.mark("&" if self._in_overlay else "(&" if "(" in text else "&)", text)

    def forget_accidentals(self) -> None:
        self._accidentals.clear()

    def check_closed(self) -> None:
        """At a barline, or the end of the tune."""
        if self.in_chord:
            raise InputError("a chord opens with [ and has no ]")
        if self._grace:
            raise InputError("grace notes open with { and have no }")

    def _flush(self) -> None:
        """Decorations with no note to go to stand where they are."""
        for name in self._decorations:
            self.mark("text", name)
        self._decorations = []

    def finish(self) -> None:
        self.check_closed()
        self._flush()
        self._order_graces()
        self._score.left_out["slurs that join no two notes"] += len(self._slurs)
