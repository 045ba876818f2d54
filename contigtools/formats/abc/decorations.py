"""ABC's decorations and quoted texts, as marks on a note or as directions."""

import re
from collections import Counter

from contigtools.formats.abc.text import unescaped
from contigtools.music.signs import DirectionKind

SYMBOLS = {
    ".": "staccato",
    "~": "roll",
    "H": "fermata",
    "L": "accent",
    "M": "lowermordent",
    "O": "coda",
    "P": "uppermordent",
    "S": "segno",
    "T": "trill",
    "u": "upbow",
    "v": "downbow",
}
_MARK_NAMES = {
    "'": "staccato dot",
    "`": "wedge",
    "~": "tenuto",
    "^": "accent emphasis >",
    "^^": "marcato ^",
    ",": "breath",
    ";": "fermata invertedfermata",
    ":": "arpeggio",
    "T": "trill trill(",
    "W": "lowermordent mordent",
    "M": "uppermordent pralltriller",
    "S": "turn turnx roll",
    "$": "invertedturn invertedturnx",
    "v": "upbow",
    "u": "downbow",
    "o": "open",
}
MARKS = {name: mark for mark, names in _MARK_NAMES.items() for name in names.split()}
_HAIRPINS = {
    "crescendo(": "<",
    "<(": "<",
    "crescendo)": "[",
    "<)": "[",
    "diminuendo(": ">",
    ">(": ">",
    "diminuendo)": "]",
    ">)": "]",
}
_WORDS = {
    "dacapo": "Da Capo",
    "dacoda": "Da Coda",
    "fine": "Fine",
    "D.C.alcoda": "D.C. al Coda",
    "D.C.alfine": "D.C. al Fine",
    "D.S.alcoda": "D.S. al Coda",
    "D.S.alfine": "D.S. al Fine",
}
_PEDALLING = {"ped": "ped", "ped(": "ped", "ped-up": "Xped", "ped)": "Xped"}


def direction_of(name: str, left_out: Counter[str]) -> tuple[DirectionKind, str] | None:
    """The direction that a decoration stands for. Any other is counted as left out."""
    if name.startswith('"'):
        words = unescaped(re.sub(r'^"([_^<>]|@[-0-9., ]*)?', "", name))
        return ("words", words) if words else None
    if name in _PEDALLING:
        return "pedal", _PEDALLING[name]
    if name in _HAIRPINS:
        return "hairpin", _HAIRPINS[name]
    if re.fullmatch(r"p+|f+|m[pf]|[sr]f+[zp]?|f[pz]", name):
        return "dynamic", name
    if name in _WORDS or name.startswith(("D.C.", "D.S.")):
        return "words", _WORDS.get(name, name)
    if name not in ("nil", "none") and not name.endswith(")"):  # a line counts where it starts
        left_out["other markings"] += 1
    return None
