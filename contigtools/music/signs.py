"""What the texts of signs and directions may be."""

import re
from typing import Literal, TypeGuard

from contigtools.music.piece import SignKind

DirectionKind = Literal["dynamic", "hairpin", "words", "rest_fermata"]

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
}


def is_sign(kind: str, text: str) -> TypeGuard[SignKind]:
    return any(kind == known and texts.fullmatch(text) for known, texts in SIGN_TEXTS.items())


def is_direction(kind: str, text: str) -> TypeGuard[DirectionKind]:
    if kind == "hairpin":
        return text in ("<", ">", "[", "]")
    return kind in ("dynamic", "words", "rest_fermata")
