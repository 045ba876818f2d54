"""Reads the measures of one <part>. Times here count from the measure's start."""

from __future__ import annotations

from fractions import Fraction
from math import gcd
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml import harmony, markings, signs, values
from contigtools.formats.musicxml.directions import DirectionReader
from contigtools.formats.musicxml.staves import PartStaves
from contigtools.formats.musicxml.vocabulary import ACCIDENTALS
from contigtools.music.drums import as_drum, drum_of, key_at
from contigtools.music.piece import Head, Note, Part, Piece, Sign
from contigtools.music.written.context import Rest
from contigtools.music.written.parts import WrittenBar, WrittenNote, WrittenPart, staves_of
from contigtools.music.written.values import size_ornaments

_ALTERS = {name: str(alter) for alter, name in ACCIDENTALS.items()}
_STEMS = {"up": 1, "down": -1}


class PartReader:
    """Takes a part's <measure> elements in order."""

    def __init__(self, player: Part, drums: dict[str, int | None], piece: Piece) -> None:
        self._part = WrittenPart()
        self.bars = self._part.bars
        self._player = player
        self._drums, self._staves = drums, PartStaves(bool(drums))
        self._first_transpositions: dict[int, tuple[int, int]] = {}  # by staff
        self._slur_starts = 0
        self._unit = piece.ticks_per_quarter
        self._left_out = piece.left_out
        self._divisions = "1"
        self._signature = ""
        self._chord = "1", "1", 0  # voice, staff and length of the latest chord's first note
        self._graces: list[Note] = []
        self._grace_chords = 0
        self._open_slurs: dict[str, Note] = {}
        self._directions = DirectionReader(piece.left_out)

    def finish(self) -> WrittenPart:
        staves = range(1, self._staves.count + 1)
        first = self._first_transpositions
        self._part.staves = staves_of(
            self._player, [first.get(staff, self._staves.transposition(staff)) for staff in staves]
        )
        self._left_out["slurs that join no two notes"] += self._slur_starts - len(self._part.slurs)
        return self._part

    def read(self, element: Element, header: Element) -> None:
        """Take a measure's content; `header` has its attributes."""
        measure = self._measure = WrittenBar(
            header.get("number", ""),
            self.bars[-1].meter if self.bars else Fraction(),
            adrift=header.get("non-controlling") == "yes",
        )
        self._may_be_short = not self.bars or header.get("implicit") == "yes"
        self.bars.append(measure)
        self._time = self._onset = 0
        self._rounding = 0  # what the file's durations have added to the true time
        self._first_staves: dict[str, int] = {}
        self._early_slur_ends: dict[str, Note] = {}
        resting = False
        for index, child in enumerate(element):
            tag = child.tag
            if tag == "note":
                self._note(child)
                resting = not self._onset and self._rest_for_bar(element, index)
            elif tag == "direction":
                self._direction(child)
            elif tag in ("backup", "forward"):
                self._move(child)
                resting = resting and self._time > 0
            elif tag == "attributes":
                self._attributes(child)
            elif tag == "barline":
                self._directions.barline(child, measure)
            elif tag == "sound" and (tempo := signs.tempo_of(child, None)):
                measure.signs.append(Sign(self._time, "tempo", tempo))
            elif tag == "sound":
                measure.add_jump(self._time, markings.jump_words(child))
            elif tag == "harmony":
                self._chord_symbol(child)
            elif tag == "figured-bass":
                markings.count_lost(child, self._left_out)
            if self._time > measure.length and not resting:
                measure.length = self._time
        self._order_graces()
        if self._staves.echoing:
            self._left_out["notes repeated in tablature"] += measure.drop_echoes(
                self._staves.echoing
            )

    def _rest_for_bar(self, content: Element, index: int) -> bool:
        """Whether the note just read is a whole-bar rest that leaves the bar's length open."""
        note, rest = content[index], content[index].find("rest")
        if rest is None or (
            rest.get("measure") != "yes" and note.findtext("type", "whole") != "whole"
        ):
            return False
        full = int(self._measure.meter * self._unit)
        later = (content[at].tag for at in range(index + 1, len(content)))
        following = next((tag for tag in later if tag in ("note", "forward", "backup")), "backup")
        if not full or following != "backup" or (self._time == full and not self._may_be_short):
            return False
        nominal = self._time == 4 * self._unit and rest.get("measure") != "yes"
        if self._time > full:
            self._time, self._rounding = full, 0
        self._measure.silence = max(self._measure.silence, full if nominal else self._time)
        return True

    def _note(self, element: Element) -> None:
        find, text = element.find, element.findtext
        tuplet = find("time-modification")
        written = (
            text("type"),
            len(element.findall("dot")),
            None if tuplet is None else tuplet.findtext("actual-notes"),
            None if tuplet is None else tuplet.findtext("normal-notes"),
        )
        grace, in_chord = find("grace"), find("chord") is not None
        if grace is None:
            length, stated, rhythm = values.note_length(
                text("duration"), written, self._divisions, self._unit
            )
        else:
            length, stated, rhythm = 0, 0, values.written_value((*written[:2], None, None))[1]
        voice, place, chord_length = self._chord if in_chord else ("1", "1", 0)
        voice, place = text("voice", voice), text("staff", place)
        staff = self._staves.number(place)
        if in_chord and length and not rhythm:  # its <duration> is outvoted by its value and chord
            quarters, drawn = values.written_value(written)
            if drawn and quarters * self._unit == chord_length:
                length, rhythm = chord_length, drawn
        elif not in_chord:
            self._chord = voice, place, length
            self._step(length, stated, voice, staff)
        is_cue = find("cue") is not None
        is_rest = find("rest") is not None
        if is_cue or is_rest:
            self._slur_starts += len(element.findall("notations/slur[@type='start']"))
        if is_cue:
            self._left_out.update(["cue notes"] * (not is_rest))
        elif is_rest:
            self._rest(element, voice, staff)
        elif lost := self._staves.left_out.get(staff):
            self._left_out[lost] += 1
        else:
            note = Note(self._onset, length, 0, staff=staff)
            self._sound(element, note)
            note.stem = _STEMS.get(text("stem", ""), 0)
            marks = ""
            if not length:
                marks = "q" if grace is None or grace.get("slash") == "yes" else "qq"
                note.grace_order = self._grace_chords
                self._graces.append(note)
            self._keep(element, note, voice, rhythm, marks)

    def _sound(self, element: Element, note: Note) -> None:
        """Set its pitch, or its drum."""
        pitch = element.find("pitch")
        if pitch is None or self._staves.is_for_drums(note.staff):
            step = element.findtext("*/display-step") or element.findtext("pitch/step", "B")
            octave = element.findtext("*/display-octave") or element.findtext("pitch/octave", "4")
            place = values.sounding_pitch(step, "0", octave, (0, 0))[1]
            named = element.find("instrument")
            key = self._drums.get(
                next(iter(self._drums), "") if named is None else named.get("id", "")
            )
            if key is None or (named is None and len(self._drums) > 1):
                key = key_at(place, element.findtext("notehead", "normal"))
            as_drum(note, key, place)
            return
        transposition = self._staves.transposition(note.staff)
        self._first_transpositions.setdefault(note.staff, transposition)
        note.pitch, note.spelling = values.sounding_pitch(
            pitch.findtext("step"),
            pitch.findtext("alter") or _ALTERS.get(element.findtext("accidental", ""), "0"),
            pitch.findtext("octave"),
            transposition,
        )

    def _step(self, length: int, stated: int, voice: str, staff: int) -> None:
        """Go on to the next chord."""
        self._onset = self._time
        self._time += length
        self._rounding += stated - length
        if length:
            self._order_graces()
            if not self._onset and self._first_staves.setdefault(voice, staff) != staff:
                self._part.voices_per_staff = True
        else:
            self._grace_chords += 1

    def _order_graces(self) -> None:
        """Count the latest grace notes back from what they lead into."""
        while self._graces:
            self._graces.pop().grace_order -= self._grace_chords + 1

    def _rest(self, element: Element, voice: str, staff: int) -> None:
        if element.get("print-object") != "no":
            self._measure.voices.add((voice, staff))
            self._measure.rests.append(Rest(self._onset, self._time, staff))
        for notations in element.findall("notations"):
            marks = list(markings.marks_of(notations, "", self._left_out))
            if ";" in marks:
                self._measure.direct(self._onset, "rest_fermata", ";", staff)
            self._left_out["marks on rests"] += len(marks) - marks.count(";")
            self._add_dynamics(notations, staff)
        if element.find("lyric") is not None:
            self._left_out["syllables without a note"] += sum(
                map(bool, markings.lyrics_of(element))
            )

    def _add_dynamics(self, notations: Element, staff: int) -> None:
        for dynamics in notations.findall("dynamics"):
            self._measure.direct(self._onset, "dynamic", markings.dynamics_of(dynamics), staff)

    def _keep(self, element: Element, note: Note, voice: str, rhythm: str, marks: str) -> None:
        ties, fingers = [tie.get("type") for tie in element.findall("tie")], []
        for notations in element.findall("notations"):
            ties += [tie.get("type") for tie in notations.findall("tied")]
            marks += "".join(dict.fromkeys(markings.marks_of(notations, rhythm, self._left_out)))
            for slur in notations.findall("slur"):
                self._slur(slur, note)
            self._add_dynamics(notations, note.staff)
            fingers += markings.fingers_of(notations)
        usual = "normal" if note.drum is None else drum_of(note.drum).shape
        if element.findtext("notehead", "normal") not in ("normal", usual):
            self._left_out["notehead shapes"] += 1
        if marks:
            marks = size_ornaments(marks, note, self._signature)
        lyrics = () if element.find("lyric") is None else markings.lyrics_of(element)
        note.heads = (Head(note.duration, rhythm, marks, (), lyrics, "-".join(fingers)),)
        self._measure.heads.append(WrittenNote(note, voice, "stop" in ties, "start" in ties))
        self._measure.voices.add((voice, note.staff))

    def _slur(self, slur: Element, note: Note) -> None:
        """Pair slur ends. One that runs into an earlier-listed voice has its stop first."""
        label, kind = slur.get("number", "1"), slur.get("type")
        if kind == "start":
            last = self._early_slur_ends.pop(label, None)
            if last is not None and last.onset > note.onset:
                self._part.slurs.append((note, last))
            else:
                self._open_slurs[label] = note
        elif kind == "stop":
            first = self._open_slurs.pop(label, None)
            if first is None:
                self._early_slur_ends[label] = note
            else:
                self._part.slurs.append((first, note))
        self._slur_starts += kind == "start"

    def _move(self, element: Element) -> None:
        distance = values.ticks(
            element.findtext("duration"), "duration", self._divisions, self._unit
        )
        time = self._time + (distance if element.tag == "forward" else -distance)
        # Some programs count this distance in true lengths, some in rounded ones: the rounder
        # of the two places is the one meant.
        time = max(time, time + self._rounding, key=lambda place: gcd(place, self._unit))
        self._time, self._rounding = max(time, 0), 0
        self._order_graces()

    def _attributes(self, element: Element) -> None:
        self._divisions = element.findtext("divisions", self._divisions)
        if values.number(self._divisions, "divisions") <= 0:
            raise InputError("<divisions> must be positive")
        self._staves.read(element)
        if (key := element.find("key")) is not None and self._staves.has_key():
            found = signs.key_signs(self._time, key, self._staves.transposition(1))
            self._signature = found[0].text if found else ""
            self._measure.signs += found
        if (meter := element.find("time")) is not None:
            found = signs.meter_signs(self._time, meter)
            self._measure.meter = 4 * Fraction(found[0].text) if found else Fraction()
            self._measure.signs += found

    def _direction(self, element: Element) -> None:
        self._directions.direction(element, self._measure, self._time, *self._place(element))

    def _chord_symbol(self, element: Element) -> None:
        offset, staff = self._place(element)
        if symbol := harmony.read(element):
            sounding = symbol.moved(self._staves.transposition(staff))
            self._measure.chord_symbols.append((self._time + offset, sounding))
        self._left_out["analyses of harmony"] += not symbol
        self._left_out["chord diagrams"] += element.find("frame") is not None

    def _place(self, element: Element) -> tuple[int, int]:
        """Its offset and its staff."""
        offset, staff = element.findtext("offset", "0"), element.findtext("staff", "1")
        return values.ticks(offset, "offset", self._divisions, self._unit), self._staves.number(
            staff
        )
