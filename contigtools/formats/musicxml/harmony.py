"""Chord symbols as <harmony> elements, both ways."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contigtools.formats.musicxml.tags import tag
from contigtools.music.chord_symbols import DEGREE, KINDS, ChordSymbol, of_token
from contigtools.music.pitch import step_alter_octave

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CHANGES = {"add": "add", "alter": "", "subtract": "no"}
_TYPES = {word: name for name, word in _CHANGES.items()}
_ALTERS = {"-2": "bb", "-1": "b", "1": "#", "2": "##"}


def read(harmony: Element) -> ChordSymbol | None:
    """None for an analysis, which has no root."""

    def text(path: str, within: Element = harmony) -> str:
        return "".join(within.findtext(path, "").split())

    def name(of: str) -> str:
        return text(f"{of}/{of}-step") + _ALTERS.get(text(f"{of}/{of}-alter"), "").replace("b", "-")

    kind = harmony.find("kind")
    printed = "" if kind is None else "".join(kind.get("text", "").split())
    degrees = tuple(
        _CHANGES.get(text("degree-type", each), "add")
        + _ALTERS.get(text("degree-alter", each), "")
        + text("degree-value", each)
        for each in harmony.findall("degree")
    )
    quality = (text("kind"), degrees) if text("kind") in KINDS else (printed or "major", ())
    return of_token(ChordSymbol(name("root"), *quality, name("bass")).token)


def write(symbol: ChordSymbol) -> str:
    """A NUL stands where its offset will go."""
    is_known = symbol.kind in KINDS
    printed = KINDS[symbol.kind][:1] if is_known else (symbol.kind,)
    looks = {"text": printed[0]} if printed else {}
    inner = _name("root", symbol.root) + tag("kind", symbol.kind if is_known else "other", **looks)
    inner += symbol.bass and _name("bass", symbol.bass)
    for change, signs, number in DEGREE.findall(" ".join(symbol.degrees)):
        inner += (
            f"<degree><degree-value>{number}</degree-value>"
            f"<degree-alter>{signs.count('#') - signs.count('b')}</degree-alter>"
            f"<degree-type>{_TYPES[change]}</degree-type></degree>"
        )
    return f"<harmony>{inner}\0</harmony>"


def _name(element: str, name: str) -> str:
    step, alter, _ = step_alter_octave(name)
    altered = tag(f"{element}-alter", str(alter)) * bool(alter)
    return f"<{element}>{tag(f'{element}-step', step)}{altered}</{element}>"
