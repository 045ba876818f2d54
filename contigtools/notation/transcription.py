"""The steps from bare notes to a score."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from contigtools.music.piece import Head, Piece
from contigtools.notation.spelling import supply_spelling
from contigtools.timing.barring import supply_bars
from contigtools.timing.sequenced import clean_rhythms

_LYRIC = b"\xff\x05"


def transcribe(piece: Piece, voices: Sequence[int]) -> Piece:
    """A notated copy. If any time moves, its notices and references say so."""
    score = replace(
        piece,
        notes=[copy(note) for note in piece.notes],
        signs=list(piece.signs),
        references=list(piece.references),
        is_performed=False,
        left_out=piece.left_out.copy(),
        notices=list(piece.notices),
    )
    if lyrics := sum(event.data.startswith(_LYRIC) for event in piece.midi_events or ()):
        score.left_out["MIDI lyrics"] = lyrics
    remark = ""
    if piece.is_performed:
        from contigtools.timing.performance import quantise

        quantise(score, voices)
        remark = "quantised from a performance: rhythms, meter and tempo are estimates"
    elif not any(note.heads for note in piece.notes) and clean_rhythms(score):
        remark = "quantised: starts and ends of notes were moved to the nearest written values"
    if remark:
        score.references.append(("ONB", remark.capitalize()))
        score.notices.append(remark)
    score.length = max(score.length, *(note.onset + note.duration for note in score.notes))
    if piece.midi_events is not None:  # its microseconds a beat make 84 into 83.9999664
        score.signs = [
            sign._replace(text=f"{round(float(sign.text), 2):.10g}")
            if sign.kind == "tempo"
            else sign
            for sign in score.signs
        ]
    supply_bars(score, voices)
    supply_spelling(score, voices)
    for note in score.notes:
        note.heads = note.heads or (Head(note.duration) if note.duration else Head(0, "8", "q"),)
    return score
