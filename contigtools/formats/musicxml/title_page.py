"""The text of a first page that is to be handed out.

Left to themselves, programs show only one of several authors, and no name on a lone part.
"""

from __future__ import annotations

import re
from itertools import groupby
from operator import itemgetter
from textwrap import wrap

from contigtools.formats.musicxml.tags import tag
from contigtools.formats.musicxml.vocabulary import CREATORS
from contigtools.music.piece import Piece

# A4 in tenths of a staff space, with staves of 6.5 mm.
_WIDTH, _HEIGHT, _MARGIN = 1292, 1828, 80
_TENTHS_A_POINT = 2.6  # from line to line
_PAGE = (
    "<defaults><scaling><millimeters>6.5</millimeters><tenths>40</tenths></scaling><page-layout>"
    f"<page-height>{_HEIGHT}</page-height><page-width>{_WIDTH}</page-width>"
    '<page-margins type="both">'
    + "".join(f"<{s}-margin>{_MARGIN}</{s}-margin>" for s in ("left", "right", "top", "bottom"))
    + "</page-margins></page-layout></defaults>"
)
_size = itemgetter(1)
_PLACES = {"left": _MARGIN, "center": _WIDTH // 2, "right": _WIDTH - _MARGIN}


def title_page(piece: Piece, part_name: str) -> list[str]:
    """One block to each side, since programs may put two of a side in the same place."""
    tempos = {sign.text for sign in piece.signs if sign.kind == "tempo_words"}
    title, *others = [text for text in _texts(piece, "OTL", "OMD") if text not in tempos] or [""]
    heading = _lines([title], 20) + _lines(others + _texts(piece, "OTA"), 10)
    if verses := _lines(_further_verses(piece), 8):
        heading += [(" ", 8), *verses]  # or they would touch the title
    authors = _lines(_texts(piece, *CREATORS.values()), 8)
    below = _HEIGHT - _MARGIN - sum(size + 1 for _, size in heading + authors) * _TENTHS_A_POINT
    below = max(below, 0.55 * _HEIGHT)  # anything lower is taken for a footer
    return [
        _PAGE,
        _credit("title", heading, "center", _HEIGHT - _MARGIN, "top"),
        _credit("composer", authors, "right", below, "bottom"),
        _credit("part name", _lines([part_name], 12), "left", below, "bottom"),
        _credit("rights", _lines(_texts(piece, "YEC"), 8), "center", _MARGIN, "bottom"),
    ]


def _further_verses(piece: Piece) -> list[str]:
    """Those that the source does not lay under the notes. Each starts with its number."""
    return re.split(r" (?=[0-9]+\.)", " ".join(_texts(piece, "VRS")))


def _texts(piece: Piece, *keys: str) -> list[str]:
    return [text for key in keys for known, text in piece.references if known == key]


def _lines(texts: list[str], size: int) -> list[tuple[str, int]]:
    return [(line, size) for text in texts for line in wrap(text, 1080 // size)]


def _credit(kind: str, lines: list[tuple[str, int]], side: str, height: float, anchor: str) -> str:
    place = {"default-x": str(_PLACES[side]), "default-y": f"{height:.0f}", "justify": side}
    blocks = [(size, "\n".join(text for text, _ in run)) for size, run in groupby(lines, _size)]
    words = "".join(
        tag(
            "credit-words",
            text + "\n" * (at + 1 < len(blocks)),
            **({} if at else place | {"valign": anchor}),
            **{"font-size": str(size)},
        )
        for at, (size, text) in enumerate(blocks)
    )
    return words and f'<credit page="1"><credit-type>{kind}</credit-type>{words}</credit>'
