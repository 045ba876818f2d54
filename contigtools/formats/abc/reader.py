"""Reads one ABC tune, after the header of its file."""

from __future__ import annotations

from contigtools.errors import InputError
from contigtools.formats.abc.assembly import assemble
from contigtools.formats.abc.text import decoded, lines_of
from contigtools.formats.abc.tokens import note_count
from contigtools.formats.abc.tune import Tune
from contigtools.music.piece import Piece

_TUNE_FIELDS = "KPQTVWXsw"  # these mean nothing in a file's header


def read(data: bytes, name: str) -> Piece:
    """The first tune in `data`. Each staff is a part, and each voice on it a layer."""
    lines = list(lines_of(decoded(data)))
    start = next((line.number for line in lines if line.field == "X"), 1)
    tune, ended = Tune(), False
    for number, field, text in lines:
        try:
            if number < start:
                if field not in _TUNE_FIELDS:
                    tune.field(field, text)
            elif ended or not (field or tune.has_key):
                place = "after the empty line that ends the tune" if ended else "before the K: line"
                tune.score.left_out[f"notes {place}"] += 0 if field else note_count(text)
            elif (field == "X" and number > start) or not (field or text):
                ended = tune.has_music
            elif field:
                tune.field(field, text)
            else:
                tune.music(text)
        except InputError as error:
            if number < start:  # its number holds for every tune of the file
                raise InputError(f"in the file header, line {number}: {error.cause}") from None
            raise InputError(error.cause, number) from None
    if not tune.has_key:
        raise InputError("not an ABC tune: it has no K: line", start)
    try:
        score = tune.finish()
        piece = assemble(score, name)
    except InputError as error:
        raise InputError(f"in the tune that starts here: {error.cause}", start) from None
    if score.strays:
        stray, context = score.strays[0]
        place = f" in {context.strip()!r}" if context else ""
        more = f", and {len(score.strays) - 1} more like it" if score.strays[1:] else ""
        piece.notices.append(f"skipped {stray[:40]!r}{place}, which is not ABC{more}")
    return piece
