"""Guards the default policy's accuracy where the corpora are absent."""

from importlib.util import find_spec
from pathlib import Path

import pytest

import contigtools
from tests.tools.accuracy import pooled, separated
from tests.tools.counterpoint import compose

BUNDLED = Path(find_spec("music21").origin).parent / "corpus"

# What is separated with --mono, and the F1 and accuracy of the packaged models.
SETS = {
    "generated, 3 voices": ([(seed, 3) for seed in range(4)], 0.9077, 0.8573),
    "generated, 6 voices": ([(seed, 6) for seed in range(4)], 0.8723, 0.7327),
    "chorales": ("bach/bwv25?.mxl", 0.9633, 0.9272),
    "masses": ("palestrina/Agnus_[1-6]5*.krn", 0.9958, 0.9139),
    "quartets": ("mozart/k15[56]/movement1.mxl", 0.9780, 0.9147),
}


@pytest.mark.parametrize("name", SETS)
def test_the_figures_are_those_stored(name):
    music, f1, accuracy = SETS[name]
    if isinstance(music, str):
        pieces = [next(contigtools.read(file)) for file in sorted(BUNDLED.glob(music))]
    else:
        pieces = [compose(seed, voices, 500).kern().encode() for seed, voices in music]
    counts = pooled(separated(pieces, mono=True))
    # Another processor may decide a near tie the other way.
    assert counts.f1 == pytest.approx(f1, abs=0.003)
    assert counts.accuracy == pytest.approx(accuracy, abs=0.02)
