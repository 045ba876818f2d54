"""The engraved score of the web page."""

import pytest

from contigtools.formats.kern.reader import read
from contigtools.pictures.engraving import engrave
from contigtools.pictures.verovio_filter import BARS_A_PAGE
from tests.tools.shortcuts import separated


@pytest.mark.parametrize("bars", [BARS_A_PAGE, BARS_A_PAGE + 1, 2 * BARS_A_PAGE + 5])
@pytest.mark.parametrize("first", [0, 20])
def test_every_chosen_note_is_drawn_whatever_the_page_breaks(bars, first):
    music = "".join(f"={bar}\t={bar}\n1C\t1g\n" for bar in range(1, bars + 1))
    kern = f"**kern\t**kern\n*M4/4\t*M4/4\n{music}*-\t*-\n"
    piece = separated(read(kern.encode(), "long.krn"), "ga1")
    chosen = set(range(first, 2 * bars))
    heads = engrave(piece, piece.recorded, chosen).heads
    assert heads.keys() == chosen
    lefts = [heads[position] for position in sorted(chosen)[::2]]
    assert lefts == sorted(set(lefts))
