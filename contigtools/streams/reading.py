"""From the bytes of a known format to pieces. A format's code is imported only when it is used."""

from importlib import import_module
from typing import Any

from contigtools.formats import InputFormat
from contigtools.music.piece import Piece
from contigtools.timing.played import add_played_time

_READERS = {
    "kern": ("kern.reader", "read"),
    "table": ("table", "read"),
    "tsv": ("tsv.reader", "read"),
    "musicxml": ("musicxml.reader", "read"),
    "midi": ("midi.reader", "read"),
    "mei": ("mei.reader", "read"),
    "abc": ("abc.reader", "read"),
}


def read(data: bytes, name: str, format: InputFormat, hint: str | None = None) -> list[Piece]:
    """The pieces in `data`: several only in TSV, since `cutting` takes the other formats apart.

    Two formats take a `hint`: TSV its time unit, and MIDI its encoding. `cutting` has turned the
    text formats into UTF-8.
    """
    reader = reader_of(format)
    found: Piece | list[Piece] = reader(data, name, hint) if hint else reader(data, name)
    pieces = found if isinstance(found, list) else [found]
    for piece in pieces:
        piece.source = piece.source or format
        add_played_time(piece)
    return pieces


def reader_of(format: InputFormat) -> Any:
    module, function = _READERS[format]
    return getattr(import_module(f"contigtools.formats.{module}"), function)
