"""The neural policy's answer: whole voices, or the streams left when unsure links are cut."""

from __future__ import annotations

import numpy as np

from contigtools.separation.contigs import Contig, connection_count
from contigtools.separation.neural.boundaries import boundaries_of_links, closing_order
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.voicing import find_voices
from contigtools.separation.policy import Guidance, Linking
from contigtools.separation.texture import Texture


def link(model: Model, texture: Texture, contigs: list[Contig], guidance: Guidance) -> Linking:
    stop, min_confidence = guidance.stop, guidance.min_confidence
    voicing = find_voices(model, Notes.of(texture), guidance)
    boundaries = boundaries_of_links(texture, contigs, voicing.before)
    order = closing_order(voicing, boundaries, len(contigs))[: connection_count(contigs, stop)]
    step_of = np.zeros(len(contigs), int)
    step_of[order] = np.arange(1, len(order) + 1)
    steps = step_of[boundaries]
    is_kept = (voicing.before >= 0) & ((boundaries == 0) | (steps > 0))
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
