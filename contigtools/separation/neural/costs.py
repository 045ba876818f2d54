"""What decoding trades against the links' gains. Each model has its own, fitted in training."""

from __future__ import annotations

from typing import NamedTuple


class Costs(NamedTuple):
    """In nats, or as factors on log probabilities."""

    rank: float  # neighbouring notes' ranks are far from independent evidence
    rank_doubt: float  # added to each rank's probability, so that no passage outvotes its links
    leap: float  # a semitone, for links that the networks did not score
    overlap: float  # likewise
    imitation: float  # for entering with the opening line, and against any other entry before that
    exposition: float  # on ranks until the last entry, where imitations account for every voice
    # On a voice's habits: see `habits`.
    pitch: float = 0
    length: float = 0
    passage: float = 0
    company: float = 0


SHAPES = {"costs": (len(Costs._fields),)}
