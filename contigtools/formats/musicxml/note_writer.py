"""Writes the <note> elements of a staff."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from contigtools.formats.musicxml import tags
from contigtools.formats.musicxml.vocabulary import ACCIDENTALS
from contigtools.music.piece import Note
from contigtools.music.pitch import Interval, as_written, step_alter_octave
from contigtools.music.rhythm import reduced
from contigtools.notation.layout import Chord, Layer, Notehead

_STEMS = {0: "", 1: "<stem>up</stem>", -1: "<stem>down</stem>"}
_SLUR_NUMBERS = 8  # MusicXML has 16: slurs take the odd ones, phrase marks the even


class NoteWriter:
    def __init__(
        self, ticks_per_quarter: int, division: int, identified: list[Note], left_out: Counter[str]
    ) -> None:
        self._quarter, self._left_out = ticks_per_quarter, left_out
        self._transposition, self._staff = (0, 0), ""
        self._division = division  # in ticks
        self._indices = {id(note): index for index, note in enumerate(identified)}
        self._heads_written: Counter[int] = Counter()
        self._accidentals: dict[int, str] = {}
        self._brackets: dict[int, str] = {}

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
                if alter != expected and not head.tied_back and alter in ACCIDENTALS:
                    in_force[step, octave] = alter
                    self._accidentals[id(head)] = f"<accidental>{ACCIDENTALS[alter]}</accidental>"
        for layer in layers:
            timed = (chord for chord in layer if chord.duration)
            for ratio, run in groupby(timed, lambda chord: tags.value(chord.rhythm).tuplet):
                if ratio != (1, 1):
                    self._bracket(list(run))

    def _bracket(self, run: list[Chord]) -> None:
        """A tuplet stops as soon as it adds up to a plain length."""
        start = 0
        for index, chord in enumerate(run):
            length = chord.time + chord.duration - run[start].time
            plain = reduced(length, self._quarter)[1].bit_count() == 1
            if (plain and index > start) or chord is run[-1]:
                self._brackets[id(run[start])] = '<tuplet type="start"/>'
                self._brackets[id(chord)] = (
                    self._brackets.get(id(chord), "") + '<tuplet type="stop"/>'
                )
                start = index + 1

    def rest(self, chord: Chord, voice: int, whole_bar: bool) -> str:
        shape, modification, _ = tags.value(chord.rhythm)
        notations = "" if whole_bar else self._brackets.get(id(chord), "")
        notations += "<fermata/>" * chord.fermata
        return (
            ('<note print-object="no">' if chord.hidden else "<note>")
            + ('<rest measure="yes"/>' if whole_bar else "<rest/>")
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
        for kind, level, starts in chord.curves:
            number = 2 * (level % _SLUR_NUMBERS) + 1 + (kind == "phrase")
            shared += f'<slur type="{"start" if starts else "stop"}" number="{number}"/>'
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
            notations = ties.replace("<tie", "<tied") + shared + self._marks(head, chord.rhythm)
            pitch = tags.pitch(as_written(head.note.spelling, self._transposition))
            lines.append(
                f"<note{self._id(head)}>{grace}{joins}{pitch}{duration}"
                f"{ties}<voice>{voice}</voice>{shape}{self._accidentals.get(id(head), '')}"
                f"{modification}{_STEMS[chord.stem]}{self._staff}{beams}"
                f"{notations and f'<notations>{notations}</notations>'}{lyrics}</note>"
            )
            joins, beams, shared, lyrics = "<chord/>", "", "", ""
        return lines

    def _marks(self, head: Notehead, rhythm: str) -> str:
        xml, lost = tags.marks(head.marks, rhythm)
        if lost:
            self._left_out["marks that MusicXML lacks"] += lost
        return xml

    def _id(self, head: Notehead) -> str:
        if not self._indices:
            return ""
        index = self._indices[id(head.note)]
        self._heads_written[index] += 1
        return f' id="n{index}-{self._heads_written[index] - 1}"'
