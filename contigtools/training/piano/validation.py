"""Measure the piano network on the composers that it has not seen."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural.confidence import probabilities
from contigtools.separation.piano.confidence import describe_notes
from contigtools.separation.piano.scoring import PianoModel, score
from contigtools.separation.piano.voicing import HandVoicing, find_voices
from contigtools.training.piano.examples import HAND, UNKNOWN, PianoExample

BINS = 10


class Judged(NamedTuple):
    """What the network made of some pieces. The arrays have a row for each note that is known."""

    hands: float  # the share of the notes on their printed staff, as a mean over the pieces
    described: Floats  # see `describe_notes`
    are_right: Floats  # 1 where what the note's confidence claims is true

    def calibration_error(self, weights: Floats) -> float:
        """The mean gap between confidence and accuracy, in bins of confidence."""
        confidences = probabilities(weights, self.described)
        bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
        return float(np.abs(np.bincount(bins, confidences - self.are_right)).sum() / len(bins))


def judge(model: PianoModel, examples: list[PianoExample]) -> Judged:
    shares, described, are_right = [], [], []
    for example in examples:
        no_pins, hands = np.zeros(example.size, int), example.answers[:, HAND]
        voicing = find_voices(score(model, example.notes, no_pins), no_pins, no_pins)
        is_known, is_right = _claims(voicing, example)
        shares.append(np.mean((voicing.hands == hands)[hands != UNKNOWN]))
        described.append(describe_notes(voicing, example.notes.played is not None)[is_known])
        are_right.append(is_right[is_known].astype(float))
    return Judged(float(np.mean(shares)), np.concatenate(described), np.concatenate(are_right))


def _claims(voicing: HandVoicing, example: PianoExample) -> tuple[Any, Any]:
    """For each note: whether the edition says, and whether what its confidence claims is true."""
    hands, chords, next_chords = example.answers.T
    of_note = voicing.chords.of_note
    previous = voicing.previous[of_note]
    before = np.unique(of_note, return_index=True)[1][previous]  # the first note of that chord
    is_known = (hands != UNKNOWN) & ((previous < 0) | (hands[before] != UNKNOWN))
    return is_known, (voicing.hands == hands) & ((previous < 0) | (next_chords[before] == chords))
