from contigtools.music.piece import Note, Piece
from contigtools.music.voices import Separation
from contigtools.pipeline.casting import load_players
from contigtools.separation.arranging.trading import traded

PLAYERS = dict(enumerate(load_players("clarinet,bassoon"), 1))


def voices(pairs, pinned=()):
    """After trading, from the clarinet's and the bassoon's pitch on each beat."""
    notes = [Note(beat, 1, pitch) for beat, pair in enumerate(pairs) for pitch in pair]
    for position in pinned:
        notes[position].pin = 1
    given = Separation.of([1, 2] * len(pairs), confidences=[0.5] * len(notes))
    return traded(Piece("duet", 1, notes), given, PLAYERS)


def test_the_bass_goes_back_to_the_bassoon():
    found = voices([(72, 40), (38, 55), (40, 57), (72, 40)])
    assert found.voices == [1, 2, 2, 1, 2, 1, 1, 2]
    assert found.confidences == [0.5, 0.5, None, None, 0.5, 0.5, None, None]


def test_a_crossing_within_the_ranges_and_a_pinned_note_stay():
    assert voices([(72, 40), (55, 60), (72, 40)]).voices == [1, 2] * 3
    assert voices([(72, 40), (38, 55), (72, 40)], pinned=[2]).voices == [1, 2] * 3
