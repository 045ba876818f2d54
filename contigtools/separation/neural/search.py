"""A beam search that gives each chain of notes a voice. Its state is every voice's last chain."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from contigtools.networks.layers import Floats, Ints

if TYPE_CHECKING:
    from contigtools.separation.neural.habits import Advice, Habits

NO_CHAIN = -1  # in a voice that has not entered
BLOCK = 48  # chains whose links are weighed at once
LOOKAHEAD = 24  # further chains, whose links tell which hypotheses have a future
UNSETTLED = 2 * BLOCK  # chains before a block whose voices the habits learn again after it
WORST_OUTLOOK = -6.0  # nats; a voice may always rest
_HASH_BITS = 16

LinkGains = Callable[[Ints, Ints], Floats]  # a row for each later chain, a column for each earlier


def search(
    preferences: Floats,
    link_gains: LinkGains,
    width: int,
    margins: Floats,
    habits: Habits | None = None,
) -> Ints:
    """Each chain's voice, from 0, with the best sum of `preferences` and of the links' gains.

    After each chain, up to `width` hypotheses stay, within that chain's margin of the best.
    """
    count, voices = preferences.shape
    beam, found = _Beam(voices, width), np.zeros(count, int)
    for start in range(0, count, BLOCK):
        stop = min(start + BLOCK, count)
        later = np.arange(start, min(stop + LOOKAHEAD, count))
        earlier = beam.renumber(later)
        advice = habits.advise(start, stop, earlier) if habits else None
        wanted = preferences[start:stop] + (advice.preferences if advice else 0)
        beam.advance(link_gains(later, earlier), wanted, margins[start:stop], advice)
        if habits:
            unsettled = max(start - UNSETTLED, 0)
            habits.learn(unsettled, start, found, -1)
            found[unsettled:stop] = beam.best(unsettled)
            habits.learn(unsettled, stop, found)
    return np.array(beam.best(0))


class _Beam:
    def __init__(self, voices: int, width: int) -> None:
        self.chains = np.array([NO_CHAIN])
        self.states = np.zeros((1, voices), int)  # a row a hypothesis, of indices into `chains`
        self.totals = np.zeros(1)
        self.trail: list[Ints] = []  # for each chain: each hypothesis's parent and voice, as one
        self.width, self.places = width, np.arange(2 * width)
        self.mixers = np.cumprod(np.full(voices, 0x9E3779B97F4A7C15, np.uint64)).view(np.int64)
        self.owners = np.empty(2**_HASH_BITS, np.int32)

    def renumber(self, later: Ints) -> Ints:
        """The chains that are some voice's last, and then those."""
        known, columns = np.unique(self.chains[self.states], return_inverse=True)
        self.chains, self.states = np.append(known, later), columns.reshape(self.states.shape)
        return self.chains

    def advance(
        self, gains: Floats, preferences: Floats, margins: Floats, advice: Advice | None
    ) -> None:
        """By a chain for each row of `preferences`."""
        states, totals, owners, width = self.states, self.totals, self.owners, self.width
        voices, first = states.shape[1], len(self.chains) - len(gains)
        rows = zip(preferences, margins.tolist(), gains, _outlooks(gains), strict=False)
        for row, (preference, margin, gain, outlook) in enumerate(rows):
            options = gain.take(states) + preference + totals[:, None]
            if advice:
                met = advice.meetings[row].take(states, 0)
                options += met.reshape(len(states), -1) @ advice.company
            hopes = outlook.take(states)
            merits = (options + (hopes.sum(1, keepdims=True) - hopes)).ravel()
            best = (merits > merits[merits.argmax()] - margin).nonzero()[0]
            best = best[merits[best].argsort()[-2 * width :]]
            parents, given = np.divmod(best, voices)
            states, order = states.take(parents, 0), self.places[: len(best)]
            states[order, given] = first + row
            if len(best) > 1:
                keys = states @ self.mixers >> 64 - _HASH_BITS
                owners[keys] = order  # of equal states the last, and so the best, stays
                kept = (owners[keys] == order).nonzero()[0][-width:]
                best, states = best[kept], states.take(kept, 0)
            totals = options.take(best)
            self.trail.append(best.astype(np.int32))
        self.states, self.totals = states, totals

    def best(self, start: int) -> list[int]:
        """The voices that the leading hypothesis gave, from that chain on."""
        found, at = [], -1
        for choices in reversed(self.trail[start:]):
            at, voice = divmod(choices.item(at), self.states.shape[1])
            found.append(voice)
        return found[::-1]


def _outlooks(gains: Floats) -> Floats:
    """After each row: how near each earlier chain can still come to being a later one's best."""
    regrets = np.maximum(gains - gains.max(1, keepdims=True), WORST_OUTLOOK)
    outlooks = np.zeros_like(gains)
    outlooks[:-1] = np.maximum.accumulate(regrets[:0:-1])[::-1]
    return outlooks
