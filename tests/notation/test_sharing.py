"""Markings printed once for a chord or a staff reach each of its voices."""

import pytest

from contigtools.streams import reading
from tests.tools.shortcuts import bytes_of, with_voices


def parts(kern, format, lowest_upper=67):
    """Two voices, divided at a pitch: each one's marks, slur ends and syllables after writing."""
    (piece,) = reading.read(kern.replace("|", "\t").encode(), "test", "kern")
    piece = with_voices(piece, (1 if note.pitch >= lowest_upper else 2 for note in piece.notes))
    before = [note.heads for note in piece.notes]
    (back,) = reading.read(bytes_of(piece, format), "test", format)
    assert [note.heads for note in piece.notes] == before
    found = {}
    for note in back.notes:
        for head in note.heads:
            slurs = "".join(")("[end.starts] for end in head.spans)
            cell = "".join(sorted(head.marks)) + slurs + "".join(head.lyrics)
            found.setdefault(note.pitch >= 67, []).append(cell)
    return found[True], found[False]


@pytest.mark.parametrize("format", ["kern", "musicxml"])
class TestSharing:
    def test_a_chord_gives_each_voice_its_markings_but_not_its_trill(self, format):
        kern = "**kern|**text\n(4e 4g|A-\n4f') 4aT|.\n2e; 2g|-men\n*-|*-\n"
        assert parts(kern, format) == (["(A-", "'T)", ";-men"], ["(A-", "')", ";-men"])

    def test_a_chord_that_stays_together_gains_nothing(self, format):
        kern = "**kern\n4e' 4g\n*-\n"
        assert parts(kern, format, lowest_upper=0) == ([""], ["'"])

    def test_a_second_layer_takes_words_and_fermatas_but_no_articulation(self, format):
        kern = (
            "**kern|**text\n*^|*\n4.g'|4e|Glo-\n.|4d|.\n8a|.|-ri-\n2g;|4e|-a\n.|4c|.\n"
            "*v|*v|*\n*-|*-\n"
        )
        assert parts(kern, format) == (["'Glo-", "-ri-", ";-a"], ["Glo-", "-ri-", "-a", ";"])

    def test_a_layer_with_its_own_words_keeps_to_them(self, format):
        kern = "**kern|**text\n*^|*\n2g|2e|one\n4r|4d|two\n4a|4c|three\n*v|*v|*\n*-|*-\n"
        assert parts(kern, format) == (["one", "three"], ["one", "two", ""])
