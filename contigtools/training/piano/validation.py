"""Measure the piano network on the composers that it has not seen."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.piano.confidence import confidences_of
from contigtools.separation.piano.scoring import Model, score
from contigtools.separation.piano.voicing import Voicing, find_voices
from contigtools.training.piano.examples import UNKNOWN, Example

BINS = 10


class Validation(NamedTuple):
    hands: float  # the share of the notes on their printed staff, as a mean over the pieces
    calibration_error: float  # the mean gap between confidence and accuracy, in bins

    def __str__(self) -> str:
        return f"hands {self.hands:.2%}, calibration error {self.calibration_error:.2%}"


def measure(model: Model, examples: list[Example]) -> Validation:
    shares, confidences, are_right = [], [], []
    for example in examples:
        no_pins, hands = np.zeros(example.size, int), example.answers[:, 0]
        voicing = find_voices(score(model, example.notes, no_pins), no_pins, no_pins)
        is_known, is_right = judged(voicing, example)
        shares.append(np.mean((voicing.hands == hands)[hands != UNKNOWN]))
        confidences.append(confidences_of(voicing)[is_known])
        are_right.append(is_right[is_known])
    error = _calibration_error(np.concatenate(confidences), np.concatenate(are_right))
    return Validation(float(np.mean(shares)), error)


def judged(voicing: Voicing, example: Example) -> tuple[Any, Any]:
    """For each note: whether the edition says, and whether what its confidence claims is true."""
    hands, chords, next_chords = example.answers.T
    of_note = voicing.chords.of_note
    previous = voicing.previous[of_note]
    before = np.unique(of_note, return_index=True)[1][previous]  # the first note of that chord
    is_known = (hands != UNKNOWN) & ((previous < 0) | (hands[before] != UNKNOWN))
    return is_known, (voicing.hands == hands) & ((previous < 0) | (next_chords[before] == chords))


def _calibration_error(confidences: Floats, are_right: Any) -> float:
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - are_right)).sum() / len(bins))
