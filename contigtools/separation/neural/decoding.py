"""Choose each note's voice so that links, ranks and habits score best over the whole piece."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.chains import Chains, sure_successors
from contigtools.separation.neural.imitation import entries
from contigtools.separation.neural.scoring import Scores
from contigtools.separation.neural.search import NO_CHAIN, search

BEAM_OPTIONS = 768  # hypotheses times voices
BEAM_MARGIN = 12.0  # nats behind the best
OPENING_MARGIN = 20.0  # more, while entries to come may yet tell which voices began


def decode(scores: Scores, hints: Floats | None = None) -> Ints:
    """Each note's voice, from 0. `hints` add nats to each note's voices."""
    costs, voices = scores.costs, scores.ranks.shape[1]
    preferences = costs.rank * np.log(np.exp(scores.ranks) + costs.rank_doubt, dtype=float)
    imitations = entries(scores)
    opening = imitations.max(initial=-1) + 1  # notes up to the last of them
    if len(imitations) == voices:
        preferences[:opening] *= costs.exposition
    successors = sure_successors(scores)
    if hints is not None:
        preferences += hints
        successors[hints.argmax(1) != hints[successors].argmax(1)] = 0
    chains = Chains(scores, successors)
    is_opening = chains.firsts < opening
    is_imitation = (chains.firsts[:, None] == imitations).any(1)
    entering = costs.imitation * (2 * is_imitation - is_opening)

    def link_gains(later: Ints, earlier: Ints) -> Floats:
        gains = chains.link_gains(later, earlier)
        gains[:, earlier == NO_CHAIN] = entering[later, None]
        return gains

    habits = None
    if costs.pitch or costs.length or costs.passage or costs.company:
        from contigtools.separation.neural.habits import Habits

        habits = Habits(scores.notes, chains.of_note, voices, costs)
    margins, width = BEAM_MARGIN + OPENING_MARGIN * is_opening, max(BEAM_OPTIONS // voices, 2)
    return search(chains.sums(preferences), link_gains, width, margins, habits).take(chains.of_note)
