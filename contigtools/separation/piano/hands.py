"""Decide each note's hand: as its chord and its voice do, and within what a hand can reach."""

from __future__ import annotations

import numpy as np

from contigtools.music.hands import LEFT, RIGHT
from contigtools.networks.layers import Floats, Ints
from contigtools.separation.piano.scoring import HandScores

REACH = 16  # semitones: a tenth
MOST_KEYS = 6  # a thumb can take two
PINNED = 1000.0
COHESION = 1.2  # the most nats that a note gives up to stay with one that is surely in its voice
ROUNDS = 8


def left_logits(scores: HandScores, pins: Ints) -> Floats:
    """Each note's logit, moved towards the notes that are likely in its voice.

    This is max-product belief propagation, where parting two notes costs their chance of being
    in one voice, so that a line does not hop between the hands for a note or two.
    """
    own = np.where(pins > 0, np.where(pins == LEFT, PINNED, -PINNED), scores.left)
    first, second, chances = map(
        np.concatenate, zip(scores.same_chord, scores.follows, strict=True)
    )
    senders, receivers = np.r_[first, second], np.r_[second, first]
    most = COHESION * np.r_[chances, chances]
    messages, logits = np.zeros(len(most)), own
    for _ in range(ROUNDS):
        messages = np.clip(logits[senders] - np.roll(messages, len(first)), -most, most)
        logits = own + np.bincount(receivers, messages, len(own))
    return logits


def choose_hands(onsets: Floats, pitches: Ints, logits: Floats) -> Ints:
    """By the logits, but a chord that a hand cannot strike is shared out anew if that helps.

    One that is too wide for both hands stays: it is spread.
    """
    is_left = logits > 0
    starts = np.flatnonzero(np.diff(onsets, prepend=-np.inf))
    strained = np.zeros(len(starts), bool)
    for is_own in is_left, ~is_left:
        top = np.maximum.reduceat(np.where(is_own, pitches, 0), starts)
        bottom = np.minimum.reduceat(np.where(is_own, pitches, 127), starts)
        strained |= (top - bottom > REACH) | (
            np.add.reduceat(is_own, starts, dtype=int) > MOST_KEYS
        )
    stops = np.append(starts[1:], len(onsets))
    for start, stop in zip(starts[strained].tolist(), stops[strained].tolist(), strict=True):
        if shared := _playable(pitches[start:stop].tolist(), logits[start:stop].tolist()):
            is_left[start:stop] = shared
    return np.where(is_left, LEFT, RIGHT)


def _playable(pitches: list[int], logits: list[float]) -> list[bool]:
    """Which notes, from the top, go left in the likeliest split that the hands can strike."""
    best: list[bool] = []
    least = PINNED / 2
    for split in range(len(pitches) + 1):
        hands = pitches[:split], pitches[split:]
        if all(
            not keys or (keys[0] - keys[-1] <= REACH and len({*keys}) <= MOST_KEYS)
            for keys in hands
        ):
            for is_crossed in False, True:
                left = [(place < split) == is_crossed for place in range(len(pitches))]
                cost = sum(abs(x) for x, goes in zip(logits, left, strict=True) if goes != (x > 0))
                if cost < least:
                    best, least = left, cost
    return best
