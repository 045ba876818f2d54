"""Writes laid-out staves as kern records, from the ** record to *-."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, chain
from operator import itemgetter

from contigtools.formats.humdrum.syntax import reference_record
from contigtools.formats.kern.columns import (
    SLOTS,
    SideSpine,
    keys_of,
    measures_of,
    side_column,
    with_empty_records,
    within,
)
from contigtools.formats.kern.context import SIGN_AFFIXES, STREAM_TAG, VOICE_TAG
from contigtools.formats.kern.instruments import clef_field, instrument_fields
from contigtools.formats.kern.score_signs import ScoreSigns, interpretation, layout_comment
from contigtools.formats.kern.token_text import (
    barline_token,
    chord_token,
    words_comment,
)
from contigtools.music.piece import Sign
from contigtools.music.signs import looks_back
from contigtools.notation.layout import Layer, Layout, Measure, Staff
from contigtools.notation.palette import voice_color


class _Spines:
    """A staff with its side spines, or the spines that belong to the whole score."""

    def __init__(self, staff: Staff | None, sides: list[SideSpine]) -> None:
        self.staff = staff
        self.sides = sides
        self.width = int(staff is not None)  # sub-spines now open
        self.words = (
            [(d.time, d.text) for d in staff.directions if d.kind == "words"] if staff else []
        )
        self.switches = [  # one that ends a line stands in the measure before its time
            (d.time - looks_back(d), d)
            for d in (staff.directions if staff else ())
            if d.kind in ("pedal", "octave")
        ]
        self.switches.sort(key=itemgetter(0))


class Body:
    def __init__(
        self,
        layout: Layout,
        staves: list[tuple[Staff, list[SideSpine]]],
        annotations: list[SideSpine],
        signs: ScoreSigns,
        *,
        color: bool,
    ) -> None:
        self._layout, self._signs, self._color = layout, signs, color
        self._groups = [_Spines(*staff) for staff in reversed(staves)] + [
            _Spines(None, annotations)
        ]
        self._staves = [(group, group.staff) for group in self._groups if group.staff]
        self._measures = measures_of(staves[0][0], layout)
        self._signs_from = self._measures[0].start + 1
        self._lines: list[str] = []

    def lines(self) -> list[str]:
        self._open()
        for index, measure in enumerate(self._measures):
            widths = [len(staff.measures[index]) for _, staff in self._staves]
            self._join(widths)
            changed = {
                group: clef_field(clef, staff)
                for group, staff in self._staves
                for _, clef in within(staff.clefs, measure.start, measure.start + bool(index))
            }
            if changed:  # a new clef stands before the barline
                self._lines.append(self._record("*", changed))
            if measure.barline:
                self._lines.append(self._across(barline_token(measure.barline)))
            self._split(widths)
            self._write_measure(index, measure)
        self._join([1] * len(self._staves))
        if self._measures[-1] is self._layout.measures[-1]:
            if self._layout.closing:
                self._lines.append(self._across(barline_token(self._layout.closing)))
            rest = self._signs.between(self._signs_from, self._measures[-1].end + 1)
            self._lines += [self._sign_record(sign, on_barline=True) for sign in rest]
        return [*self._lines, self._across("*-")]

    def _across(self, field: str) -> str:
        return "\t".join([field] * sum([group.width + len(group.sides) for group in self._groups]))

    def _record(self, null: str, fields: dict[_Spines, str], *, every_layer: bool = True) -> str:
        """A record with fields in the kern spines of some staves."""
        cells: list[str] = []
        for group in self._groups:
            filled = group.width if every_layer else min(group.width, 1)
            cells += [fields.get(group, null)] * filled
            cells += [null] * (group.width - filled + len(group.sides))
        return "\t".join(cells)

    def _open(self) -> None:
        names = [
            name for g in self._groups for name in ["kern"] * g.width + [s.name for s in g.sides]
        ]
        self._lines.append("\t".join(f"**{name}" for name in names))
        if any(staff.part.staff > 1 for _, staff in self._staves[:-1]):
            parts = accumulate(staff.part.staff == 1 for _, staff in reversed(self._staves))
            names_of_parts = {g: f"*part{n:d}" for (g, _), n in zip(reversed(self._staves), parts)}
            self._lines.append(self._record("*", names_of_parts))
        numbered = enumerate(reversed(self._staves), 1)
        self._lines.append(self._record("*", {group: f"*staff{n}" for n, (group, _) in numbered}))
        for fields in zip(*(instrument_fields(staff) for _, staff in self._staves), strict=True):
            if set(fields) != {"*"}:
                self._lines.append(self._record("*", dict(zip(dict(self._staves), fields))))
        if voices := {
            g: s.entries[0][1] for g, s in self._staves if s.entries and not s.has_streams
        }:
            self._lines += self._entry_records(voices, VOICE_TAG)
        signs = self._signs.opening(self._measures[0].start)
        self._lines += [self._sign_record(sign) for sign in signs if sign.kind == "section"]
        self._lines.append(
            self._record("*", {g: clef_field(s.clefs[0][1], s) for g, s in self._staves})
        )
        self._lines += [
            self._sign_record(sign) for sign in signs if sign.kind not in ("section", "tempo_words")
        ]

    def _entry_records(self, voices: dict[_Spines, int], tag: str) -> list[str]:
        records = [self._record("*", {group: f"{tag}{voice}" for group, voice in voices.items()})]
        if self._color:
            colors = {group: f"*color:{voice_color(voice)}" for group, voice in voices.items()}
            records.append(self._record("*", colors))
        return records

    def _sign_record(self, sign: Sign, *, on_barline: bool = False) -> str:
        if sign.kind == "tempo_words" and on_barline:
            return reference_record("OMD", sign.text)
        if sign.kind not in SIGN_AFFIXES:
            return layout_comment(sign)
        if sign.kind in ("section", "key", "meter"):  # **harm is read by these too
            return self._across(interpretation(sign))
        return self._record("*", dict.fromkeys(self._groups, interpretation(sign)))

    def _join(self, widths: list[int]) -> None:
        """A record for each staff, since the *v of neighbours would run together."""
        for (group, _), width in zip(self._staves, widths, strict=True):
            if group.width > width:
                self._change_paths(group, ["*"] * (width - 1) + ["*v"] * (group.width - width + 1))
                group.width = width

    def _split(self, widths: list[int]) -> None:
        for (group, _), width in zip(self._staves, widths, strict=True):
            while group.width < width:
                self._change_paths(group, ["*"] * (group.width - 1) + ["*^"])
                group.width += 1

    def _change_paths(self, changing: _Spines, fields: list[str]) -> None:
        cells: list[str] = []
        for group in self._groups:
            cells += (fields if group is changing else ["*"] * group.width) + ["*"] * len(
                group.sides
            )
        self._lines.append("\t".join(cells))

    def _write_measure(self, index: int, measure: Measure) -> None:
        is_last = measure is self._measures[-1]
        layers = {group: staff.measures[index] for group, staff in self._staves}
        notes = {
            group: [
                dict(zip(keys_of(layer), map(chord_token, layer), strict=True)) for layer in each
            ]
            for group, each in layers.items()
        }
        attacks = sorted(set[int]().union(*chain.from_iterable(notes.values())))
        if not attacks:
            return
        columns: list[dict[int, str]] = []
        unattacked: set[int] = set()
        for group in self._groups:
            columns += notes.get(group, ())
            for side in group.sides:
                columns.append(side_column(side, attacks, measure, is_last))
                unattacked.update(columns[-1])
        keys = with_empty_records(attacks, unattacked, measure) if unattacked else attacks
        nulls = ["."] * len(keys)
        rows = list(map("\t".join, zip(*[map(c.get, keys, nulls) for c in columns], strict=True)))
        for key, records in self._inserts(layers, attacks, measure, is_last).items():
            at = bisect_left(keys, key)
            rows[at : at + 1] = ["\n".join([*records, *rows[at : at + 1]])]
        self._lines += rows

    def _inserts(
        self,
        layers: dict[_Spines, list[Layer]],
        attacks: list[int],
        measure: Measure,
        is_last: bool,
    ) -> dict[int, list[str]]:
        """Interpretations and comments, by the key of the record that they stand before."""

        def first_attack(time: int) -> int:
            return attacks[bisect_right(attacks, (time - 1) * SLOTS)]

        inserts: dict[int, list[str]] = defaultdict(list)
        until = -(-attacks[-1] // SLOTS) + 1  # later signs wait for the next measure
        for sign in self._signs.between(self._signs_from, until):
            record = self._sign_record(sign, on_barline=sign.time <= measure.start)
            inserts[first_attack(sign.time)].append(record)
        self._signs_from = max(until, self._signs_from)
        end = measure.end + is_last
        for group, staff in self._staves:
            for time, clef in within(staff.clefs, measure.start + 1, until):
                inserts[first_attack(time)].append(
                    self._record("*", {group: clef_field(clef, staff)})
                )
            for _, switch in within(group.switches, measure.start, end) if group.switches else ():
                key = first_attack(switch.time) if switch.time < until else (end + 1) * SLOTS
                inserts[key].append(
                    self._record("*", {group: f"*{switch.text}"}, every_layer=False)
                )
        for _, jump in within(self._signs.jumps, measure.start, measure.end):
            inserts[(end + 1) * SLOTS].append(layout_comment(jump))
        entries: dict[int, dict[_Spines, int]] = defaultdict(dict)
        for group, staff in self._staves:
            for time, voice in (
                within(staff.entries, measure.start, end) if staff.has_streams else ()
            ):
                entries[time][group] = voice
        for time, voices in entries.items():
            inserts[first_attack(time)] += self._entry_records(voices, STREAM_TAG)
        for group, _ in self._staves:
            for time, words in within(group.words, measure.start, end) if group.words else ():
                keys = keys_of(layers[group][0]) or attacks  # the comment needs a token to hang on
                key = keys[min(bisect_left(keys, time * SLOTS), len(keys) - 1)]
                comment = {group: "!" + words_comment(words, "i")}
                inserts[key].append(self._record("!", comment, every_layer=False))
        return inserts
