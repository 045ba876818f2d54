import random

import pytest

from contigtools.music.piece import Note, Piece
from contigtools.timing import steadying as timing
from contigtools.timing.played import add_played_time
from tests.tools.counterpoint import compose


def exported(gate, ticks=480):
    notes = [
        Note(int(onset * ticks), gate(int(duration * ticks)), pitch)
        for onset, duration, pitch, _ in compose(1, 3, 200).notes
    ]
    piece = Piece("exported", ticks, notes)
    add_played_time(piece)
    return piece


def test_a_score_keeps_its_times():
    piece = exported(lambda length: length)
    _, onsets, ends, _, played = timing.steady(piece, range(len(piece.notes)))
    assert not piece.is_performed and played is None
    assert onsets == [note.onset for note in piece.notes]
    assert ends == [note.onset + note.duration for note in piece.notes]


@pytest.mark.parametrize("gate", [lambda length: length - 1, lambda length: length * 19 // 20 - 1])
def test_a_sequencers_gates_are_closed(gate):
    exact, piece = exported(lambda length: length), exported(gate)
    _, onsets, ends, *_ = timing.steady(piece, range(len(piece.notes)))
    true_ends = [note.onset + note.duration for note in exact.notes]
    meeting = [index for index, end in enumerate(true_ends) if end in set(onsets)]
    assert not piece.is_performed
    assert len(meeting) > 150 and all(ends[index] == true_ends[index] for index in meeting)


@pytest.mark.parametrize("ticks", [96, 384, 480, 960])
def test_jittered_onsets_are_a_performance(ticks):
    piece, chance = exported(lambda length: length, ticks), random.Random(0)
    for note in piece.notes:
        note.onset += chance.randrange(ticks // 24 + 1)
    add_played_time(piece)
    assert piece.is_performed


def test_spread_chords_legato_and_staccato_are_steadied():
    played = [(0, 0.56), (0.02, 0.3), (0.5, 0.98), (0.52, 1.04), (1.0, 1.5), (4.0, 4.5)]
    assert timing.steady_playing(played, [60, 48, 62, 50, 64, 65]) == [
        (0, 0.5),
        (0, 0.5),
        (0.5, 1.0),
        (0.5, 1.0),
        (1.0, 1.5),
        (4.0, 4.5),
    ]


def test_a_repeated_key_is_no_chord():
    spans = timing.steady_playing([(0, 0.02), (0.03, 0.5)], [60, 60])
    assert [onset for onset, _ in spans] == [0, 0.03]
