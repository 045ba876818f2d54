"""Tables of notes held in Python, turned into TSV so that one reader checks them all."""

from collections.abc import Mapping, Sequence
from typing import Any

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import REQUIRED
from contigtools.formats.tsv.sheet import tsv_bytes

_OPTIONAL = ("piece", "beat", "part", "voice", "pin")
_QUARTERS_PER_SECOND = 2  # the tempo of a piece that states none

Columns = dict[str, Sequence[Any]]


def as_tsv(notes: Any) -> bytes:
    """From a structured array, a data frame, a mapping of columns, or a sequence of rows."""
    columns = _columns(notes)
    if "onset" not in columns:
        columns = _from_partitura(columns)
    if missing := [name for name in REQUIRED if name not in columns]:
        raise InputError(f"the notes have no {' and no '.join(missing)}")
    names = [name for name in (*REQUIRED, *_OPTIONAL) if name in columns]
    if len({len(columns[name]) for name in names}) > 1:
        raise InputError(f"the columns {', '.join(names)} differ in length")
    return tsv_bytes([names, *zip(*(map(str, columns[name]) for name in names))])


def _columns(notes: Any) -> Columns:
    fields = getattr(getattr(notes, "dtype", None), "names", None)
    if fields or hasattr(notes, "keys"):
        return {name: notes[name] for name in fields or notes.keys()}
    try:
        rows = [row if isinstance(row, Mapping) else _named(row) for row in notes]
    except (TypeError, ValueError):
        raise InputError(
            "expected a path, bytes, a music21 stream, or rows of onset, duration and pitch"
        ) from None
    names = {name for row in rows for name in row} or REQUIRED
    return {name: [row.get(name) for row in rows] for name in names}


def _named(row: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(REQUIRED, row, strict=True))


def _from_partitura(columns: Columns) -> Columns:
    """Time from the most exact fields of a partitura note array. Its `voice` is not ours."""
    known: Columns = {name: columns[name] for name in ("pitch", "part", "pin") if name in columns}
    for time in ("onset", "duration"):
        if f"{time}_div" in columns and "divs_pq" in columns:
            known[time] = [f"{a}/{b}" for a, b in zip(columns[f"{time}_div"], columns["divs_pq"])]
        elif f"{time}_quarter" in columns or f"{time}_beat" in columns:
            known[time] = columns.get(f"{time}_quarter", columns.get(f"{time}_beat", ()))
        elif f"{time}_sec" in columns:
            known[time] = [f"{_QUARTERS_PER_SECOND * sec:.4f}" for sec in columns[f"{time}_sec"]]
    return known
