"""Writes a piece as kern: one score with a spine for each voice, or a segment for each."""

from collections import Counter
from itertools import count

from contigtools.formats import Output
from contigtools.formats.humdrum.syntax import one_line, reference_record
from contigtools.formats.kern import record
from contigtools.formats.kern.body import Body
from contigtools.formats.kern.columns import annotation_spine, side_spines
from contigtools.formats.kern.score_signs import ScoreSigns
from contigtools.music.drums import drum_of
from contigtools.music.piece import Piece
from contigtools.music.text import encoded
from contigtools.notation.layout import Layout

_HEADER_KEYS = ("C", "O")  # the composer and the work; other references follow the music


def write(layout: Layout, *, color: bool = False) -> Output:
    score = layout.score
    signs = ScoreSigns(score.signs)
    header, trailer = _references(score)
    staves = [(staff, side_spines(staff, layout)) for staff in layout.staves]
    annotations = list(map(annotation_spine, score.annotations))
    shaped = sum(drum_of(note.drum or 0).shape != "normal" for note in score.drums)
    report = layout.report.plus({"notehead shapes": shaped})
    if not layout.is_split:
        body = Body(layout, staves, annotations, signs, color=color).lines()
        own = [] if layout.is_part else [reference_record(*e) for e in record.records(layout)]
        return Output(encoded("\n".join([*header, *body, *trailer, *own, ""])), report)

    lines = []
    stem = one_line(score.name).removesuffix(".krn")
    drums = count(1)
    for staff in (staff for staff in layout.staves if staff.entries or staff.has_drums):
        kind = "drums" if staff.has_drums else "stream" if staff.has_streams else "voice"
        number = next(drums) if staff.has_drums else staff.entries[0][1]
        lines.append(f"!!!!SEGMENT: {stem}-{kind}{number}.krn")
        lines += [*header, *Body(layout, [(staff, [])], [], signs, color=color).lines(), *trailer]
    lost: Counter[str] = Counter()
    for name, tokens in [*annotations, *(side for _, sides in staves for side in sides)]:
        lost[f"**{name} tokens (a split voice is one spine)"] += len(tokens)
    return Output(encoded("\n".join([*lines, ""])), report.plus(lost))


def _references(piece: Piece) -> tuple[list[str], list[str]]:
    """The records before the music, and those after it."""
    references = [entry for entry in piece.references if not entry[0].startswith(record.PREFIX)]
    opening = [("OMD", s.text) for s in piece.signs if s.kind == "tempo_words" and not s.time]
    references += [entry for entry in opening if entry not in references]
    return (
        [reference_record(*entry) for entry in references if entry[0].startswith(_HEADER_KEYS)],
        [reference_record(*entry) for entry in references if not entry[0].startswith(_HEADER_KEYS)],
    )
