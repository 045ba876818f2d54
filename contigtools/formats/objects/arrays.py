"""Tables of notes held in Python, by way of TSV, so that one reader checks them all."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import REQUIRED
from contigtools.formats.tsv.names import roles_of
from contigtools.formats.tsv.sheet import as_text, from_text, tsv_bytes

Cells = dict[str, Sequence[Any]]


def as_tsv(notes: Any) -> bytes:
    """From a structured array, a data frame, a mapping of columns, or a sequence of rows."""
    columns = columns_of(notes)
    if missing := roles_of(columns).missing:
        raise InputError(f"the notes have no {' and no '.join(missing)}")
    if len(set(map(len, columns.values()))) > 1:
        raise InputError(f"the columns {', '.join(columns)} differ in length")
    rows = zip(*(map(_cell, cells) for cells in columns.values()))
    return tsv_bytes([list(columns), *rows])


def as_frame(tsv: bytes) -> Any:
    """A `pandas.DataFrame`, in which only an empty cell is missing and text is as it came."""
    import pandas

    frame = pandas.read_csv(
        BytesIO(tsv),
        sep="\t",
        dtype={"piece": object},
        keep_default_na=False,
        na_values=[""],
        encoding_errors="surrogateescape",
    )
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].map(lambda cell: from_text(cell) if type(cell) is str else cell)
    return frame.rename(columns=from_text)


def columns_of(notes: Any) -> Cells:
    fields = getattr(getattr(notes, "dtype", None), "names", None)
    if fields or hasattr(notes, "keys"):
        columns = {str(name): notes[name] for name in fields or notes.keys()}
        return {name: cells for name, cells in columns.items() if _is_column(cells)}
    try:
        rows = [row if isinstance(row, Mapping) else _named(row) for row in notes]
    except (TypeError, ValueError):
        raise InputError(
            "expected a path, bytes, a score of music21, partitura or pretty_midi, or rows of"
            " onset, duration and pitch"
        ) from None
    names = dict.fromkeys(name for row in rows for name in row) or REQUIRED
    return {str(name): [row.get(name) for row in rows] for name in names}


def _is_column(cells: Any) -> bool:
    return hasattr(cells, "__len__") and not isinstance(cells, str)


def _named(row: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(REQUIRED, row, strict=True))


def _cell(value: Any) -> str:
    text = str(value)
    if isinstance(value, str):
        return as_text(text) if text.lstrip("-")[:1] not in "0123456789" else text
    return "" if text in ("None", "nan", "<NA>") else text
