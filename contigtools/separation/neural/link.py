"""The neural policy's answer: whole voices, or the streams left when unsure links are cut."""

from __future__ import annotations

import numpy as np

from contigtools.separation.contigs import Contig
from contigtools.separation.neural.boundaries import close_boundaries
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.voicing import find_voices
from contigtools.separation.policy import Guidance, Linking
from contigtools.separation.texture import Texture


def link(
    model_file: str | None, texture: Texture, contigs: list[Contig], guidance: Guidance
) -> Linking:
    stop, min_confidence = guidance.stop, guidance.min_confidence
    voicing = find_voices(model_file, Notes.of(texture), guidance)
    order, steps, is_kept = close_boundaries(
        texture, contigs, voicing.before, voicing.confidences, stop
    )
    is_kept &= voicing.confidences >= min_confidence

    voices = voicing.voices
    if len(order) < len(contigs) - 1 or min_confidence:  # streams, numbered in order of entry
        by_voice = np.argsort(voices, kind="stable")
        entries = by_voice[~is_kept[by_voice]]
        voices[by_voice] = np.cumsum(~is_kept)[entries][np.cumsum(~is_kept[by_voice]) - 1]
    confidences = voicing.confidences.astype(object)
    confidences[~is_kept] = None
    return Linking(
        voices.tolist(), (steps * is_kept).tolist(), order.tolist(), confidences.tolist()
    )
