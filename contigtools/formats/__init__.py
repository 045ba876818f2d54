"""Bytes to pieces and back. A format's code is imported only when it is used."""

from importlib import import_module
from typing import Literal

from contigtools.music.piece import Piece

InputFormat = Literal["kern", "table", "tsv", "musicxml", "midi", "mei", "abc"]
OutputFormat = Literal["kern", "table", "tsv", "musicxml", "mxl", "midi"]

_READERS = {
    "kern": ("kern.reader", "read"),
    "table": ("table", "read"),
    "tsv": ("tsv", "read"),
    "musicxml": ("musicxml.reader", "read"),
    "midi": ("midi.reader", "read"),
    "mei": ("objects.music21_streams", "read_mei"),
    "abc": ("abc.reader", "read"),
}


def read(data: bytes, name: str, format: InputFormat) -> list[Piece]:
    """The pieces in `data`: several only in TSV, since `stream` cuts the other formats apart."""
    module, function = _READERS[format]
    found: Piece | list[Piece] = getattr(import_module(f"{__name__}.{module}"), function)(
        data, name
    )
    return found if isinstance(found, list) else [found]


def write(piece: Piece, format: OutputFormat, *, split: bool = False, color: bool = False) -> bytes:
    """One piece as a whole file. `split` and `color` apply to kern."""
    if format == "kern":
        from contigtools.formats.kern.writer import write as write_kern

        return write_kern(piece, split=split, color=color).encode()
    if format == "table":
        from contigtools.formats.table import write as write_table

        return write_table(piece).encode()
    if format == "tsv":
        from contigtools.formats.tsv import columns, rows
        from contigtools.streams.joining import tsv_bytes

        return tsv_bytes([columns(piece), *rows(piece)])
    if format == "midi":
        from contigtools.formats.midi.writer import write as write_midi

        return write_midi(piece)
    from contigtools.formats.musicxml.writer import write as write_musicxml

    return write_musicxml(piece, compressed=format == "mxl")
