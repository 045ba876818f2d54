"""Gives notes from MIDI or a table what a score needs: rhythms, barlines, a key and spelling."""

from __future__ import annotations

from collections.abc import Sequence

from contigtools.music.piece import Piece


def notate(piece: Piece, voices: Sequence[int]) -> Piece:
    """The piece itself if it is notated; else a notated copy, with its notes in the same order."""
    if all(note.spelling and note.heads for note in piece.notes):
        return piece
    from contigtools.notation.transcription import transcribe

    return transcribe(piece, voices)
