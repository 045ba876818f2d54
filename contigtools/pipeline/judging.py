"""Scores a piece: the voices that it came with, or else those that a policy finds."""

from dataclasses import replace

from contigtools.errors import InputError
from contigtools.formats.kern.record import was_edited
from contigtools.metrics.evaluation import Evaluation, check_blind, evaluate
from contigtools.metrics.reference import Reference
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.pipeline.policies import load_policy
from contigtools.separation.separating import Separated, separate
from contigtools.separation.settings import Settings


def judge(
    piece: Piece, settings: Settings | None, reference: Reference | None
) -> tuple[Piece, Separation, Evaluation]:
    piece, separation = _voices_to_score(piece, settings, has_reference=reference is not None)
    check_blind(piece, separation, reference)
    return piece, separation, evaluate(piece, separation, reference)


def _voices_to_score(piece: Piece, settings: Settings | None, *, has_reference: bool) -> Separated:
    """Without settings, the voices that the piece came with.

    If it has none, its parts stand for them beside a reference; otherwise it is separated,
    blind to its instruments.
    """
    if was_edited(piece) and not has_reference:
        raise InputError(
            "the notes were changed or split after connect, so their source parts are no longer"
            " known: give --reference"
        )
    if not settings and piece.recorded and piece.recorded.is_connected:
        return Separated(piece, piece.recorded)
    if not settings and has_reference and any(note.part for note in piece.notes):
        return Separated(piece, Separation.of([note.part for note in piece.notes]))
    settings = settings or Settings(load_policy())
    return separate(piece, replace(settings, merge=settings.merge or not settings.parts))
