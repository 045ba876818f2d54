"""Reads one ABC tune, after the header of its file."""

from __future__ import annotations

from contigtools.errors import InputError
from contigtools.formats.abc.assembly import assemble
from contigtools.formats.abc.text import decoded, lines_of
from contigtools.formats.abc.tokens import note_count
from contigtools.formats.abc.tune import Tune
from contigtools.music.piece import Piece

MAX_ABC_BYTES = 16 * 2**20
_TUNE_FIELDS = "KPQTVWXsw"  # these mean nothing in a file's header


def read(data: bytes, name: str) -> Piece:
    """The first tune in `data`. Each staff is a part, and each voice on it a layer."""
    if len(data) > MAX_ABC_BYTES:
        raise InputError(f"an ABC tune may have at most {MAX_ABC_BYTES // 2**20} MiB")
    whole = decoded(data)
    start = next((line.number for line in lines_of(whole) if line.field == "X"), 1)
    tune, ended = Tune(), False
    for number, field, text in lines_of(whole):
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
        more = f", and {score.strays - 1} more like it" * (score.strays > 1)
        piece.notices.append(f"skipped {score.first_stray}, which is not ABC{more}")
    return piece
