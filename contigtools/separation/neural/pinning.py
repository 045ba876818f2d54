"""Decide again around pins, changing the earlier voices only as far as it follows from them."""

from __future__ import annotations

import numpy as np

from contigtools.errors import InputError
from contigtools.networks.layers import Floats, Ints
from contigtools.separation.correcting import confined
from contigtools.separation.neural.chains import Chains, sure_successors
from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.features import Notes, Slices
from contigtools.separation.neural.scoring import Scores
from contigtools.separation.neural.search import NO_CHAIN, search
from contigtools.separation.policy import Guidance

MOVE_COST = 1.0  # nats for each note that leaves its voice
LOYALTY = 0.1  # nats by which an earlier link beats the best other link from its first note
EXCLUDED = -1e6  # nats, for breaking a pin
REACH = 24  # notes on each side of a moved note whose links are all questioned
BEAM_WIDTH = 96  # a pin may call for a hypothesis that looked hopeless until then


def check_pins(notes: Notes, earlier: Ints, count: int, guidance: Guidance) -> None:
    """Refuse to put notes that sound together in one voice, unless they can be its chord.

    They can where they were in one voice anyway, or where notes outnumber voices.
    """
    if notes.played is not None:  # a player's overlaps contradict nothing
        return
    slices = Slices.of(notes.onsets, notes.ends)
    held: dict[int, list[int]] = {}
    for note, voice in guidance.pins.items():
        held[voice] = [
            other for other in held.get(voice, []) if notes.ends[other] > notes.onsets[note]
        ]
        for other in held[voice]:
            if earlier[other] != earlier[note] and slices.sounding[slices.first[note]] <= count:
                raise InputError(
                    f"contradictory pins: {guidance.name(other)} and {guidance.name(note)} sound"
                    " together, and are pinned to one voice"
                )
        held[voice].append(note)


def obey_pins(scores: Scores, hints: Floats | None, earlier: Ints, pins: dict[int, int]) -> Ints:
    """Each note's rank. `earlier` and `pins` are ranks too."""
    notes = scores.notes
    stand_ins = np.arange(len(earlier))  # a pin on one note of a unison is met by either
    for note, rank in pins.items():
        for twin in range(max(0, note - 2), min(len(earlier), note + 3)):
            alike = all(a[twin] == a[note] for a in (notes.onsets, notes.ends, notes.pitches))
            if alike and earlier[stand_ins[twin]] == rank != pins.get(twin):
                stand_ins[[note, twin]] = stand_ins[[twin, note]]
                break
    pins = {int(stand_ins[note]): rank for note, rank in pins.items()}
    if moved := [note for note, rank in pins.items() if earlier[note] != rank]:
        proposed = _decode_again(scores, hints, earlier, pins, moved).tolist()
        times = notes.onsets.tolist(), notes.ends.tolist()
        earlier = np.array(confined(earlier.tolist(), proposed, moved, *times))
    return earlier[stand_ins]


def _decode_again(
    scores: Scores, hints: Floats | None, earlier: Ints, pins: dict[int, int], moved: list[int]
) -> Ints:
    """The earlier voices count in place of the network's ranks, whichever policy found them."""
    count, voices = scores.ranks.shape
    preferences = -MOVE_COST * (earlier[:, None] != np.arange(voices))
    if hints is not None:
        preferences += hints
    for note, rank in pins.items():
        preferences[note] = EXCLUDED
        preferences[note, rank] = 0
    before, successors = predecessors(earlier), sure_successors(scores)
    is_sure = (before[successors] == np.arange(count)) & ~np.isin(successors, moved)
    for note in moved:
        is_sure[max(0, note - REACH) : note + REACH] = False
    chains = Chains(scores, np.where(is_sure, successors, 0))
    kept_gains = np.maximum(scores.gains.max(1), 0) + LOYALTY

    def link_gains(later: Ints, earlier_chains: Ints) -> Floats:
        lasts = chains.lasts[earlier_chains]
        is_kept = (before[chains.firsts[later], None] == lasts) & (earlier_chains != NO_CHAIN)
        return np.where(is_kept, kept_gains[lasts], chains.link_gains(later, earlier_chains))

    margins = np.full(len(chains.firsts), -EXCLUDED / 2)
    return search(chains.sums(preferences), link_gains, BEAM_WIDTH, margins).take(chains.of_note)
