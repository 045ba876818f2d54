from contigtools.music.piece import MidiEvent, Note, Piece, Touch
from contigtools.notation.pedalling import pedal_marks


def test_a_pedal_that_is_lifted_during_a_trill_ends_at_the_next_note():
    struck = [0, 10, 20, 30, 40, 100, 200, 300]
    written = [0, 0, 0, 0, 0, 100, 200, 300]
    events = [
        MidiEvent(time, 0, bytes([0xB0, 64, value]))
        for time, value in ((2, 127), (25, 0), (205, 127), (295, 0))
    ]
    source, score = (
        Piece("", 100, [Note(at, 9, 60, touch=Touch(0, 64)) for at in onsets], 400)
        for onsets in (struck, written)
    )
    source.midi_events = events
    marks = pedal_marks(source, score, (1,), range(8))
    assert [mark[::2] for mark in marks] == [(0, "ped"), (100, "Xped"), (200, "ped"), (300, "Xped")]
