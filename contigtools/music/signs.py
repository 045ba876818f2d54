"""What the texts of signs and directions may be."""

import re
from typing import TypeGuard, get_args

from contigtools.music.piece import Direction, SignKind
from contigtools.music.piece import DirectionKind as DirectionKind

_JUMPS = {
    "da capo": r".*\b(d\. ?c|da capo)\b.*",
    "dal segno": r".*\b(d\. ?s|dal segno)\b.*",
    "to coda": r"(to|da|al) coda\W*",
    "fine": r"fine\W*",
}
# Articulations, bowings, breaths and arpeggios. An ornament belongs to its own note.
CHORD_MARK = re.compile(r"\^\^|''|::|['`~^z,uv:]")
HAIRPIN_STOPS = {"<": "[", ">": "]"}
SIGN_TEXTS: dict[SignKind, re.Pattern[str]] = {
    "meter": re.compile(
        r"[1-9][0-9]{0,3}(\+[0-9]{1,4})*/(0{1,3}|[1-9][0-9]{0,3}(%[1-9][0-9]{0,3})?)"
    ),
    "mensuration": re.compile(r"\S*"),
    "key_signature": re.compile(r"([a-g](#{1,2}|-{1,2}|n))*"),
    "key": re.compile(r"[a-gA-G][#-]{0,2}(:[a-z]{3})?"),
    "tempo": re.compile(r"(?=[0-9.]*[1-9])[0-9]{1,9}(\.[0-9]{0,20})?"),
    "tempo_words": re.compile(r".+", re.DOTALL),
    "section": re.compile(r".+"),
    "ending": re.compile(r".*"),
    "rehearsal": re.compile(r".+"),
    "landmark": re.compile(r"segno|coda"),
    "jump": re.compile("|".join(_JUMPS.values()), re.IGNORECASE),
}
_DIRECTION_TEXTS = {"hairpin": r"[<>\[\]]", "pedal": r"X?ped", "octave": r"X?(8[vb]a|15[mb]a)"}


def is_sign(kind: str, text: str) -> TypeGuard[SignKind]:
    return any(kind == known and texts.fullmatch(text) for known, texts in SIGN_TEXTS.items())


def is_direction(kind: str, text: str) -> TypeGuard[DirectionKind]:
    if kind in _DIRECTION_TEXTS:
        return bool(re.fullmatch(_DIRECTION_TEXTS[kind], text))
    return kind in get_args(DirectionKind)


def jump_of(words: str) -> str:
    """What the words of a jump ask for: "da capo", "dal segno", "to coda" or "fine"."""
    return next(name for name, said in _JUMPS.items() if re.fullmatch(said, words, re.IGNORECASE))


def looks_back(direction: Direction) -> bool:
    """Whether it ends a line, and so is written with the notes before its time."""
    return direction.kind in ("pedal", "octave") and direction.text[0] == "X"
