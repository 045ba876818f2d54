from itertools import product

import numpy as np
import pytest

from contigtools.separation.neural import search


def total(voices, preferences, gains):
    lasts, sum_ = {}, 0
    for chain, voice in enumerate(voices):
        sum_ += preferences[chain, voice] + gains[chain, lasts.get(voice, search.NO_CHAIN)]
        lasts[voice] = chain
    return sum_


@pytest.mark.parametrize("seed", range(8))
def test_a_wide_beam_finds_the_best_voices_across_blocks(seed, monkeypatch):
    monkeypatch.setattr(search, "BLOCK", 3)
    random = np.random.default_rng(seed)
    preferences, gains = random.normal(size=(7, 3)), 3 * random.normal(size=(7, 8))
    found = search.search(preferences, lambda a, b: gains[a][:, b], 500, np.full(7, 1e3))
    best = max(product(range(3), repeat=7), key=lambda each: total(each, preferences, gains))
    assert tuple(found) == best
