"""The steps from bare notes to a score."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from operator import attrgetter

from contigtools.music import meter
from contigtools.music.piece import Barline, Head, Piece, Sign
from contigtools.notation.legato import join_lines
from contigtools.notation.spelling import supply_spelling
from contigtools.timing.played import FREE_PLAYING, HELD_BY_HAND, is_notated
from contigtools.timing.quantising import quantise
from contigtools.timing.tempo import tempo_marks

_UNNOTICED = 0.015  # a change of tempo
_MOST_TEMPOS = 8  # more are a sequencer's way to speed up and slow down


def transcribe(piece: Piece, voices: Sequence[int]) -> Piece:
    """A notated copy. If any time moves, its notices and references say so."""
    timed = quantise(piece)
    score = replace(timed, notes=list(map(copy, timed.notes)), left_out=timed.left_out.copy())
    score.length = max(score.length, *(note.onset + note.duration for note in score.notes))
    if not is_notated(score):
        from contigtools.notation.tonality import with_keys

        if any(
            ("ONB", text.capitalize()) in score.references for text in (FREE_PLAYING, HELD_BY_HAND)
        ):
            join_lines(score, voices)
        if not score.barlines or score.barlines[-1].time < score.length:
            score.barlines = [*score.barlines, Barline(score.length, "", "=")]
        score.signs = _with_readable_tempos(score)
        score.signs = with_keys(score)
    supply_spelling(score, voices)
    for note in score.notes:
        note.heads = note.heads or (Head(note.duration) if note.duration else Head(0, "8", "q"),)
    return score


def _with_readable_tempos(score: Piece) -> list[Sign]:
    marks: list[Sign] = []
    for sign in (sign for sign in score.signs if sign.kind == "tempo"):
        if not marks or abs(float(sign.text) / float(marks[-1].text) - 1) > _UNNOTICED:
            marks.append(sign)
    if len(marks) > _MOST_TEMPOS and score.length:
        starts = [*meter.Bars(score).starts, score.length]
        marks = tempo_marks(starts, score.ticks_per_quarter, meter.seconds(score))
    elif score.midi_events is not None:  # its microseconds a beat make 84 into 83.9999664
        marks = [sign._replace(text=f"{round(float(sign.text), 2):.10g}") for sign in marks]
    others = [sign for sign in score.signs if sign.kind != "tempo"]
    return sorted(others + marks, key=attrgetter("time"))
