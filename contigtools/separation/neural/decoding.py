"""Choose each note's voice so that links and ranks score best over the whole piece.

Links that the network is sure of join notes into chains. A beam search then gives each chain a
voice; its state is the last note of every voice.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.habits import describe_habits
from contigtools.separation.neural.imitation import entry_gains
from contigtools.separation.neural.scoring import IMPOSSIBLE, Scores

# A link is not questioned if it is this likely from both its notes, and their ranks agree.
SURE, AGREEING = 0.95, 0.7
CERTAIN = 0.998  # nor is one this likely, whatever the ranks say
RANK_WEIGHT = 0.25  # neighbouring notes' ranks are far from independent evidence
RANK_DOUBT = 0.1  # added to each rank's probability, so that no passage outvotes its links
EXPOSITION_WEIGHT = 0.4  # of ranks until the last entry, where imitations account for every voice
BEAM_WIDTH = 32
BEAM_MARGIN = 12.0  # nats behind the best
OPENING_MARGIN = 20.0  # more, while entries to come may yet tell which voices began
LEAP_COST = 0.2  # nats a semitone, for links that the network did not score
OVERLAP_COST = 15.0  # likewise
FORBIDDEN = 1e4  # nats, for what is done only if nothing else can be

# The score so far, each voice's last note (-1 for none), and the voices given as (voice, earlier).
Hypothesis = tuple[float, tuple[int, ...], Any]


def decode(scores: Scores, hints: Floats | None = None, first: Ints | None = None) -> Ints:
    """Each note's voice, from 0. `hints` add nats to each note's voices.

    Where habits count, they are taken from a `first` decoding without them.
    """
    preferences = RANK_WEIGHT * np.log(np.exp(scores.ranks) + RANK_DOUBT, dtype=float)
    entries = entry_gains(scores)
    if np.count_nonzero(entries > 0) == scores.ranks.shape[1]:
        preferences[: len(entries)] *= EXPOSITION_WEIGHT
    successors = sure_successors(scores)
    if hints is not None:
        preferences += hints
        successors[hints.argmax(1) != hints[successors].argmax(1)] = 0
    chains = chains_of(scores, successors)

    def best(wanted: Floats) -> Ints:
        gains = arrivals(scores, chains)
        return search(scores, chains, wanted, gains, entries.tolist(), BEAM_WIDTH, BEAM_MARGIN)

    if scores.habits.any():
        first = best(preferences) if first is None else first
        preferences += describe_habits(scores.notes, first, scores.ranks.shape[1]) @ scores.habits
    return best(preferences)


def sure_successors(scores: Scores) -> Ints:
    """The note that each note is linked to beyond question, or 0."""
    sureness = np.minimum(scores.as_successor, scores.as_predecessor)
    rows, best = np.arange(len(sureness)), sureness.argmax(1)
    following = scores.candidates[rows, best]
    ranks_agree = scores.same_rank(rows, following) > AGREEING
    return np.where(sureness[rows, best] > np.where(ranks_agree, SURE, CERTAIN), following, 0)


def chains_of(scores: Scores, sure_successors: Ints) -> list[list[int]]:
    """Runs of sure links, in order of their first notes, cut so that each finds a free voice."""
    count, voices = scores.ranks.shape
    successors: list[int] = sure_successors.tolist()  # 0 for none
    is_first = np.ones(count, bool)
    is_first[sure_successors[sure_successors > 0]] = False

    chains: list[list[int]] = []
    running: list[list[int]] = []
    waiting: list[int] = np.flatnonzero(is_first).tolist()
    onsets, ends = scores.notes.onsets.tolist(), scores.notes.ends.tolist()
    busy_until = ends if scores.is_strict else [0.0] * count
    while waiting:
        first = note = heappop(waiting)
        running = [c for c in running if c[-1] > first or busy_until[c[-1]] > onsets[first]]
        if len(running) >= voices:  # no voice is free: question the links that pass this note
            for chain in running:
                if (at := bisect_left(chain, first)) < len(chain):
                    heappush(waiting, chain[at])
                    del chain[at:]
        chain = [first]
        while note := successors[note]:
            chain.append(note)
        chains.append(chain)
        running.append(chain)
    return chains


def arrivals(scores: Scores, chains: list[list[int]]) -> Iterator[dict[int, float]]:
    """For each chain, the gain of linking to it from each chain's end that the network scored."""
    firsts, lasts = (np.array([chain[end] for chain in chains]) for end in (0, -1))
    is_first = np.zeros(len(scores.gains), bool)
    is_first[firsts] = True
    targets, gains = scores.candidates[lasts], scores.gains[lasts]
    rows, columns = np.nonzero(is_first[targets] & (gains > IMPOSSIBLE))
    order = np.argsort(targets[rows, columns])
    rows, columns = rows[order], columns[order]
    sources, gains = lasts[rows], gains[rows, columns]
    bounds: Any = np.searchsorted(targets[rows, columns], firsts, "right").tolist()
    for start, stop in pairwise([0, *bounds]):
        yield dict(zip(sources[start:stop].tolist(), gains[start:stop].tolist(), strict=True))


def search(
    scores: Scores,
    chains: list[list[int]],
    preferences: Floats,
    arriving: Iterable[dict[int, float]],
    entering: list[float],
    width: int,
    margin: float,
) -> Ints:
    """Each note's voice, from 0, given its preferences and each chain's `arrivals`."""
    members = np.fromiter((note for chain in chains for note in chain), int)
    lengths = [len(chain) for chain in chains]
    totals = np.add.reduceat(preferences[members], np.cumsum([0, *lengths[:-1]]))
    voices = scores.ranks.shape[1]
    notes, horizons = scores.notes, scores.horizons.tolist()
    onsets, ends, pitches = notes.onsets.tolist(), notes.ends.tolist(), notes.pitches.tolist()
    overlap_cost = FORBIDDEN if scores.is_strict else OVERLAP_COST

    def unscored_gain(last: int, first: int) -> float:
        if last < 0:
            return entering[first] if first < len(entering) else 0.0
        if last > first:  # the voice's chain is still running
            return -FORBIDDEN
        leap: float = LEAP_COST * abs(pitches[last] - pitches[first])
        if ends[last] > onsets[first]:
            return -leap - overlap_cost
        return -leap + (IMPOSSIBLE if first <= horizons[last] else 0)

    width = max(2, min(width, 8 * width // voices))
    beam: list[Hypothesis] = [(0.0, (-1,) * voices, None)]
    for chain, row, link_gains in zip(chains, totals, arriving, strict=True):
        first, last, preference = chain[0], (chain[-1],), row.tolist()
        options = []
        best, slack = -np.inf, margin + OPENING_MARGIN * (first < len(entering))
        for total, state, given in beam:
            for voice, previous in enumerate(state):
                link = link_gains.get(previous)
                if link is None:
                    link = link_gains[previous] = unscored_gain(previous, first)
                value = total + link + preference[voice]
                if value > best - slack:
                    options.append((value, voice, state, given))
                    if value > best:
                        best = value
        options.sort(key=itemgetter(0), reverse=True)
        survivors: dict[tuple[int, ...], Hypothesis] = {}
        for value, voice, state, given in options:
            if value < best - slack or len(survivors) == width:
                break
            state = state[:voice] + last + state[voice + 1 :]
            if state not in survivors:
                survivors[state] = (value, state, (voice, given))
        beam = list(survivors.values())

    chosen, given = [], beam[0][2]
    while given:
        voice, given = given
        chosen.append(voice)
    found = np.empty(len(members), int)
    found[members] = np.repeat(chosen[::-1], lengths)
    return found
