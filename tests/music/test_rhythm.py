"""Rhythm, pitch and meter, and the cutting of durations that builds on them."""

from fractions import Fraction

import pytest

from contigtools.formats.kern.reader import read
from contigtools.music import meter, pitch, rhythm
from contigtools.music.piece import Piece, Sign
from contigtools.notation.values import split_duration
from tests.tools.random_pieces import kern


@pytest.mark.parametrize(
    "text", ["4", "8.", "2..", "12", "3%2", "0", "0.", "00", "000", "20", "4%5"]
)
def test_rhythms_agree_with_converter21(text):
    from converter21.humdrum import Convert

    assert Fraction(*rhythm.quarters_of(text)) == Convert.recipToDuration(text)
    assert rhythm.rhythm_of(rhythm.ticks_of(text, 240), 240) == text


def test_every_duration_has_a_rhythm():
    assert all(rhythm.ticks_of(rhythm.rhythm_of(n, 60), 60) == n for n in range(1, 4000))


def test_drawn_values():
    drawn = [rhythm.drawn_value(text) for text in ("12", "0.", "20", "3%2")]
    assert drawn == [(3, 0, (3, 2)), (-1, 1, (1, 1)), (4, 0, (5, 4)), (0, 0, (3, 2))]


def test_spellings():
    assert [pitch.midi_number(text) for text in ("c", "B#", "cc-", "AAA--")] == [60, 60, 71, 31]
    assert all(pitch.midi_number(pitch.plain_spelling(n)) == n for n in range(128))


def test_a_pickup_counts_from_the_start_of_a_full_bar_and_a_repeat_sign_starts_no_bar():
    piece = read(kern("**kern", "*M3/4", "4c", "=1", "2d", "=:|!", "4e", "=2", "2.f"), "x")
    places = [meter.Bars(piece).locate(note.onset) for note in piece.notes]
    assert places == [("0", 8), ("1", 0), ("1", 8), ("2", 0)]


def test_unnumbered_bars_are_counted_and_no_barlines_give_no_beats():
    piece = read(kern("**kern", "*M2/4", "2c", "=", "2d", "=", "2e", "=="), "x")
    assert meter.Bars(piece).labels == ["1", "2", "3"]
    assert meter.beats(read(kern("**kern", "2c", "=="), "x"), [0]) is None


def test_seconds_follow_the_tempo():
    seconds = meter.seconds(Piece("x", 2, [], signs=[Sign(4, "tempo", "60")]))
    assert [seconds(time) for time in (2, 4, 6)] == [0.5, 1, 2]


@pytest.mark.parametrize(
    ("offset", "duration", "time_signature", "rests"),
    [
        (0, 36, "3/4", "2."),
        (6, 42, "4/4", "8 4 2"),
        (6, 30, "6/8", "8 8 4."),
        (0, 30, "6/8", "4. 4"),
        (0, 32, "3/4", "2 6"),
        (4, 20, "4/4", "6 4"),
        (0, 60, "5/4", "1 4"),
    ],
)
def test_rests_show_the_beat(offset, duration, time_signature, rests):
    cut = split_duration(offset, duration, 12, time_signature, True)
    assert [text for _, text in cut] == rests.split()


@pytest.mark.parametrize("time_signature", ["", "4/4", "6/8", "3/16", "6/4", "3/3%2"])
def test_cut_values_add_up(time_signature):
    for offset in range(0, 200, 7):
        for duration in range(1, 300, 5):
            cut = split_duration(offset, duration, 60, time_signature, True)
            assert sum(ticks for ticks, _ in cut) == duration
            assert all(rhythm.ticks_of(text, 60) == ticks > 0 for ticks, text in cut)
