import random
from fractions import Fraction as F
from itertools import accumulate

import pytest

from contigtools.music.piece import Note, Piece
from contigtools.notation import notating
from contigtools.streams import reading
from contigtools.timing.played import add_played_time
from tests.tools.shortcuts import bytes_of
from tests.tools.xml_scores import notes_of

LENGTHS = [F(1), F(1, 2), F(1, 4), F(1, 4), F(1, 3), F(1, 3), F(1, 3), F(3, 4), F(1, 4), F(4)]
FIGURE = [4, 1, 1, 1, 1, 2, 2, 2, 1, 1]  # sixteenths


def notate(piece):
    add_played_time(piece)
    return notating.notate(piece, [note.part for note in piece.notes])


def line(lengths, pitches, quarter=480):
    onsets = accumulate(lengths, initial=0)
    notes = [
        Note(round(onset * quarter), round(length * quarter), pitch, 1)
        for onset, length, pitch in zip(onsets, lengths, pitches, strict=False)
    ]
    return Piece("test", quarter, notes, round(sum(lengths) * quarter))


def sign(piece, kind):
    return next(item.text for item in piece.signs if item.kind == kind)


def test_a_score_is_left_alone(fugue):
    piece = reading.read(fugue.read_bytes(), "test", "kern")[0]
    assert notate(piece) is piece


@pytest.mark.parametrize(("gate", "less"), [(1, 1), (1, 5), (0.95, 1), (0.9, 0), (0.8, 0)])
def test_short_notes_get_their_written_values(gate, less):
    written, piece = (line(LENGTHS * 3, range(50, 80)) for _ in range(2))
    for note in piece.notes:
        note.duration = round(note.duration * gate) - less
    before = notes_of(piece)
    assert notes_of(notate(piece)) == notes_of(written)
    assert notes_of(piece) == before


def test_septuplets_rounded_to_ticks_are_exact():
    piece = line([*[F(1)] * 12, *[F(1, 7)] * 7, F(1)], range(50, 80))
    piece.midi_events = []
    assert notes_of(notate(piece))[12:19] == [(12 + F(n, 7), F(1, 7), 62 + n) for n in range(7)]


def test_a_tables_odd_rhythm_is_kept():
    piece = line([F(1)] * 5 + [F(37, 100)], range(60, 70), 100)
    assert notes_of(notate(piece)) == notes_of(piece)
    assert not notate(piece).notices


@pytest.mark.parametrize(
    ("pitches", "signature", "spelling"),
    [
        ([64, 66, 68, 69, 71, 73, 75, 76, 71, 64], "f#c#g#d#", "e f# g# a b cc# dd# ee b e"),
        ([67, 69, 70, 72, 74, 75, 74, 66, 62, 67], "b-e-", "g a b- cc dd ee- dd f# d g"),
    ],
)
def test_spelling_follows_the_key(pitches, signature, spelling):
    score = notate(line([F(1)] * 10, pitches))
    assert sign(score, "key_signature") == signature
    assert " ".join(note.spelling for note in score.notes) == spelling


@pytest.mark.parametrize(
    ("bar", "meter"), [([4, 4, 2, 1, 1], "3/4"), ([4, 2, 4, 1, 1], "6/8"), (FIGURE, "4/4")]
)
def test_meter_and_pickup_are_found(bar, meter):
    pitches = [55, *[60, 64, 62, 67, 65, 69, 71, 72, 59, 57][: len(bar)] * 16]
    score = notate(line([F(n, 4) for n in [2, *bar * 16]], pitches))
    assert sign(score, "meter") == meter
    assert score.barlines[0].time * 2 == score.ticks_per_quarter


@pytest.mark.parametrize("seed", range(5))
def test_a_player_who_slows_by_a_third_is_followed(seed):
    chance = random.Random(seed)
    written = line([F(n, 4) for n in FIGURE * 12], [60, 64, 62, 67, 65, 69, 71, 72, 59, 57] * 12, 4)

    def ticks(sixteenths):
        return round(997 + 150 * sixteenths + 0.13 * sixteenths**2 + chance.gauss(0, 8))

    played = Piece("test", 480, [])
    for note in written.notes:
        onset, end = ticks(note.onset), ticks(note.onset + note.duration)
        played.notes.append(Note(onset, end - onset + chance.randint(-50, 40), note.pitch, 1))
    score = notate(played)
    assert notes_of(score)[:-1] == notes_of(written)[:-1]
    assert "quantised" in score.notices[0]
    assert score.references[0][1].startswith("Quantised")


@pytest.mark.parametrize("seed", range(40))
def test_any_playing_becomes_a_score_with_all_its_notes(seed):
    chance = random.Random(seed)
    reach = chance.choice([30, 3000, 300_000])
    notes = [
        Note(chance.randrange(reach), chance.randint(1, 900), chance.randint(40, 80), 1 + n % 3)
        for n in range(chance.choice([1, 2, 3, 60]))
    ]
    piece = Piece("test", 479, notes, reach + 900, midi_events=[])
    add_played_time(piece)
    for format in ("kern", "musicxml"):
        again = reading.read(bytes_of(piece, format), "test", format)[0]
        assert sorted(n.pitch for n in again.notes if n.duration) == sorted(n.pitch for n in notes)
