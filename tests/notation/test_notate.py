import random
from fractions import Fraction as F
from itertools import accumulate

import pytest

from contigtools.music.piece import Note, Piece, Played, Sign
from contigtools.notation import notating
from contigtools.streams import reading
from contigtools.timing.played import add_played_time
from tests.tools.shortcuts import bytes_of, text_of
from tests.tools.xml_scores import notes_of

LENGTHS = [F(1), F(1, 2), F(1, 4), F(1, 4), F(1, 3), F(1, 3), F(1, 3), F(3, 4), F(1, 4), F(4)]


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


def test_a_lasting_change_of_key_gets_its_signature_and_a_visit_does_not():
    tune = [60, 64, 67, 65, 62, 69, 71, 72, 67, 64, 65, 62, 67, 59, 62, 60]
    pitches = tune * 4 + [key + 7 for key in tune] + tune * 2 + [key + 3 for key in tune] * 5
    piece = line([F(1)] * len(pitches), pitches)
    piece.signs = [Sign(0, "meter", "4/4")]
    keys = [(item.time // 480, item.text) for item in notate(piece).signs if "key" in item.kind]
    assert keys == [(0, ""), (0, "C"), (112, "b-e-a-"), (112, "E-")]


def test_a_stated_signature_stands_and_gets_its_key():
    piece = line([F(1)] * 20, [67, 69, 70, 72, 74, 75, 74, 66, 62, 67] * 2)
    piece.signs = [Sign(0, "key_signature", "b-")]
    score = notate(piece)
    assert (sign(score, "key_signature"), sign(score, "key")) == ("b-", "g")


def test_a_tempo_map_becomes_a_few_marks():
    piece = line([F(1)] * 160, [60, 62, 64, 67] * 40)
    tempos = [Sign(480 * n, "tempo", str((80 if n < 80 else 132) + n % 3 - 1)) for n in range(160)]
    piece.signs = [Sign(0, "meter", "4/4"), *tempos]
    marks = [(item.time, item.text) for item in notate(piece).signs if item.kind == "tempo"]
    assert marks == [(0, "80"), (80 * 480, "132")]


def test_played_out_ornaments_are_written_as_signs():
    rows = [(0, 1, 72, 0), (0, 0, 74, 0.08), (0, 0, 72, 0.16), (0, 0, 74, 0.24)]  # a trill
    rows += [(1, 1, 72, 1), (1, 0, 71, 1.07), (1, 0, 72, 1.14)]  # a mordent
    rows += [(2, 0, 69, 1.9), (2, 1, 67, 2)]  # a grace note
    rows += [(3, 1, 60, 3), (3, 1, 64, 3.07), (3, 1, 67, 3.14)]  # a rolled chord
    notes = [
        Note(onset, length, pitch, 1, grace_order=-(not length), played=Played(seconds))
        for onset, length, pitch, seconds in rows
    ]
    kern = text_of(Piece("test", 1, notes, 4, signs=[Sign(0, "meter", "4/4")]))
    tokens = [text for text in kern.splitlines() if text[0] not in "!*="]
    assert tokens == ["4ccT", "4ccw", "8aq", "4g", "4g: 4e: 4c:"]


@pytest.mark.parametrize("seed", range(20))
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
        assert sorted(n.pitch for n in again.notes) == sorted(n.pitch for n in notes)
