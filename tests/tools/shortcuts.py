"""The stages in one call each. A piece carries its separation here, as if read from a file."""

from dataclasses import replace

import contigtools
from contigtools.music.voices import Separation
from contigtools.pipeline.writing import write
from contigtools.separation.separating import cut_into_contigs
from contigtools.streams import reading


def piece_of(data, format="kern", name="test"):
    (piece,) = reading.read(data if isinstance(data, bytes) else data.encode(), name, format)
    return piece


def separated(music, policy="ga1", **options):
    result = contigtools.separate(music, policy=policy, **options)
    return replace(result.piece, recorded=result.separation)


def in_contigs(piece):
    return replace(piece, recorded=cut_into_contigs(piece))


def with_voices(piece, voices, **known):
    return replace(piece, recorded=Separation.of(list(voices), **known))


def output_of(piece, format="kern", **options):
    """A piece that has no separation is written with its parts for voices."""
    own_parts = Separation.of([note.part or 1 for note in piece.notes])
    return write(piece, piece.recorded or own_parts, format, **options)


def bytes_of(piece, format="kern", **options):
    return output_of(piece, format, **options).data


def text_of(piece, format="kern", **options):
    return bytes_of(piece, format, **options).decode()


def voiced_notes(piece):
    return contigtools.Result(piece, piece.recorded or Separation.blank(len(piece.notes))).notes
