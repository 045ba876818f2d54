"""Turns a movement's tones into notes: pitches by key, bar and tie, then marks and words."""

from __future__ import annotations

from collections import defaultdict

from contigtools.errors import InputError
from contigtools.formats.mei.controls import direct
from contigtools.formats.mei.events import LayerEvent, ScoreBar, StaffBar, Tone
from contigtools.formats.mei.marks import lyrics_of, marks_of
from contigtools.formats.mei.tablature import fretted
from contigtools.formats.mei.values import length_of, whole_number
from contigtools.music.drums import as_drum, key_at
from contigtools.music.piece import Head, Note, Piece
from contigtools.music.pitch import SEMITONES, STEPS, spell, transposed
from contigtools.music.written.context import Rest
from contigtools.music.written.parts import WrittenNote
from contigtools.music.written.values import size_ornaments, sounding_key

_STEMS = {"up": 1, "down": -1}
_BOTTOM_LINE = 30  # steps above C0


class NoteMaker:
    """Takes a movement's bars in order."""

    def __init__(self, piece: Piece, spelled_out: set[str]) -> None:
        self.slurs: list[tuple[Tone, Tone]] = []  # those given as attributes
        self._left_out, self._unit = piece.left_out, piece.ticks_per_quarter
        self._open_slurs: dict[tuple[str, str], Tone] = {}
        self._spelled_out = spelled_out
        self.naturals = 0  # notes that the key or bar would alter, were it not for that

    def take(self, bar: ScoreBar) -> None:
        self._bar = bar
        for event in bar.events():
            self._event(event)
        echoing: dict[int, list[StaffBar]] = defaultdict(list)
        for place in bar.staves.values():
            if place.state.tuning:
                echoing[id(place.bar)].append(place)
        for places in echoing.values():
            staves = [place.seat.staff for place in places]
            self._left_out["notes repeated in tablature"] += places[0].bar.drop_echoes(staves)

    def _event(self, event: LayerEvent) -> None:
        place, element = event.place, event.element
        voice = f"{place.seat.staff}.{event.layer}"
        if element.tag not in ("space", "mSpace"):
            place.bar.voices.add((voice, place.seat.staff))
        rhythm = "" if event.grace else event.rhythm
        marks = marks_of(element, rhythm, self._left_out)
        if element.tag in ("rest", "mRest"):
            end = event.onset + event.length if event.length else place.bar.length
            place.bar.rests.append(Rest(event.onset, end, place.seat.staff))
        if not event.tones:
            direct(place, event.onset, "rest_fermata", ";" * (";" in marks))
            self._left_out["marks on rests"] += len(marks) - marks.count(";")
        for tone in event.tones:
            first = tone is event.tones[0]
            tone.marks += marks if first else [mark for mark in marks if mark[:1] == "@"]
            if tone.element is not element:
                tone.marks += marks_of(tone.element, rhythm, self._left_out)
            self._tone(tone, voice, first)

    def _tone(self, tone: Tone, voice: str, first: bool) -> None:
        event, element, place = tone.event, tone.element, tone.event.place
        shown = self._bar.staves.get(tone.staff(), place)
        if element.get("visible") == "false" and "true" in (
            element.get("cue"),
            event.element.get("cue"),
        ):
            self._left_out["cue notes"] += 1  # as a rule an ornament written out for playback
            return
        pitch = self._pitch(tone)
        if pitch is None and not event.drums:
            self._left_out["notes with no pitch"] += 1
            return
        length, rhythm = event.length, event.rhythm
        if element is not event.element and length and (dur := element.get("dur")):
            dots = element.get("dots") or (event.element.get("dur") and event.element.get("dots"))
            length, rhythm = length_of(dur, dots or "0", event.tuplet, self._unit)
        note = tone.note = Note(event.onset, length, 0)
        if event.drums or pitch is None:
            place_on_staff = _drum_place(tone)
            as_drum(
                note, key_at(place_on_staff, element.get("head.shape", "normal")), place_on_staff
            )
        else:
            note.pitch, note.spelling = pitch
        note.staff = (shown if shown.bar is place.bar else place).seat.staff
        note.stem = _STEMS.get(element.get("stem.dir") or event.element.get("stem.dir", ""), 0)
        note.grace_order = event.grace_order
        marks = "".join(dict.fromkeys(tone.marks))
        if marks and note.spelling:
            key = shown.key_at(event.onset)
            signs = sounding_key(0, key.fifths if key else 0, None, place.state.transposition)
            marks = size_ornaments(marks, note, signs[0].text)
        lyrics = lyrics_of(element)
        if first and element is not event.element:
            lyrics = lyrics or lyrics_of(event.element)
        note.heads = (
            Head(length, rhythm, event.grace + marks, (), lyrics, "-".join(tone.fingers)),
        )
        place.bar.heads.append(WrittenNote(note, voice, tone.tied_back, tone.tied_on))
        if slurs := element.get("slur") or (first and event.element.get("slur")):
            self._slur_ends(tone, slurs.split())

    def _pitch(self, tone: Tone) -> tuple[int, str] | None:
        if tone.repeats:
            earlier = tone.repeats.note
            return (earlier.pitch, earlier.spelling) if earlier else None
        get, state = tone.element.get, tone.event.place.state
        name = tone.step()
        if tone.event.drums or name == "NONE":
            return None
        if not name:
            number = fretted(tone.element, state.tuning)
            if number is None and not get("pnum"):
                return None
            number = whole_number(get("pnum", ""), "pnum") if number is None else number
            return transposed("C", number, -1, state.transposition)[0], ""
        if name not in SEMITONES:
            raise InputError(f"@pname must be a letter from a to g, not {name[:20].lower()!r}")
        if tone.alter and tone.implied_by in self._spelled_out:
            tone.alter = 0
            self.naturals += 1
        heard = get("oct.ges")
        octave = whole_number(heard or tone.octave, "oct") + (0 if heard else tone.ottava)
        return transposed(name, tone.alter, octave, state.transposition)

    def _slur_ends(self, tone: Tone, ends: list[str]) -> None:
        staff = tone.event.place.state.name
        for end in sorted(ends, reverse=True):  # "t1" before "i1"
            if end[0] == "i":
                self._open_slurs[staff, end[1:]] = tone
            elif end[0] == "t" and (first := self._open_slurs.pop((staff, end[1:]), None)):
                self.slurs.append((first, tone))


def _drum_place(tone: Tone) -> str:
    """As a pitch under a treble clef, whose bottom line is @loc 0."""
    if tone.repeats and tone.repeats.note:
        return tone.repeats.note.spelling
    step, octave = tone.step(), tone.element.get("oct", "4")
    if step in SEMITONES:
        return transposed(step, 0, whole_number(octave, "oct"), (0, 0))[1]
    line = min(max(whole_number(tone.element.get("loc", "4"), "loc"), -9), 18)
    height, degree = divmod(_BOTTOM_LINE + line, 7)
    return spell(STEPS[degree], 0, height)
