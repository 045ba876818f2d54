"""Writes a piece as kern: one score with a spine for each voice, or a segment for each."""

from collections import Counter

from contigtools.formats.kern import record
from contigtools.formats.kern.body import Body
from contigtools.formats.kern.columns import annotation_spine, side_spines
from contigtools.formats.kern.humdrum import one_line, reference_record
from contigtools.formats.kern.score_signs import ScoreSigns
from contigtools.music.piece import Piece
from contigtools.notation.notating import notate
from contigtools.notation.staves import lay_out

_HEADER_KEYS = ("C", "O")  # the composer and the work; other references follow the music


def write(piece: Piece, *, split: bool = False, color: bool = False) -> str:
    """What cannot be written is added to the piece's `left_out`."""
    score = notate(piece)
    layout = lay_out(score, split=split)
    piece.left_out.update(layout.left_out)
    signs = ScoreSigns(score.signs)
    header, trailer = _references(score)
    staves = [(staff, side_spines(staff, layout)) for staff in layout.staves]
    annotations = list(map(annotation_spine, score.annotations))
    if not split:
        body = Body(layout, staves, annotations, signs, color=color).lines()
        entries = record.records(score, layout.voices, record.played_seconds(piece))
        own = [reference_record(*entry) for entry in entries]
        return "\n".join([*header, *body, *trailer, *own, ""])

    lines = []
    stem, kind = one_line(piece.name).removesuffix(".krn"), "stream" if layout.streams else "voice"
    for staff in layout.staves:
        lines.append(f"!!!!SEGMENT: {stem}-{kind}{staff.entries[0][1]}.krn")
        lines += [*header, *Body(layout, [(staff, [])], [], signs, color=color).lines(), *trailer]
    lost: Counter[str] = Counter()
    for name, tokens in [*annotations, *(side for _, sides in staves for side in sides)]:
        lost[f"**{name} tokens (a split voice is one spine)"] += len(tokens)
    piece.left_out.update(+lost)
    return "\n".join([*lines, ""])


def _references(piece: Piece) -> tuple[list[str], list[str]]:
    """The records before the music, and those after it."""
    references = [entry for entry in piece.references if not entry[0].startswith(record.PREFIX)]
    opening = [("OMD", s.text) for s in piece.signs if s.kind == "tempo_words" and not s.time]
    references += [entry for entry in opening if entry not in references]
    return (
        [reference_record(*entry) for entry in references if entry[0].startswith(_HEADER_KEYS)],
        [reference_record(*entry) for entry in references if not entry[0].startswith(_HEADER_KEYS)],
    )
