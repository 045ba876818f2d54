"""The **written column: a word for each notehead, `rhythm|marks|slurs:fingers|verse 1|verse 2`.

`rhythm:ticks` gives a length that the rhythm does not tell. Empty fields at the end are left off.
"""

import re

from contigtools.formats.humdrum.escapes import escape, unescape
from contigtools.formats.humdrum.syntax import ORNAMENTS
from contigtools.music.piece import Head, SpanEnd
from contigtools.music.rhythm import quarters_of, ticks_of

_SPAN = re.compile(r"([(){}])([0-9]{1,18})")
# Anything else would change the rhythm, pitch, ties or slurs of the kern token that it joins.
_MARKS = re.compile(r"(?:@+[0-9]+@+|[^\s0-9a-gA-Gr#.\[\]_(){}\x00-\x1f\x7f-\x9f-])*")


def heads_cell(heads: tuple[Head, ...], ticks_per_quarter: int) -> str:
    words = []
    for duration, rhythm, marks, spans, lyrics, fingers in heads:
        if not rhythm or ticks_of(rhythm, ticks_per_quarter) != duration:
            rhythm += f":{duration}"
        slurs = "".join(
            f"{('()' if kind == 'slur' else '{}')[not starts]}{number}"
            for kind, number, starts in spans
        )
        slurs += fingers and f":{escape(fingers)}"
        fields = rhythm, marks and escape(marks), slurs, *map(escape, lyrics)
        words.append("|".join(fields).rstrip("|"))
    return " ".join(words) or "."


def parse_heads(cell: str, ticks_per_quarter: int, scale: int) -> tuple[Head, ...]:
    """`scale` is how many of the piece's ticks make one of those in the cell."""
    heads = []
    for word in cell.split() if cell != "." else ():
        fields = word.split("|")
        length, marks, slurs = (*fields, "", "")[:3]
        rhythm, _, ticks = length.partition(":")
        slurs, _, fingers = slurs.partition(":")
        written = ticks_of(rhythm, ticks_per_quarter) if rhythm else 0
        duration = int(ticks) * scale if ticks else written
        if rhythm and duration == written and ticks_per_quarter % quarters_of(rhythm)[1]:
            rhythm = ""  # an edit has made it finer than the ticks
        marks = unescape(marks)
        is_unpitched = "R" in marks and set(marks).isdisjoint(ORNAMENTS)
        if duration < 0 or is_unpitched or not _MARKS.fullmatch(marks):
            raise ValueError(cell)
        spans = tuple(
            SpanEnd("slur" if sign in "()" else "phrase", int(number), sign in "({")
            for sign, number in _SPAN.findall(slurs)
        )
        lyrics = tuple(map(unescape, fields[3:]))
        heads.append(Head(duration, rhythm, marks, spans, lyrics, fingers and unescape(fingers)))
    return tuple(heads)
