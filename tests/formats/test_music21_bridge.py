import music21 as m21
import pytest

from contigtools.formats.objects.music21_streams import from_stream, to_score
from contigtools.music.piece import Note, Piece
from tests.tools.shortcuts import bytes_of
from tests.tools.xml_scores import notes_of


@pytest.mark.parametrize("barred", [False, True])
def test_a_stream_sounds_as_played_and_is_not_changed(barred):
    part = m21.stream.Part([m21.instrument.Clarinet(), m21.harmony.ChordSymbol("C")])
    part.append([m21.note.Note("D5", quarterLength=3), m21.note.Note("E5", quarterLength=2)])
    part = part.makeNotation() if barred else part
    part.atSoundingPitch = False
    assert notes_of(from_stream(m21.stream.Score([part]))) == [(0, 3, 72), (3, 2, 74)]
    assert part.recurse().getElementsByClass("Note")[0].nameWithOctave == "D5"


def test_a_flat_stream_keeps_its_order_and_ties():
    stream = m21.stream.Stream()
    for offset, name, length, tie in [
        (0, "C4", 2, "start"),
        (0, "G4", 5, ""),
        (2, "C4", 1, "stop"),
    ]:
        note = m21.note.Note(name, quarterLength=length)
        note.tie = m21.tie.Tie(tie) if tie else None
        stream.insert(offset, note)
    assert [(note.pitch, note.duration) for note in from_stream(stream).notes] == [(60, 3), (67, 5)]


def test_a_score_has_a_part_a_voice():
    piece = Piece("test", 1, [Note(0, 6, 72, 1), Note(1, 1, 48, 2)], 6)
    score = to_score(bytes_of(piece, "musicxml"))
    assert [part.partName for part in score.parts] == ["Voice 1", "Voice 2"]
    assert notes_of(from_stream(score)) == notes_of(piece)
