"""Reads attribute values. A score repeats few of them, so they are cached."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.music.rhythm import Ratio
from contigtools.music.written.ticks import in_ticks
from contigtools.music.written.values import dotted, tempo_text

_DECIMAL = re.compile(r"\s*[-+]?([0-9]{1,9}(\.[0-9]{0,20})?|\.[0-9]{1,20})\s*")
_WHOLES = {str(2**halvings): Fraction(1, 2**halvings) for halvings in range(12)} | {
    "breve": Fraction(2),
    "long": Fraction(4),
    "maxima": Fraction(8),
}
_MENSURAL = ("longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa")
# Quarter tones are rounded as MusicXML's are: to the even number of semitones.
_ACCIDENTALS = {
    -3: "tf",
    -2: "ff fd ffu ffd 3qf bf bmf",
    -1: "f nf kf",
    0: "n nu nd sd fu 1qf 1qs koron sori kmf ks",
    1: "s ns bs kms",
    2: "ss x su xu xd 3qs bms",
    3: "xs sx ts",
}
_ALTERS = {name: alter for alter, names in _ACCIDENTALS.items() for name in names.split()}


def is_value(text: str) -> bool:
    return text in _WHOLES


def is_number(text: str | None) -> bool:
    return bool(text and _DECIMAL.fullmatch(text))


@lru_cache(maxsize=4096)
def number(text: str, name: str) -> Fraction:
    if not is_number(text):
        raise InputError(f"@{name} must be a number, not {text[:20]!r}")
    return Fraction(text)


@lru_cache(maxsize=4096)
def whole_number(text: str, name: str) -> int:
    return round(number(text, name))


def alter_of(accidental: str | None) -> int | None:
    if accidental and accidental not in _ALTERS:
        raise InputError(f"{accidental[:20]!r} is not an MEI accidental")
    return _ALTERS.get(accidental or "")


@lru_cache(maxsize=4096)
def length_of(dur: str, dots: str, tuplet: Ratio, unit: int) -> tuple[int, str]:
    """Ticks and kern rhythm; `tuplet` is so many notes in the time of so many."""
    if dur in _MENSURAL:
        raise InputError("mensural notation is not read, only common notation and tablature")
    terms, count = dur.split(), whole_number(dots, "dots")
    if not terms or not _WHOLES.keys() >= set(terms):
        raise InputError(f"@dur must be a note value such as 4 or breve, not {dur[:20]!r}")
    if not 0 <= count <= 8:
        raise InputError(f"@dots must be from 0 to 8, not {count}")
    quarters, rhythm = dotted(sum(map(_WHOLES.__getitem__, terms)) / Fraction(*tuplet), count)
    return in_ticks(quarters, unit), rhythm if len(terms) == 1 else ""


def usual_base(count: int) -> int:
    """In the time of how many a tuplet is by custom: 5 in 4, but 2 or 4 in 3."""
    base = 1 << max(count.bit_length() - 1, 0)
    return base if base < count else max(3 * count // 4, 3)


def tuplet_of(element: Element) -> Ratio:
    count = whole_number(element.get("num", "3"), "num")
    base = whole_number(element.get("numbase") or str(usual_base(count)), "numbase")
    if min(count, base) < 1:
        raise InputError("@num and @numbase must be positive")
    return count, base


def tempo_of(element: Element, meter_unit: int) -> str:
    """Quarters a minute; "" if the element gives none."""
    get = element.get
    if is_number(rate := get("midi.bpm", "")):
        return tempo_text(number(rate, "midi.bpm"))
    if is_number(span := get("midi.mspb", "")) and number(span, "midi.mspb"):
        return tempo_text(60_000_000 / number(span, "midi.mspb"))
    if not is_number(rate := get("mm", "")):
        return ""
    beat = _WHOLES.get(get("mm.unit", ""), Fraction(1, meter_unit))
    dots = min(max(whole_number(get("mm.dots", "0"), "mm.dots"), 0), 8)
    return tempo_text(number(rate, "mm") * dotted(beat, dots)[0])


@lru_cache(maxsize=4096)
def beat_time(beat: str, meter_unit: int, unit: int) -> int:
    """The ticks from the barline to a timestamp, which counts the meter's units from 1."""
    exact = max(number(beat, "tstamp") - 1, Fraction(0)) * 4 / meter_unit
    return int(exact * unit)


def end_beat(text: str) -> tuple[int, str]:
    """The barlines to cross and the beat, from a timestamp such as "1m+2.5"."""
    bars, _, beat = text.rpartition("m")
    return max(whole_number(bars or "0", "tstamp2"), 0), beat.strip().removeprefix("+")
