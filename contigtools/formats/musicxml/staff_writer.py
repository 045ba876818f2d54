"""Writes the <measure> elements of each staff."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from math import ceil, gcd
from operator import itemgetter

from contigtools.formats.musicxml import harmony, tags
from contigtools.formats.musicxml.direction_writer import direction, jump, marking, score_signs
from contigtools.formats.musicxml.note_writer import NoteWriter
from contigtools.formats.musicxml.vocabulary import METER_SYMBOLS
from contigtools.music import chord_symbols
from contigtools.music.hands import LAYERS
from contigtools.music.keys import alterations, fifths_of, key_of, signature_of, transposed_fifths
from contigtools.music.meter import Bars, bar_quarters
from contigtools.music.piece import Direction, SignKind
from contigtools.music.pitch import Interval
from contigtools.music.players import Clef
from contigtools.music.signs import HAIRPIN_STOPS, looks_back
from contigtools.notation.layout import Layer, Layout, Staff
from contigtools.notation.rests import multi_bar_rests

Placed = tuple[float, str]  # a time, and the XML that stands there
_JUST = 0.5  # ticks before its time stands what closes a measure, rather than opening the next

_CLEFS = {
    "G2": "<sign>G</sign><line>2</line>",
    "Gv2": "<sign>G</sign><line>2</line><clef-octave-change>-1</clef-octave-change>",
    "C3": "<sign>C</sign><line>3</line>",
    "C4": "<sign>C</sign><line>4</line>",
    "F4": "<sign>F</sign><line>4</line>",
    "X": "<sign>percussion</sign>",
}
_KEY = re.compile("<key>.*</key>")
_SYMBOLS = {sign: f' symbol="{name}"' for name, sign in METER_SYMBOLS.items()}


class StaffWriter:
    """Holds what all the staves of a layout share."""

    def __init__(self, layout: Layout, ids: bool) -> None:
        piece = self._piece = layout.score
        self._layout = layout
        self._starts = [measure.start for measure in layout.measures]
        self._signs: dict[int, dict[SignKind, str]] = defaultdict(dict)
        for time, kind, text in piece.signs:
            self._signs[time][kind] = text
        times = {*self._signs, *(item.time for item in piece.directions)}
        times.update(time for spine in piece.annotations for time, _ in spine.tokens)
        for staff in layout.staves:
            times.update(c.duration for layers in staff.measures for layer in layers for c in layer)
        self._division = gcd(piece.ticks_per_quarter, *times)
        self.left_out = Counter({"section labels": sum(s.kind == "section" for s in piece.signs)})
        identified = layout.notes if ids else []
        self._notes = NoteWriter(piece.ticks_per_quarter, self._division, identified, self.left_out)
        intervals = {staff.part.transposition for staff in layout.staves}
        self._frames = {interval: self._frame_measures(interval) for interval in intervals}

    def lines(self, staves: list[Staff], identifier: str) -> list[str]:
        """One part. The staves of a grand staff are numbered, and have voices of their own."""
        self._notes.part = identifier
        numbers = range(1, len(staves) + 1) if len(staves) > 1 else [0]
        widths = [max(LAYERS, *map(len, staff.measures)) for staff in staves]
        firsts = accumulate(widths[:-1], initial=1)
        bodies = list(map(self._bodies, staves, numbers, firsts))
        lines, interval = [], staves[0].part.transposition
        is_part = self._layout.is_part and len(staves) == 1
        long_rests = multi_bar_rests(self._layout, staves[0]) if is_part else {}
        for index, measure in enumerate(self._layout.measures):
            opening, attributes, _, closing = self._frames[interval][index]
            if staves[0].has_drums:
                attributes = _KEY.sub("", attributes)
            if not index and len(staves) > 1:
                attributes += f"<staves>{len(staves)}</staves>"
            for staff, number in zip(staves, numbers, strict=True):
                clef = staff.clef_at(measure.start)
                if not index or clef != staff.clef_at(measure.start - 1):
                    attributes += _clef(clef, number)
            if not index and any(interval):
                attributes += _transpose(*interval)
            if index in long_rests:
                count = f"<multiple-rest>{long_rests[index]}</multiple-rest>"
                attributes += f"<measure-style>{count}</measure-style>"
            lines.append(opening + (attributes and f"<attributes>{attributes}</attributes>"))
            length = (measure.end - measure.start) // self._division
            for place, layer in enumerate(layer for body in bodies for layer in next(body)):
                lines += [f"<backup><duration>{length}</duration></backup>"] * bool(place) + layer
            lines.append(closing)
        return lines

    def _bodies(self, staff: Staff, number: int, first_voice: int) -> Iterator[list[list[str]]]:
        """For each measure, the elements of each layer. `number` is 0 for a part's only staff."""
        tag, interval = f"<staff>{number}</staff>" * bool(number), staff.part.transposition
        directions: dict[int, list[Placed]] = defaultdict(list)
        for placed in sorted(self._directions(staff, number), key=itemgetter(0)):
            directions[self._measure_at(placed[0])].append(placed)
        clefs = {
            time: f"<attributes>{_clef(clef, number)}</attributes>" for time, clef in staff.clefs
        }
        quarter = self._piece.ticks_per_quarter
        for index, (measure, layers) in enumerate(
            zip(self._layout.measures, staff.measures, strict=True)
        ):
            self._notes.begin_measure(layers, self._frames[interval][index][2], interval, tag)
            clefs.pop(measure.start, None)
            waiting = directions.pop(index, [])[::-1]
            carrier = _carrier(waiting, layers) if waiting else None
            is_rest = len(layers) == len(layers[0]) == 1 and measure.is_full(quarter)
            yield [
                self._layer(layer, voice, waiting if layer is carrier else [], clefs, tag, is_rest)
                for voice, layer in enumerate(layers, first_voice)
            ]

    def _layer(
        self,
        layer: Layer,
        voice: int,
        waiting: list[Placed],
        clefs: dict[int, str],
        staff: str,
        whole_bar: bool,
    ) -> list[str]:
        """Takes the waiting directions, each before the chord that sounds at its time."""
        lines = []
        for chord in layer:
            if chord.heads and chord.time in clefs:
                lines.append(clefs.pop(chord.time))
            while waiting and ceil(waiting[-1][0]) < chord.time + (chord.duration or 1):
                time, xml = waiting.pop()
                offset = (ceil(time) - chord.time) // self._division
                shift = f'<offset sound="yes">{offset}</offset>' * (offset > 0)
                lines.append(xml.replace("\0", shift + staff))
            if chord.heads:
                lines += self._notes.notes(chord, voice)
            else:
                lines.append(self._notes.rest(chord, voice, whole_bar))
        while waiting:
            lines.append(waiting.pop()[1].replace("\0", staff))
        return lines

    def _measure_at(self, time: float) -> int:
        return max(bisect_right(self._starts, time) - 1, 0)

    def _frame_measures(self, interval: Interval) -> list[tuple[str, str, dict[str, int], str]]:
        """For each measure: its opening, its attributes, the key's accidentals and its closing.

        A sign that changes within a measure shows from the next.
        """
        bars, measures = Bars(self._piece), self._layout.measures
        coming = list(reversed(self._signs.items()))
        holding: dict[SignKind, str] = {}
        frames = []
        barlines = [*(measure.barline for measure in measures), self._layout.closing]
        styles = [barline.style if barline else "" for barline in barlines]
        for index, measure in enumerate(measures):
            changes: dict[SignKind, str] = {}
            while coming and coming[-1][0] <= measure.start:
                changes |= coming.pop()[1]
            holding |= changes
            shows_key = "key_signature" in changes or (not index and interval[1] % 12 > 0)
            attributes = _key(holding, interval) * shows_key + _time(changes)
            if not index:
                divisions = self._piece.ticks_per_quarter // self._division
                attributes = f"<divisions>{divisions}</divisions>{attributes}"
            label, beat = bars.locate(measure.start)
            label = label if not (index and beat) else f"X{index}"
            opening = tags.tag("measure", "", number=label, **{"implicit": "yes"} if beat else {})
            opening = opening.removesuffix("</measure>")
            opening += tags.left_barline(styles[index], changes.get("ending", ""))
            last = measure is measures[-1] or "ending" in self._signs.get(measure.end, ())
            closing = tags.right_barline(styles[index + 1], holding.get("ending", "") * last)
            signature = alterations(signature_of(_written_fifths(holding, interval)))
            frames.append((opening, attributes, signature, closing + "</measure>"))
        return frames

    def _directions(self, staff: Staff, number: int) -> list[Placed]:
        """The top staff also shows the tempo."""
        placed = []
        for time, signs in self._signs.items() if staff is self._layout.staves[0] else ():
            placed += [(time - _JUST, jump(signs["jump"]))] if "jump" in signs else []
            placed += [(time, xml) for xml in score_signs(signs)]
        if staff.has_streams:
            placed += [
                (time, direction(f'<words enclosure="rectangle">{stream}</words>', "above"))
                for time, stream in staff.entries
            ]
        chords = (chord for layers in staff.measures for layer in layers for chord in layer)
        is_sung = bool(staff.directions) and any(chord.lyrics for chord in chords)
        placed += [
            (
                item.time - _JUST * looks_back(item),
                marking(item, is_between=number == 1, is_sung=is_sung),
            )
            for item in self._with_paired_hairpins(staff.directions)
        ]
        return placed + list(self._annotations(staff))

    def _annotations(self, staff: Staff) -> Iterator[Placed]:
        """Chord symbols stand over the top staff, and other analyses under the bottom one."""
        steps, semitones = staff.part.transposition
        top, bottom = self._layout.staves[0], self._layout.staves[-1]
        for name, tokens in self._piece.annotations if staff is top or staff is bottom else ():
            for time, text in tokens:
                symbol = name == chord_symbols.SPINE and chord_symbols.of_token(text)
                if symbol and staff is top:
                    yield time, harmony.write(symbol.moved((-steps, -semitones)))
                elif not symbol and staff is bottom:
                    yield time, direction(tags.tag("words", text), "below")

    def _with_paired_hairpins(self, directions: list[Direction]) -> list[Direction]:
        """A hairpin left open stops at the next one, or else at its measure's end."""
        paired, start = [], None
        for item in [*directions, Direction(self._piece.length, "hairpin", "<", ())]:
            stops = item.kind == "hairpin" and item.text not in HAIRPIN_STOPS
            if start and item.kind == "hairpin" and not stops:
                end = self._layout.measures[self._measure_at(start.time)].end
                paired.append(Direction(min(item.time, end), "hairpin", "]", ()))
            if start or not stops:
                paired.append(item)
            if item.kind == "hairpin":
                start = None if stops else item
        return paired[:-1]


def _carrier(directions: list[Placed], layers: list[Layer]) -> Layer:
    """The layer in which most directions need no offset, which some programs ignore."""
    times = {ceil(time) for time, _ in directions}
    return max(layers, key=lambda layer: len(times.intersection(chord.time for chord in layer)))


def _clef(clef: Clef, staff: int) -> str:
    number = f' number="{staff}"' if staff else ""
    return f"<clef{number}>{_CLEFS[clef]}</clef>"


def _transpose(steps: int, semitones: int) -> str:
    octaves = int(semitones / 12)
    change = f"<octave-change>{octaves}</octave-change>" if octaves else ""
    return (
        f"<transpose><diatonic>{steps - 7 * octaves}</diatonic>"
        f"<chromatic>{semitones - 12 * octaves}</chromatic>{change}</transpose>"
    )


def _written_fifths(signs: dict[SignKind, str], interval: Interval) -> int:
    return transposed_fifths(
        fifths_of(signs.get("key_signature", "")), (-interval[0], -interval[1])
    )


def _key(signs: dict[SignKind, str], interval: Interval) -> str:
    fifths = fifths_of(signs.get("key_signature", ""))
    modes = {
        key_of(fifths, False): "<mode>major</mode>",
        key_of(fifths, True): "<mode>minor</mode>",
    }
    mode = modes.get(signs.get("key", ""), "")
    return f"<key><fifths>{_written_fifths(signs, interval)}</fifths>{mode}</key>"


def _time(signs: dict[SignKind, str]) -> str:
    if "meter" not in signs:
        return ""
    count, _, unit = signs["meter"].partition("/")
    if not unit.isdecimal() or not int(unit):  # kern can count in breves
        quarters, parts = bar_quarters(signs["meter"])
        wholes = quarters % 4 == 0
        count, unit = (
            (str(quarters // 4), str(parts)) if wholes else (str(quarters), str(4 * parts))
        )
    usual = {"c": "4/4", "c|": "2/2"}.get(signs.get("mensuration", "")) == signs["meter"]
    symbol = _SYMBOLS[signs["mensuration"]] if usual else ""
    return f"<time{symbol}><beats>{count}</beats><beat-type>{unit}</beat-type></time>"
