"""What the listings of `score-conn` and `vsep-eval` share."""

from collections.abc import Iterable, Sequence

from contigtools.formats.tsv.sheet import as_text, tsv_bytes
from contigtools.music.meter import Bars
from contigtools.music.piece import Note, Piece
from contigtools.music.pitch import plain_spelling

Cell = str | int | float | None


def note_name(note: Note) -> str:
    return note.spelling or plain_spelling(note.pitch)


def place(piece: Piece, bars: Bars, time: int) -> tuple[str, float]:
    """The bar's label, and the quarter notes since its barline."""
    label, ticks = bars.locate(time)
    return label, ticks / piece.ticks_per_quarter


def tsv_of(rows: Iterable[Sequence[Cell]]) -> bytes:
    return tsv_bytes(["" if cell is None else as_text(str(cell)) for cell in row] for row in rows)
