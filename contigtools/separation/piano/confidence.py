"""How likely each note is to be in the right hand, and after the right chord if it follows one."""

from __future__ import annotations

import numpy as np

from contigtools.music.hands import LEFT
from contigtools.networks.layers import Floats
from contigtools.separation.piano.scoring import chance
from contigtools.separation.piano.voicing import Voicing


def confidences_of(voicing: Voicing) -> Floats:
    """To four decimals."""
    chords = voicing.chords
    made = chords.links.where(voicing.previous[chords.links.second] == chords.links.first)
    of_link = np.ones(len(chords.hands))
    of_link[made.second] = made.chances
    of_hand = chance(np.where(voicing.hands == LEFT, voicing.left, -voicing.left))
    confidences: Floats = np.round(np.minimum(of_hand, of_link[chords.of_note]), 4)
    return confidences
