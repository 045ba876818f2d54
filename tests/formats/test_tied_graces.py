import re
from typing import get_args

import pytest

import contigtools
from contigtools.formats import OutputFormat


def timed(data):
    (piece,) = contigtools.read(data)
    tick = 1 / piece.ticks_per_quarter
    assert not +piece.left_out
    return [(note.onset * tick, note.duration * tick, note.pitch) for note in piece.notes]


@pytest.mark.parametrize(
    "source", [b"**kern\n*M2/4\n4c\n[8qe\n4e]\n*-\n", b"X:1\nM:2/4\nL:1/4\nK:C\nC{E-}E|\n"]
)
def test_a_grace_note_that_is_tied_to_its_note_is_one_with_it(source):
    result = contigtools.separate(source, policy="ga1")
    for data in source, *map(result.to_bytes, get_args(OutputFormat)):
        assert timed(data) == [(0, 1, 60), (1, 1, 64)]
    kern = result.to_bytes("kern")
    assert re.search(rb"\[\d+eq+\n4e\]", kern)
    assert contigtools.separate(result.to_bytes("musicxml")).to_bytes("kern").count(b"eq") == 1
