"""How likely each note is to be in the right hand, and after the right chord if it follows one.

This is a logistic model, fitted on composers that the network has not seen.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from contigtools.music.hands import LEFT
from contigtools.networks.layers import Floats
from contigtools.separation.neural.confidence import logit, probabilities
from contigtools.separation.piano.voicing import HandVoicing

LARGEST_LOGIT = 10.0


def describe_notes(voicing: HandVoicing, is_played: bool) -> Floats:
    """A row of `network.CONFIDENCE_FEATURES` numbers for each note."""
    chords = voicing.chords
    made = chords.links.where(voicing.previous[chords.links.second] == chords.links.first)
    links = np.zeros(len(chords.hands))
    links[made.second] = logit(made.chances)
    link, is_linked = links[chords.of_note], voicing.previous[chords.of_note] >= 0
    hand = np.where(voicing.hands == LEFT, voicing.left, -voicing.left)
    hand = hand.clip(-LARGEST_LOGIT, LARGEST_LOGIT)
    alone: list[Any] = [1, is_played, hand]
    linked = [*alone, link, np.minimum(link, 0), np.minimum(hand, link)]
    columns = [each * ~is_linked for each in alone] + [each * is_linked for each in linked]
    return np.stack(columns, 1)


def confidences_of(weights: Floats, voicing: HandVoicing, is_played: bool) -> Floats:
    """To four decimals."""
    return np.round(probabilities(weights, describe_notes(voicing, is_played)), 4)
