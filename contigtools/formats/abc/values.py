"""Reads lengths, pitches, meters, keys and tempos. Lengths are in quarter notes."""

import re
from functools import lru_cache
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.music.keys import signature_of, step_and_alter
from contigtools.music.pitch import SEMITONES, STEPS
from contigtools.music.rhythm import Ratio, reduced

LENGTH = r"[0-9]{0,9}(?:/[0-9]{0,9}){0,12}"
PITCH = r"(?:\^\^|__|=|[_^](?:[0-9]{0,3}/[0-9]{0,3})?)?[A-Ga-g][,']*"
_ALTERS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
# The fifths that a mode adds to the major signature of its tonic, and its name in kern.
_MODES = {
    "": (0, ""),
    "maj": (0, ""),
    "m": (-3, ""),
    "min": (-3, ""),
    "ion": (0, ":ion"),
    "dor": (-2, ":dor"),
    "phr": (-4, ":phr"),
    "lyd": (1, ":lyd"),
    "mix": (-1, ":mix"),
    "aeo": (-3, ":aeo"),
    "loc": (-5, ":loc"),
}
_TONICS = {"H": "B", "Es": "Eb", "As": "Ab", "HP": "Amix", "Hp": "Amix"}  # German; the bagpipes
_KEY = re.compile(
    r"(?!Bass|Alto)([A-G])([#b♯♭]?)"
    r"(?: *(?i:(maj|min|ion|dor|phr|lyd|mix|aeo|loc)[a-z]*|(m)(?![a-z=])))?"
)


class Key(NamedTuple):
    tonic: int | None = None  # on the line of fifths
    mode: str = ""
    alters: tuple[int, ...] = (0,) * 7  # from C to B

    def texts(self, shift: int) -> tuple[str, str]:
        """Its signature and its name in kern, `shift` fifths higher."""
        offset, suffix = _MODES[self.mode]
        fifths = sum(self.alters) + shift
        if abs(fifths) > 7:
            shift += (fifths + 6) % 12 - 6 - fifths
        if self.alters == _alters(sum(self.alters)) or shift:
            signature = signature_of(sum(self.alters) + shift)
        else:
            alters = dict(zip(STEPS.lower(), self.alters, strict=True))
            signature = "".join(
                step + "-" * -alters[step] for step in "beadgcf" if alters[step] < 0
            )
            signature += "".join(
                step + "#" * alters[step] for step in "fcgdaeb" if alters[step] > 0
            )
        if self.tonic is None:
            return signature, ""
        step, alter = step_and_alter(self.tonic + shift)
        return signature, (
            step.lower() if offset < -1 else step
        ) + "#" * alter + "-" * -alter + suffix


def _alters(fifths: int) -> tuple[int, ...]:
    return tuple((fifths + 6 - "FCGDAEB".index(step)) // 7 for step in STEPS)


@lru_cache(maxsize=256)
def key_of(text: str, key: Key) -> tuple[Key, str]:
    """The key after a K: field, and the rest of the field."""
    text = re.sub(r"^(H[Pp]?|[EA]s)", lambda name: _TONICS[name[0]], text)
    if re.match(r"(?i)none\b|$", text):
        key, text = Key(), text[4:]
    elif named := _KEY.match(text):
        tonic = "FCGDAEB".index(named[1]) - 1
        tonic += 7 * (named[2] in ("#", "♯")) - 7 * (named[2] in ("b", "♭"))
        mode = (named[3] or named[4] or "").lower()
        key, text = Key(tonic, mode, _alters(tonic + _MODES[mode][0])), text[named.end() :]
    explicit = r"(?<!\S)(?:exp\b|(?:(?:\^\^?|__?|=)[A-Ga-g][,']*)+(?!\S))"
    words = "".join(re.findall(explicit, text))
    alters = [0] * 7 if "exp" in words else list(key.alters)
    for sign, letter in re.findall(r"(\^\^?|__?|=)([A-Ga-g])", words):
        alters[STEPS.index(letter.upper())] = _ALTERS[sign]
    return key._replace(alters=tuple(alters)), re.sub(explicit, "", text)


@lru_cache(maxsize=4096)
def times(first: Ratio, second: Ratio) -> Ratio:
    return reduced(first[0] * second[0], first[1] * second[1])


@lru_cache(maxsize=4096)
def scaled(length: Ratio, factor: str) -> Ratio:
    """`length` times what follows a note: "3/2", "//". A zero counts as no number."""
    numerator, *divisors = factor.split("/")
    length = times(length, (int(numerator or 0) or 1, 1))
    for divisor in divisors:
        length = times(length, (1, int(divisor or 0) or 2))
    return length


@lru_cache(maxsize=4096)
def pitch_of(text: str) -> tuple[int, int | None]:
    """Steps above C0, and the accidental if there is one. A microtone is rounded."""
    name = text.rstrip(",'")
    sign, letter = name[:-1], name[-1]
    octave = 4 + letter.islower() + text.count("'") - text.count(",")
    alter = _ALTERS.get(sign)
    if "/" in sign:
        numerator, denominator = scaled((1, 1), sign[1:])
        alter = _ALTERS[sign[0]] * min(round(numerator / denominator), 2)
    return 7 * octave + STEPS.index(letter.upper()), alter


def interval_of(text: str) -> tuple[int, int]:
    """Steps and semitones from the first of two notes to the second, or from c to a single one."""
    ends = [pitch_of(name) for name in ["c", *re.findall(PITCH, text)][-2:]]
    heights = [12 * (step // 7) + SEMITONES[STEPS[step % 7]] + (alter or 0) for step, alter in ends]
    return ends[-1][0] - ends[0][0], heights[-1] - heights[0]


def unit_of(text: str) -> Ratio:
    """The length in an L: field."""
    found = re.match(r"([1-9][0-9]{0,3})(?: */ *([1-9][0-9]{0,3}))?(?![0-9/])", text)
    if not found:
        raise InputError(f"L: must be a length such as 1/8, not {text[:20]!r}")
    return reduced(4 * int(found[1]), int(found[2] or 1))


def meter_of(text: str) -> tuple[str, str]:
    """The meter and its symbol in kern; "" for a free meter. 2+3/8 becomes its sum."""
    text = re.sub(r"[ ()]", "", text[:100])
    if found := re.search(r"([0-9+]+)/([0-9]+)", text):
        count, unit = sum(int(term or 0) for term in found[1].split("+")), int(found[2])
        if not (0 < count < 10_000 and 0 < unit < 10_000):
            raise InputError(f"the numbers in M: must be from 1 to 9,999, not {found[0][:20]!r}")
        return f"{count}/{unit}", ""
    if text.startswith(("C|", "c|")):
        return "2/2", "c|"
    return ("4/4", "c") if text.startswith(("C", "c")) else ("", "")


def tempo_of(text: str, unit: Ratio) -> tuple[str, str]:
    """Quarters a minute, and the words, in a Q: field; either may be ""."""
    pieces = text.split('"')
    words, mark = " ".join(pieces[1::2]), " ".join(pieces[::2]).strip()
    found = re.fullmatch(r"(?:([^=]*)=)? *([0-9]{1,5}(?:\.[0-9]*)?)(?![0-9/]).*", mark)
    if not found:
        return "", words if "=" in mark else f"{words} {mark}"
    beats = [
        scaled((4, 1), beat) for beat in re.findall(r"\b[0-9]{1,4}/[0-9]{1,4}", found[1] or "")
    ]
    if not beats:  # the old forms, 120 and C3=120, count in unit lengths
        factor = re.fullmatch(rf"[CL]({LENGTH}) *", found[1] or "")
        beats = [scaled(unit, factor[1] if factor else "")]
    rate = float(found[2]) * sum(numerator / denominator for numerator, denominator in beats)
    return f"{rate:.7g}" if 0.01 <= rate < 10**6 else "", words
