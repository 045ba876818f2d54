"""What <scoreDef> and <staffDef> say: who plays each staff, and its meter, key and clef."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.tablature import tuning_of
from contigtools.formats.mei.tree import ID, target, text_of
from contigtools.formats.mei.values import alter_of, is_number, whole_number
from contigtools.formats.musicxml.markings import plain
from contigtools.formats.musicxml.vocabulary import METER_SYMBOLS
from contigtools.limits import MAX_SPINES
from contigtools.music.instruments import name_for_sound
from contigtools.music.piece import Part
from contigtools.music.pitch import transposition_of
from contigtools.music.written.values import summed_meter


class WrittenKey(NamedTuple):
    fifths: int
    mode: str | None
    alters: dict[str, int]  # by step


def _key(fifths: int, mode: str | None) -> WrittenKey:
    """Past seven, a signature has double accidentals."""
    return WrittenKey(
        fifths, mode, {step: (fifths + 6 - at) // 7 for at, step in enumerate("FCGDAEB")}
    )


@dataclass(slots=True, eq=False)
class StaffState:
    """What holds on a staff so far."""

    name: str = ""  # its @n
    meter: str = ""
    symbol: str = ""
    full: Fraction = Fraction(0)  # quarters in a bar; 0 without a meter
    unit: int = 4  # of the meter
    key: WrittenKey | None = None
    transposition: tuple[int, int] = (0, 0)
    drums: bool = False
    tuning: dict[int, int] = field(default_factory=dict)
    dur: str = "4"  # for a first note that gives none
    octave: str = "4"

    def bar_ticks(self, unit: int) -> int:
        return self.full.numerator * unit // self.full.denominator

    def update(self, definition: Element) -> None:
        """Take a <scoreDef> or <staffDef>."""
        get = definition.get
        if get("notationtype", "").startswith(("mensural", "neume")):
            kind = get("notationtype", "").partition(".")[0][:20]
            raise InputError(f"{kind} notation is not read, only common notation and tablature")
        self._set_meter([definition], "meter.")
        self._set_key(get("keysig") or get("key.sig"), get("key.mode"))
        if shape := get("clef.shape"):
            self.drums = shape == "perc"
        if (shift := get("trans.semi")) is not None:
            stated = get("trans.diat")
            steps = None if stated is None else whole_number(stated, "trans.diat")
            self.transposition = transposition_of(whole_number(shift, "trans.semi"), steps)
        self.dur, self.octave = get("dur.default", self.dur), get("oct.default", self.octave)
        self.tuning = tuning_of(definition) or self.tuning
        for child in definition:
            self.take_sign(child)

    def keep_apart(self, own: WrittenKey, concert: int) -> None:
        """The score's key has changed from `concert`: a transposing staff's follows in its way."""
        steps, semitones = self.transposition
        if self.key is None or not semitones % 12:
            return
        if (own.fifths + 7 * semitones - concert) % 12:  # a horn with no signature
            self.key = own
        else:
            self.key = _key(self.key.fifths + 12 * steps - 7 * semitones, self.key.mode)

    def take_sign(self, sign: Element) -> None:
        """Take a clef, key or meter; ignore any other element."""
        if sign.tag == "clef":
            self.drums = sign.get("shape") == "perc"
        elif sign.tag == "meterSig":
            self._set_meter([sign], "")
        elif sign.tag == "meterSigGrp":
            meters = sign.findall("meterSig")
            self._set_meter(meters if sign.get("func") == "mixed" else meters[:1], "")
        elif sign.tag == "keySig":
            self._set_key(sign.get("sig", "0"), sign.get("mode"))
            if self.key and (accidentals := sign.findall("keyAccid[@pname]")):
                alters = {
                    each.attrib["pname"].upper(): alter_of(each.get("accid")) or 0
                    for each in accidentals
                }
                self.key = WrittenKey(sum(alters.values()), self.key.mode, alters)

    def _set_meter(self, elements: list[Element], prefix: str) -> None:
        symbol = elements[0].get(f"{prefix}sym", "") if elements else ""
        usual = {"common": "4", "cut": "2"}.get(symbol, "")
        terms = [
            (whole_number(count, "count"), whole_number(unit, "unit"))
            for each in elements
            for unit in [each.get(f"{prefix}unit") or usual or str(self.unit)]
            for count in each.get(f"{prefix}count", usual).split("+")
            if count
        ]
        if symbol == "open":
            self.full = Fraction(0)
        elif terms:
            self.meter, self.symbol = summed_meter(terms), METER_SYMBOLS.get(symbol, "")
            self.full, self.unit = 4 * Fraction(self.meter), int(self.meter.partition("/")[2])

    def _set_key(self, signature: str | None, mode: str | None) -> None:
        if signature is None:
            return
        found = re.fullmatch(r"\s*(?:0[sf]?|mixed|([1-9]|1[0-2])([sf]))\s*", signature)
        if not found:
            raise InputError(f"a key signature must be like 0, 2s or 3f, not {signature[:20]!r}")
        self.key = _key(int(found[1] or 0) * (-1 if found[2] == "f" else 1), mode)


class StaffSet(NamedTuple):
    """The staves of one instrument."""

    player: Part
    staves: list[StaffState]


class Definitions:
    """The staves of one <score> or <part>, in the order in which they were defined."""

    def __init__(self, earlier: Definitions | None = None) -> None:
        self.sets: list[StaffSet] = []
        self.staves: dict[str, StaffState] = {}
        self._common = StaffState()
        self._names: dict[str, str] = {}  # by the id of a <staffDef>
        self._earlier = earlier  # a movement that defines nothing goes on as the last one did

    def read(self, definition: Element) -> None:
        """Take a <scoreDef>, <staffGrp> or <staffDef>."""
        self._earlier = None
        if definition.tag == "scoreDef":
            common = Element("scoreDef", definition.attrib)
            for tag in ("clef", "keySig", "meterSig", "meterSigGrp"):
                common.extend(definition.findall(tag)[-1:])
            before = self._common.key
            self._common.update(common)
            for state in self.staves.values():
                own = state.key
                state.update(common)
                if own and before and own.fifths != before.fifths and state.key is not own:
                    state.keep_apart(own, before.fifths)
        self._add(definition, Part())

    def start(self) -> None:
        """Call before a measure."""
        if self._earlier:
            self.sets, self.staves = self._earlier.sets, self._earlier.staves
            self._common, self._earlier = self._earlier._common, None

    def staff_of(self, element: Element, place: int) -> StaffState:
        """The state of a <staff>, the `place`th of its measure from 0."""
        name = element.get("n") or self._names.get(target(element.get("def")))
        name = name or (list(self.staves)[place] if place < len(self.staves) else str(place + 1))
        if name not in self.staves:
            self._add(Element("staffDef", n=name), Part())
        for definition in element.findall("staffDef"):
            self.staves[name].update(definition)
        return self.staves[name]

    def _add(self, element: Element, above: Part) -> None:
        own = _player(element)
        name = f"{above.name} {own.name}" if own.name[:1].isdigit() else own.name
        player = Part(
            plain(name or above.name),
            own.instrument or above.instrument,
            above.program if own.program is None else own.program,
        )
        members = [element] if element.tag == "staffDef" else _staves_of_one(element)
        if not members:
            for child in element:
                if child.tag in ("staffGrp", "staffDef"):
                    self._add(child, player)
        elif new := [state for member in members for state in self._define(member)]:
            inner = max(map(_player, members), key=lambda each: (each.name, each.instrument))
            self.sets.append(StaffSet(player if player != Part() else inner, new))

    def _define(self, definition: Element) -> list[StaffState]:
        """Take a <staffDef>; return its staff if that is new."""
        name = definition.get("n") or str(len(self.staves) + 1)
        new = [] if name in self.staves else [replace(self._common, name=name)]
        if new:
            self.staves[name] = new[0]
        if len(self.staves) > MAX_SPINES:
            raise InputError(f"more than {MAX_SPINES} staves")
        self.staves[name].update(definition)
        self._names[definition.get(ID, "#")] = name
        return new


def _player(element: Element) -> Part:
    label = element.find("label")
    name = plain(element.get("label")) if label is None else text_of(label)
    sound = element.find("instrDef")
    get = ({} if sound is None else sound.attrib).get
    program = get("midi.instrnum", "")
    number = whole_number(program, "midi.instrnum") if is_number(program) else -1
    sound_name = get("midi.instrname", "").replace("_", " ")
    instrument = name_for_sound(sound_name) or sound_name
    return Part(name, instrument, number if 0 <= number < 128 else None)


def _staves_of_one(group: Element) -> list[Element]:
    """A group's <staffDef>s if they are one instrument's: braced, or with one name between them."""
    staves = group.findall("staffDef")
    if group.find("staffGrp") is not None or not 2 <= len(staves) <= 3:
        return []
    symbols = {group.get("symbol"), *(each.get("symbol") for each in group.findall("grpSym"))}
    names = {_player(staff).name for staff in staves} - {""}
    named_as_one = _player(group).name and not names and "bracket" not in symbols
    return staves if named_as_one or ("brace" in symbols and len(names) < 2) else []
