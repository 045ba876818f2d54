"""Timing as a job of its own."""

from typing import Literal

from contigtools.formats import Output
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.pipeline.writing import write
from contigtools.timing.quantising import quantise
from contigtools.timing.steering import Steering

Format = Literal["table", "tsv", "midi"]


def write_quantised(steering: Steering, format: Format, piece: Piece) -> Output:
    """Voices that the piece came with stay. Without any, MIDI has a track for each part."""
    score, recorded = quantise(piece, steering), piece.recorded
    voiced = recorded if recorded and recorded.is_connected else None
    if format != "midi":
        groups = recorded.groups if recorded else ()
        return write(score, voiced or Separation.blank(len(score.notes), groups=groups), format)
    from contigtools.timing.following import following

    tracks = voiced or Separation.of([note.part or 1 for note in piece.notes])
    return write(piece if score is piece else following(piece, score), tracks, format)
