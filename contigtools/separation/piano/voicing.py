"""From the network's scores to hands and voices."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.music.hands import LAYERS, LEFT, RIGHT
from contigtools.networks.layers import Floats, Ints
from contigtools.separation.piano.chords import Chords, has_exact_lengths, join_chords, link_chords
from contigtools.separation.piano.hands import choose_hands, left_logits
from contigtools.separation.piano.layers import Layering
from contigtools.separation.piano.scoring import HandScores


class HandVoicing(NamedTuple):
    """The arrays have an item a note, unless they say otherwise."""

    hands: Ints
    voices: Ints  # 1 to 4 in the right hand, 5 to 8 in the left
    chords: Chords
    previous: Ints  # for each chord, the one before it in its run, or -1
    left: Floats  # the logit of the left hand


def find_voices(scores: HandScores, hand_pins: Ints, voice_pins: Ints) -> HandVoicing:
    notes = scores.notes
    left = left_logits(scores, hand_pins)
    hands = choose_hands(notes.onsets, notes.pitches, left)
    is_exact = has_exact_lengths(scores)
    chords = join_chords(scores, hands, voice_pins, is_exact)
    bars = None
    if notes.beats is not None:
        bars = np.zeros(len(chords.hands))
        bars[chords.of_note] = np.round(notes.onsets - notes.beats, 4)
    following = link_chords(chords, is_exact)
    layering = Layering(chords, following, None if bars is None else bars.tolist(), is_exact)
    for hand in RIGHT, LEFT:
        layering.add_hand(np.flatnonzero(chords.hands == hand).tolist())
    voices = np.array(layering.layers)[chords.of_note] + (hands - 1) * LAYERS + 1
    previous = np.full(len(following) + 1, -1)
    previous[following] = np.arange(len(following))
    return HandVoicing(hands, voices, chords, previous[:-1], left)
