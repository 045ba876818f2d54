"""Reads the markings that stand beside the staves: ties, slurs, dynamics, words, octave lines."""

from __future__ import annotations

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element

from contigtools.formats.mei.anchors import Anchor, Anchors
from contigtools.formats.mei.events import ScoreBar, StaffBar, Tone
from contigtools.formats.mei.tree import text_of
from contigtools.formats.mei.values import tempo_of
from contigtools.formats.musicxml.markings import DYNAMIC_GLYPHS
from contigtools.formats.musicxml.vocabulary import OCTAVE_SHIFTS
from contigtools.music.chord_symbols import as_printed
from contigtools.music.piece import Piece, Sign
from contigtools.music.signs import HAIRPIN_STOPS, DirectionKind

_MARKS = {"fermata": ";", "trill": "T", "mordent": "W", "turn": "S", "breath": ",", "arpeg": ":"}
_INVERTED = {("mordent", "upper"): "M", ("mordent", "inv"): "M"} | dict.fromkeys(
    [("turn", "lower"), ("turn", "inv")], "$"
)
_LOST_NAMES = {
    "gliss": "glissandos",
    "lyrics": "syllables without a note",
} | dict.fromkeys(
    ("bend", "bracketSpan", "caesura", "cpMark", "harpPedal", "line", "lv", "ornam", "sp"),
    "other markings",
)
_READ = {*_MARKS, "tie", "slur", "phrase", "dynam", "dir", "tempo", "hairpin", "octave"}
_READ |= {"pedal", "reh", "repeatMark", "fing", "fingGrp", "harm"}
_PEDALLING = {"down": ("ped",), "half": ("ped",), "up": ("Xped",), "bounce": ("Xped", "ped")}
_JUMPS = {"daCapo": "D.C.", "dalSegno": "D.S."}
_OCTAVES = {"8": 1, "15": 2, "22": 3}


class ControlReader:
    """Takes the markings of a movement whose events are timed."""

    def __init__(self, bars: list[ScoreBar], piece: Piece) -> None:
        self.slurs: list[tuple[Tone, Tone]] = []
        self._bars, self._left_out = bars, piece.left_out
        self._anchors = Anchors(bars, piece.ticks_per_quarter)
        # Where octave lines start and stop, by staff and layer: bar, time and change.
        self._lines: dict[tuple[str, str], list[tuple[int, int, int]]] = defaultdict(list)

    def read(self) -> None:
        for index, bar in enumerate(self._bars):
            for control in bar.controls:
                if control.tag not in _READ:
                    if control.tag in _LOST_NAMES:
                        self._left_out[_LOST_NAMES[control.tag]] += 1
                elif start := self._anchors.start(control, index):
                    self._control(control, start, self._anchors.end(control, index, start))
                else:
                    self._left_out["markings that point to nothing"] += 1
        if self._lines:
            self._shift_octaves()

    def _control(self, control: Element, start: Anchor, end: Anchor | None) -> None:
        tag, function = control.tag, control.get("func", "")
        if tag == "tie":
            _tie(start, end)
        elif tag in ("slur", "phrase"):
            self._slur(start, end)
        elif tag in _MARKS:
            self._mark(control, start)
        elif tag in ("fing", "fingGrp"):
            for tone in start.tones()[:1]:
                tone.fingers += [word for f in control.iter("fing") for word in text_of(f).split()]
        elif tag == "harm":
            if symbol := as_printed(text_of(control)):
                sounding = symbol.moved(start.place.state.transposition)
                start.place.bar.chord_symbols.append((start.time, sounding))
            self._left_out["analyses of harmony"] += not symbol
        elif tag == "octave":
            self._octave(control, start, end)
        elif tag == "hairpin":
            opening = ">" if control.get("form") == "dim" else "<"
            direct(start.place, start.time, "hairpin", opening)
            if end:
                place = self._bars[end.place.index].staves.get(start.place.state.name, end.place)
                direct(place, end.time, "hairpin", HAIRPIN_STOPS[opening])
        elif tag == "pedal":
            for text in _PEDALLING.get(control.get("dir", ""), ()):
                direct(start.place, start.time, "pedal", text)
        elif tag == "reh":
            mark = text_of(control)
            start.place.bar.signs += [Sign(start.time, "rehearsal", mark)] * bool(mark)
        elif start.place.bar.add_jump(start.time, text_of(control) or _JUMPS.get(function, "")):
            return
        elif tag == "repeatMark" and function in ("segno", "coda"):
            start.place.bar.signs.append(Sign(start.time, "landmark", function))
        elif tag == "tempo":
            tempo, words = tempo_of(control, start.place.state.unit), text_of(control)
            start.place.bar.signs += [Sign(start.time, "tempo", tempo)] * bool(tempo)
            start.place.bar.signs += [Sign(start.time, "tempo_words", words)] * bool(words)
        else:
            text = text_of(control).translate(DYNAMIC_GLYPHS)
            letters = tag == "dynam" and set(text) <= set("pmfrszn")
            staves = self._bars[start.place.index].staves
            named = [staves[name] for name in control.get("staff", "").split() if name in staves]
            for place in {id(each.bar): each for each in named[::-1] or [start.place]}.values():
                direct(place, start.time, "dynamic" if letters else "words", text)

    def _slur(self, start: Anchor, end: Anchor | None) -> None:
        firsts, lasts = start.tones(), end.tones() if end else []
        if firsts and lasts:
            same = [tone for tone in lasts if tone.event.layer == firsts[0].event.layer]
            self.slurs.append((firsts[0], (same or lasts)[0]))
        else:
            self._left_out["slurs that join no two notes"] += 1

    def _mark(self, control: Element, start: Anchor) -> None:
        mark = _INVERTED.get((control.tag, control.get("form", "")), _MARKS[control.tag])
        tones = start.tones()
        if mark == ":":
            members = filter(None, map(self._anchors.named, control.get("plist", "").split()))
            tones += [tone for member in members for tone in member.tones()]
        elif tones and not start.tone:
            tones = [tones[0]]
        for tone in tones:
            tone.marks.append(mark)
        if tones:
            return
        bar = start.place.bar
        if mark == ";" and not start.events and start.time >= bar.length > 0:
            bar.closing = bar.closing.removesuffix(";") + ";"
        elif mark == ";":
            direct(start.place, start.time, "rest_fermata", ";")
        else:
            self._left_out["marks on rests"] += 1

    def _octave(self, control: Element, start: Anchor, end: Anchor | None) -> None:
        way = "up" if control.get("dis.place") == "below" else "down"
        line = OCTAVE_SHIFTS.get((way, control.get("dis", "8")))
        if end and line and not control.get("coll"):
            direct(start.place, start.time, "octave", line)
            direct(
                end.place,
                end.time + max([e.length for e in end.events], default=0),
                "octave",
                f"X{line}",
            )
        else:
            self._left_out["octave lines"] += 1
        if end is None or control.get("coll"):
            return
        first, last = (start.place.index, start.time), (end.place.index, end.time + 1)
        shift = _OCTAVES.get(control.get("dis", "8"), 0) * (first < last)
        shift *= -1 if control.get("dis.place") == "below" else 1
        staff = control.get("staff", "").partition(" ")[0] or start.place.state.name
        self._lines[staff, control.get("layer", "")] += [(*first, shift), (*last, -shift)]

    def _shift_octaves(self) -> None:
        shifts: Counter[tuple[str, str]] = Counter()
        for changes in self._lines.values():
            changes.sort(reverse=True)
        for index, bar in enumerate(self._bars):
            for tone in (tone for event in bar.events() for tone in event.tones):
                for line in ((tone.staff(), ""), (tone.staff(), tone.event.layer)):
                    changes = self._lines.get(line, [])
                    while changes and changes[-1][:2] <= (index, tone.event.onset):
                        shifts[line] += changes.pop()[2]
                    tone.ottava += shifts[line]


def direct(place: StaffBar, time: int, kind: DirectionKind, text: str) -> None:
    place.bar.direct(time, kind, text, place.seat.staff)


def _tie(start: Anchor, end: Anchor | None) -> None:
    """Tie the notes that both ends have; with no end, whatever follows."""
    firsts, lasts = start.tones(), end.tones() if end else []
    if len(firsts) > 1 or len(lasts) > 1:
        common = {tone.position() for tone in firsts} & {tone.position() for tone in lasts}
        firsts = [tone for tone in firsts if not end or tone.position() in common]
        lasts = [tone for tone in lasts if tone.position() in common]
    for tone in firsts:
        tone.tied_on = True
    for tone in lasts:
        tone.tied_back = True
