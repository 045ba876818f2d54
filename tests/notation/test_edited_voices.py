import pytest

from tests.tools.random_pieces import values
from tests.tools.shortcuts import bytes_of, piece_of

MOVED_TO_THE_FLUTE = """onset,duration,pitch,part,voice,voice_group
0,1,72,1,1,1
0,1,48,2,2,2
1,1,64,2,1,2
1,1,50,2,2,2
"""


@pytest.mark.parametrize("format", ["kern", "musicxml", "midi"])
def test_a_note_moved_to_another_instruments_voice_is_written_once(format):
    piece = piece_of(MOVED_TO_THE_FLUTE, "tsv")
    assert values(piece_of(bytes_of(piece, format), format)) == values(piece)
