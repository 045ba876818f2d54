"""Find the noteheads that two voices share, as in a hymn on two staves."""

from __future__ import annotations

import numpy as np

from contigtools.separation.neural.features import Notes, Slices
from contigtools.separation.neural.model import count_voices, model_for
from contigtools.separation.neural.scoring import draft
from contigtools.separation.texture import Texture

LEAST_LOGIT = -1.5  # under even odds, since the other notes of a chord share the probability


def shared_notes(
    model_file: str | None, texture: Texture, voices: int | None
) -> tuple[int | None, list[int]]:
    """The number of voices, and the notes to double: likeliest first, while a voice is free."""
    if not texture.onsets:
        return voices, []
    notes = Notes.of(texture)
    voices = voices or count_voices(notes, model_file)
    logits = draft(*model_for(notes, voices, model_file), notes, voices).shared
    slices = Slices.of(notes.onsets, notes.ends)
    shared = []
    for note in np.argsort(-logits, kind="stable")[: np.sum(logits > LEAST_LOGIT)].tolist():
        sounding = slices.sounding[slices.first[note] : slices.last[note] + 1]
        if sounding.max() < voices:
            sounding += 1
            shared.append(note)
    return voices, sorted(shared)
