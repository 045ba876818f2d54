"""Reads the measures of one <part>. Times here count from the measure's start."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd
from typing import NamedTuple
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml import markings, signs, values
from contigtools.formats.musicxml.vocabulary import ACCIDENTALS, HAIRPINS
from contigtools.limits import MAX_SPINES
from contigtools.music.piece import Direction, Head, Note, Sign
from contigtools.music.signs import HAIRPIN_STOPS, DirectionKind

_ALTERS = {name: str(alter) for alter, name in ACCIDENTALS.items()}
_STEMS = {"up": 1, "down": -1}


class Written(NamedTuple):
    """A notehead, as a note of its own until ties are merged."""

    note: Note
    voice: str
    tied_back: bool
    tied_on: bool


@dataclass(slots=True)
class Measure:
    """Staves count from 1 within the part."""

    number: str
    meter: Fraction  # quarters in a full bar of this part; 0 without a meter
    length: int = 0
    heads: list[Written] = field(default_factory=list)
    voices: set[tuple[str, int]] = field(default_factory=set)  # with a staff that each is on
    signs: list[Sign] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    opening: str = ""  # barline styles
    closing: str = ""
    ends_ending: bool = False


class PartReader:
    """Takes a part's <measure> elements in order."""

    def __init__(self, unit: int, left_out: Counter[str]) -> None:
        self.measures: list[Measure] = []
        self.staves = 1
        self.slurs: list[tuple[Note, Note]] = []
        self.slur_starts = 0
        self.voices_per_staff = False  # each staff numbers its voices afresh
        self.transposes = False
        self._unit = unit
        self._left_out = left_out
        self._divisions = "1"
        self._signature = ""
        self._transpositions = {0: (0, 0)}  # by staff; 0 for all
        self._first_clefs: dict[int, str | None] = {}  # by staff
        self._graces: list[Note] = []
        self._grace_chords = 0
        self._open_slurs: dict[str, Note] = {}
        self._open_hairpins: dict[str, str] = {}

    def read(self, element: Element, number: str) -> None:
        measure = self._measure = Measure(
            number, self.measures[-1].meter if self.measures else Fraction()
        )
        self.measures.append(measure)
        self._time = self._onset = 0
        self._rounding = 0  # what the file's durations have added to the true time
        self._first_staves: dict[str, int] = {}
        self._early_slur_ends: dict[str, Note] = {}
        for child in element:
            tag = child.tag
            if tag == "note":
                self._note(child)
            elif tag == "direction":
                self._direction(child)
            elif tag in ("backup", "forward"):
                self._move(child)
            elif tag == "attributes":
                self._attributes(child)
            elif tag == "barline":
                self._barline(child)
            elif tag == "sound" and (tempo := signs.tempo_of(child, None)):
                measure.signs.append(Sign(self._time, "tempo", tempo))
            elif tag in ("harmony", "figured-bass"):
                markings.count_lost(child, self._left_out)
            if self._time > measure.length:
                measure.length = self._time
        self._order_graces()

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
        voice, staff = text("voice", "1"), self._staff(text("staff", "1"))
        if not in_chord:
            self._step(length, stated, voice, staff)
        pitch = find("pitch")
        if pitch is None or find("cue") is not None:
            self.slur_starts += len(element.findall("notations/slur[@type='start']"))
        if find("cue") is not None:
            self._left_out.update(["cue notes"] * (find("rest") is None))
        elif find("rest") is not None:
            self._rest(element, voice, staff)
        elif pitch is None or self._first_clefs.get(staff) == "percussion":
            self._left_out["unpitched notes"] += 1
        elif self._first_clefs.get(staff) == "TAB" and len(set(self._first_clefs.values())) > 1:
            self._left_out["notes repeated in tablature"] += 1
        else:
            number, spelling = values.sounding_pitch(
                pitch.findtext("step"),
                pitch.findtext("alter") or _ALTERS.get(text("accidental", ""), "0"),
                pitch.findtext("octave"),
                self._transpositions.get(staff) or self._transpositions[0],
            )
            note = Note(self._onset, length, number, 0, 0, spelling, (), staff)
            note.stem = _STEMS.get(text("stem", ""), 0)
            marks = ""
            if not length:
                marks = "q" if grace is None or grace.get("slash") == "yes" else "qq"
                note.grace_order = self._grace_chords
                self._graces.append(note)
            self._keep(element, note, voice, rhythm, marks)

    def _step(self, length: int, stated: int, voice: str, staff: int) -> None:
        """Go on to the next chord."""
        self._onset = self._time
        self._time += length
        self._rounding += stated - length
        if length:
            self._order_graces()
            if not self._onset and self._first_staves.setdefault(voice, staff) != staff:
                self.voices_per_staff = True
        else:
            self._grace_chords += 1

    def _order_graces(self) -> None:
        """Count the latest grace notes back from what they lead into."""
        while self._graces:
            self._graces.pop().grace_order -= self._grace_chords + 1

    def _rest(self, element: Element, voice: str, staff: int) -> None:
        if element.get("print-object") != "no":
            self._measure.voices.add((voice, staff))
        for notations in element.findall("notations"):
            marks = list(markings.marks_of(notations, "", self._left_out))
            if ";" in marks:
                self._direct(self._onset, "rest_fermata", ";", staff)
            self._left_out["marks on rests"] += len(marks) - marks.count(";")
            self._add_dynamics(notations, staff)
        if element.find("lyric") is not None:
            self._left_out["syllables without a note"] += sum(
                map(bool, markings.lyrics_of(element))
            )

    def _add_dynamics(self, notations: Element, staff: int) -> None:
        for dynamics in notations.findall("dynamics"):
            self._direct(self._onset, "dynamic", markings.dynamics_of(dynamics), staff)

    def _keep(self, element: Element, note: Note, voice: str, rhythm: str, marks: str) -> None:
        ties = [tie.get("type") for tie in element.findall("tie")]
        for notations in element.findall("notations"):
            ties += [tie.get("type") for tie in notations.findall("tied")]
            marks += "".join(dict.fromkeys(markings.marks_of(notations, rhythm, self._left_out)))
            for slur in notations.findall("slur"):
                self._slur(slur, note)
            self._add_dynamics(notations, note.staff)
        if element.findtext("notehead", "normal") != "normal":
            self._left_out["notehead shapes"] += 1
        if marks:
            marks = markings.size_ornaments(marks, note, self._signature)
        lyrics = () if element.find("lyric") is None else markings.lyrics_of(element)
        note.heads = (Head(note.duration, rhythm, marks, (), lyrics),)
        self._measure.heads.append(Written(note, voice, "stop" in ties, "start" in ties))
        self._measure.voices.add((voice, note.staff))

    def _slur(self, slur: Element, note: Note) -> None:
        """Pair slur ends. One that runs into an earlier-listed voice has its stop first."""
        label, kind = slur.get("number", "1"), slur.get("type")
        if kind == "start":
            last = self._early_slur_ends.pop(label, None)
            if last is not None and last.onset > note.onset:
                self.slurs.append((note, last))
            else:
                self._open_slurs[label] = note
        elif kind == "stop":
            first = self._open_slurs.pop(label, None)
            if first is None:
                self._early_slur_ends[label] = note
            else:
                self.slurs.append((first, note))
        self.slur_starts += kind == "start"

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

    def _staff(self, text: str | None) -> int:
        staff = values.whole_number(text, "staff")
        if not 0 < staff <= self.staves:
            if not 0 < staff <= MAX_SPINES:
                raise InputError(f"a staff's number must be from 1 to {MAX_SPINES}, not {staff}")
            self.staves = staff
        return staff

    def _attributes(self, element: Element) -> None:
        self._divisions = element.findtext("divisions", self._divisions)
        if values.number(self._divisions, "divisions") <= 0:
            raise InputError("<divisions> must be positive")
        self._staff(element.findtext("staves", "1"))
        for transpose in element.findall("transpose"):
            steps, semitones, octaves = (
                values.whole_number(transpose.findtext(tag, "0"), tag)
                for tag in ("diatonic", "chromatic", "octave-change")
            )
            if transpose.find("diatonic") is None:
                steps = round(semitones * 7 / 12)
            staff = values.whole_number(transpose.get("number", "0"), "transpose")
            self._transpositions[staff] = steps + 7 * octaves, semitones + 12 * octaves
            self.transposes |= semitones % 12 > 0
        for clef in element.findall("clef"):
            # Only a staff's first clef counts: pitched parts stray into a percussion clef.
            staff = self._staff(clef.get("number", "1"))
            self._first_clefs.setdefault(staff, clef.findtext("sign"))
        if (key := element.find("key")) is not None and self._first_clefs.get(1) != "percussion":
            found = signs.key_signs(self._time, key, self._transpositions[0])
            self._signature = found[0].text if found else ""
            self._measure.signs += found
        if (meter := element.find("time")) is not None:
            found = signs.meter_signs(self._time, meter)
            self._measure.meter = 4 * Fraction(found[0].text) if found else Fraction()
            self._measure.signs += found

    def _barline(self, element: Element) -> None:
        measure, side = self._measure, element.get("location", "right")
        if side == "left":
            measure.opening = signs.bar_style(element) or measure.opening
        elif side == "right":
            measure.closing = signs.bar_style(element) or measure.closing
        else:
            self._left_out["barlines within a measure"] += 1
        for item in element:
            if item.tag == "fermata" and side == "right":
                measure.closing = measure.closing.removesuffix(";") + ";"
            elif item.tag in ("fermata", "segno", "coda"):
                markings.count_lost(item, self._left_out)
        if (ending := element.find("ending")) is not None:
            if ending.get("type") == "start":
                label = markings.plain(ending.get("number")) or "1"
                measure.signs.append(Sign(0, "ending", label))
            else:
                measure.ends_ending = True

    def _direction(self, element: Element) -> None:
        offset = values.ticks(
            element.findtext("offset", "0"), "offset", self._divisions, self._unit
        )
        time, staff = self._time + offset, self._staff(element.findtext("staff", "1"))
        items = [item for group in element.findall("direction-type") for item in group]
        metronome = next((item for item in items if item.tag == "metronome"), None)
        tempo = signs.tempo_of(element.find("sound"), metronome)
        heard = time if element.find("offset[@sound='yes']") is not None else self._time
        if tempo:
            self._measure.signs.append(Sign(heard, "tempo", tempo))
        words = markings.plain("".join(item.text or "" for item in items if item.tag == "words"))
        if words and (tempo or markings.is_heading(items)):
            self._measure.signs.append(Sign(heard, "tempo_words", words))
        else:
            self._direct(time, "words", words, staff)
        for item in items:
            if item.tag == "dynamics":
                self._direct(time, "dynamic", markings.dynamics_of(item), staff)
            elif item.tag == "wedge":
                self._direct(time, "hairpin", self._hairpin(item), staff)
            elif item.tag not in ("words", "metronome"):
                markings.count_lost(item, self._left_out)

    def _hairpin(self, wedge: Element) -> str:
        label, kind = wedge.get("number", "1"), wedge.get("type", "")
        if kind in HAIRPINS:
            self._open_hairpins[label] = HAIRPINS[kind]
            return HAIRPINS[kind]
        return HAIRPIN_STOPS.get(self._open_hairpins.pop(label, ""), "") if kind == "stop" else ""

    def _direct(self, time: int, kind: DirectionKind, text: str, staff: int) -> None:
        if text:
            self._measure.directions.append(Direction(time, kind, text, (staff,)))
