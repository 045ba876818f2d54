"""Writes the <note> elements of a staff."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from contigtools.formats.musicxml import tags
from contigtools.formats.musicxml.tremolos import PAIR_MARK, TremoloHalf, tremolo_halves
from contigtools.formats.musicxml.vocabulary import ACCIDENTALS
from contigtools.music.drums import drum_of
from contigtools.music.piece import Note
from contigtools.music.pitch import STEPS, Interval, as_written, step_alter_octave
from contigtools.music.rhythm import reduced
from contigtools.notation.layout import Chord, Curve, Layer, Notehead, staff_position

_STEMS = {0: "", 1: "<stem>up</stem>", -1: "<stem>down</stem>"}
_UNMARKED = ' bracket="no" show-number="none"'
_SLUR_NUMBERS = 16  # slurs take the odd ones, phrase marks the even


class NoteWriter:
    def __init__(
        self, ticks_per_quarter: int, division: int, identified: list[Note], left_out: Counter[str]
    ) -> None:
        self._quarter, self._left_out = ticks_per_quarter, left_out
        self.part = ""  # its id
        self._transposition, self._staff = (0, 0), ""
        self._division = division  # in ticks
        self._indices = {id(note): index for index, note in enumerate(identified)}
        self._heads_written: Counter[int] = Counter()
        self._accidentals: dict[int, str] = {}
        self._brackets: dict[int, str] = {}
        self._tremolos: dict[int, TremoloHalf] = {}
        self._open_slurs: dict[int, int] = {}  # their numbers, by `Curve.pair`

    def begin_measure(
        self, layers: list[Layer], signature: dict[str, int], transposition: Interval, staff: str
    ) -> None:
        """Decide which heads show an accidental, and where tuplets start and stop.

        `staff` is the element that names the staff, if the part has several.
        """
        self._staff = staff
        self._accidentals, self._brackets, self._transposition = {}, {}, transposition
        in_force: dict[tuple[str, int], int] = {}
        chords = layers[0]
        if len(layers) > 1:
            chords = sorted((c for layer in layers for c in layer), key=lambda chord: chord.time)
        for chord in chords:
            for head in chord.heads:
                step, alter, octave = step_alter_octave(
                    as_written(head.note.spelling, self._transposition)
                )
                expected = in_force.get((step, octave), signature.get(step, 0))
                is_new = alter != expected and not head.tied_back and head.note.drum is None
                if is_new and alter in ACCIDENTALS:
                    in_force[step, octave] = alter
                    self._accidentals[id(head)] = f"<accidental>{ACCIDENTALS[alter]}</accidental>"
        self._tremolos = {
            key: half for each in layers for key, half in tremolo_halves(each).items()
        }
        for layer in layers:
            timed = (chord for chord in layer if chord.duration)
            for ratio, run in groupby(timed, lambda chord: tags.value(chord.rhythm).tuplet):
                if ratio != (1, 1):
                    self._bracket(list(run))

    def _bracket(self, run: list[Chord]) -> None:
        """A tuplet stops as soon as it adds up to a plain length.

        Of beamed tuplets in a row only the first shows its number, and one of hidden rests none.
        """
        start, follows_beamed = 0, False
        for index, chord in enumerate(run):
            length = chord.time + chord.duration - run[start].time
            plain = reduced(length, self._quarter)[1].bit_count() == 1
            if (plain and index > start) or chord is run[-1]:
                is_beamed = (*run[start].beams[:1], *chord.beams[:1]) == ("begin", "end")
                is_hidden = all(each.hidden for each in run[start : index + 1])
                looks = _UNMARKED * (is_hidden or (is_beamed and follows_beamed))
                self._brackets[id(run[start])] = f'<tuplet type="start"{looks}/>'
                self._brackets[id(chord)] = (
                    self._brackets.get(id(chord), "") + '<tuplet type="stop"/>'
                )
                start, follows_beamed = index + 1, is_beamed

    def rest(self, chord: Chord, voice: int, whole_bar: bool) -> str:
        shape, modification, _ = tags.value(chord.rhythm)
        notations = "" if whole_bar else self._brackets.get(id(chord), "")
        notations += "<fermata/>" * chord.fermata
        return (
            ('<note print-object="no">' if chord.hidden else "<note>")
            + ('<rest measure="yes"/>' if whole_bar else _rest(chord.position))
            + f"<duration>{chord.duration // self._division}</duration><voice>{voice}</voice>"
            + ("" if whole_bar else shape + modification)
            + self._staff
            + (notations and f"<notations>{notations}</notations>")
            + "</note>"
        )

    def notes(self, chord: Chord, voice: int) -> list[str]:
        """The chord's heads; the first carries what belongs to them all."""
        shape, modification, _ = tags.value(chord.rhythm)
        duration = f"<duration>{chord.duration // self._division}</duration>"
        beams = "".join(
            f'<beam number="{level}">{beam}</beam>' for level, beam in enumerate(chord.beams[:8], 1)
        )
        shared = self._brackets.get(id(chord), "")
        shared += "".join(map(self._slur, chord.curves))
        if tremolo := self._tremolos.get(id(chord)):
            shape, modification, beams = tremolo.shape, tremolo.modification, ""
            shared += tremolo.ornament
        lyrics = tags.lyrics(chord.lyrics) if chord.lyrics else ""
        lines, joins, grace = [], "", ""
        if not chord.duration:
            slashed = "qq" not in chord.heads[0].marks and "Q" not in chord.heads[0].marks
            grace, duration, modification = (
                '<grace slash="yes"/>' if slashed else "<grace/>",
                "",
                "",
            )
        for head in chord.heads:
            ties = '<tie type="stop"/>' * head.tied_back + '<tie type="start"/>' * head.tied_on
            notations = ties.replace("<tie", "<tied") + shared + self._marks(head, chord)
            pitch, instrument, notehead = self._sound(head.note)
            lines.append(
                f"<note{self._id(head)}>{grace}{joins}{pitch}{duration}"
                f"{ties}{instrument}<voice>{voice}</voice>{shape}"
                f"{self._accidentals.get(id(head), '')}"
                f"{modification}{_STEMS[chord.stem]}{notehead}{self._staff}{beams}"
                f"{notations and f'<notations>{notations}</notations>'}{lyrics}</note>"
            )
            joins, beams, shared, lyrics = "<chord/>", "", "", ""
        return lines

    def _sound(self, note: Note) -> tuple[str, str, str]:
        """Its pitch; or its place, drum and notehead."""
        if note.drum is None:
            return tags.pitch(as_written(note.spelling, self._transposition)), "", ""
        return (
            f"<unpitched>{_display(staff_position(note.spelling))}</unpitched>",
            f'<instrument id="{self.part}-{note.drum}"/>',
            f"<notehead>{drum_of(note.drum).shape}</notehead>",
        )

    def _slur(self, curve: Curve) -> str:
        """Slurs that overlap in the order of the file, whatever their staff, differ in number."""
        number = self._open_slurs.pop(curve.pair, 0)
        if not number:
            numbers = range(1 + (curve.kind == "phrase"), _SLUR_NUMBERS + 1, 2)
            free = (each for each in numbers if each not in self._open_slurs.values())
            number = self._open_slurs[curve.pair] = next(free, numbers[-1])
        return f'<slur type="{"start" if curve.starts else "stop"}" number="{number}"/>'

    def _marks(self, head: Notehead, chord: Chord) -> str:
        marks = PAIR_MARK.sub("", head.marks) if id(chord) in self._tremolos else head.marks
        xml, lost = tags.marks(marks, chord.rhythm)
        if lost:
            self._left_out["marks that MusicXML lacks"] += lost
        if head.fingers:
            xml += f"<technical>{tags.tag('fingering', head.fingers)}</technical>"
        return xml

    def _id(self, head: Notehead) -> str:
        if not self._indices or head.note.drum is not None:
            return ""
        index = self._indices[id(head.note)]
        self._heads_written[index] += 1
        return f' id="n{index}-{self._heads_written[index] - 1}"'


def _rest(position: int | None) -> str:
    return "<rest/>" if position is None else f"<rest>{_display(position)}</rest>"


def _display(position: int) -> str:
    octave, step = divmod(position, 7)
    return f"<display-step>{STEPS[step]}</display-step><display-octave>{octave}</display-octave>"
