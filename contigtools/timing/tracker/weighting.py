"""What the decoder is told: how far to trust each kind of evidence, and what is known already."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from contigtools.networks.layers import Ints
from contigtools.timing.tracker.vocabulary import METERS, Meter


class Weighting(NamedTuple):
    """Chosen on the held-out performances."""

    # Factors on the network's log probabilities.
    step: float = 1.1
    ratio: float = 1.1
    meter: float = 0.05
    bar_phase: float = 0.3
    beat_phase: float = 0.5
    octave: float = 0.5  # the share of a step's probability that its half and its double get

    # Costs of a step.
    chord: float = 2.0  # if it is 0
    tempo: float = 2.5  # a factor on its distance from the path's tempo
    usual_tempo: float = 5.0  # if it is far from the piece's tempo
    stated_tempo: float = 8.0  # or from the user's

    # Costs of a break in the counting, and bonuses.
    odd_bar: float = 30.0
    new_meter: float = 35.0  # on top of that
    opening: float = 2.0  # for the first chord being on a downbeat
    closing: float = 2.0  # and the last
    common_time: float = 2.0
    from_zero: float = 0.0  # a chord, for a barline at time 0; never worth an odd bar
    upbeat: float = 0.98  # the share of that for one within the first quarter note


FREE = Weighting()
STEADY = Weighting(meter=0.15, bar_phase=0.5, new_meter=70, opening=8, closing=6, common_time=6)
IN_PLACE = STEADY._replace(
    odd_bar=100, from_zero=0.8, opening=0, closing=4
)  # where the source says when time starts


class Limits(NamedTuple):
    """What is known beforehand."""

    meters: Sequence[Meter] = METERS  # with only one, no bar is odd
    ticks: Ints | None = None  # of every chord
    pickup: int | None = None
    slots: tuple[int, ...] = ()  # a place must be a multiple of one of these
    pace: float | None = None  # seconds a tick, roughly
