"""Scores a piece: the voices that it came with, or else those that a policy finds.

Beside a reference nothing stands in for missing voices, since they are another program's answer.
"""

from dataclasses import replace

from contigtools.errors import InputError
from contigtools.formats.kern.record import was_edited
from contigtools.formats.tsv.names import SOURCE_VOICE
from contigtools.metrics.evaluation import NOT_BLIND, Evaluation, check_blind, evaluate
from contigtools.metrics.piano import PianoScores, score_hands
from contigtools.metrics.reference import Reference, check_no_gaps, source_parts
from contigtools.metrics.transcription import PaperScores, score_on_paper
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.pipeline.policies import load_policy
from contigtools.separation.separating import separate
from contigtools.separation.settings import Settings
from contigtools.timing.quantising import quantise

_TABLES = ("tsv", "table")  # their `part` column is the truth, never an estimate


def judge_on_paper(piece: Piece, truth: Reference) -> PaperScores:
    """A piece that is not in written time yet is quantised first."""
    hands = piece.recorded.hands if piece.recorded else ()
    return score_on_paper(truth, quantise(piece), hands)


def judge(
    piece: Piece, settings: Settings | None, reference: Reference | None, *, layers: bool = False
) -> tuple[Piece, Separation, Evaluation]:
    piece, separation, separates = voices_to_score(piece, settings, reference, layers=layers)
    check_blind(piece, separation, reference)
    evaluation = evaluate(piece, separation, reference, layers=layers)
    evaluation.counts.separated = int(separates)
    return piece, separation, evaluation


def is_in_hands(piece: Piece, settings: Settings | None) -> bool:
    """Whether what would be scored is piano music."""
    if settings:
        return settings.policy.heeds("--piano")
    return piece.recorded is not None and any(piece.recorded.hands)


def judge_hands(
    piece: Piece, settings: Settings | None, reference: Reference | None
) -> PianoScores:
    piece, separation, _ = voices_to_score(piece, settings, reference)
    if separation.used_staves:
        raise InputError(
            "the hands were taken from the staves (--use-staves), which are the answer"
        )
    return score_hands(piece, separation, reference)


def voices_to_score(
    piece: Piece, settings: Settings | None, reference: Reference | None, *, layers: bool = False
) -> tuple[Piece, Separation, bool]:
    """It separates, blind to the instruments, if given settings or if nothing else is to score.

    The last item says whether it did.
    """
    if reference and reference.moments:
        raise InputError("the reference gives places in a score, not parts to score voices by")
    check_no_gaps(piece)
    if was_edited(piece) and reference is None:
        raise InputError(
            "the notes were changed or split after connect, so their source parts are no longer"
            " known: give --reference"
        )
    has_voices = piece.recorded is not None and piece.recorded.is_connected
    separates = settings is not None or not (has_voices or reference is not None)
    if separates:
        settings = settings or Settings(load_policy())
        blind = replace(settings, merge=settings.merge or not settings.parts)
        piece, separation = separate(piece, blind)
    else:
        if piece.was_grouped:
            raise InputError(NOT_BLIND)
        separation = given_voices(piece, layers=layers)
    return piece, separation, separates


def given_voices(piece: Piece, *, layers: bool = False) -> Separation:
    """Those of its record or its `voice` column; or else a score's parts, or their layers."""
    notes = piece.notes
    if piece.recorded and piece.recorded.is_connected:
        return piece.recorded
    if piece.source == "partitura" and not piece.recorded:
        at = piece.extra_columns.index(SOURCE_VOICE)  # alone, since the ids tell the true parts
        labels = sorted({note.extra[at] for note in notes}, key=lambda label: (len(label), label))
        numbers = {label: number for number, label in enumerate(labels, 1)}
        return Separation.of([numbers[note.extra[at]] for note in notes])
    if piece.source in _TABLES:
        fault = "no column named voice gives its notes a voice"
    elif piece.recorded or not any(note.part for note in notes):
        fault = "its notes have no voices"
    else:
        return Separation.of(source_parts(piece, layers=layers))
    raise InputError(f"{fault}; to score ours instead, give --policy")
