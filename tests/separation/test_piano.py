"""`connect --piano`: the decoder on given scores, and the packaged network on plain music."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

import contigtools
from contigtools.errors import InputError
from contigtools.separation.neural.features import Notes
from contigtools.separation.piano import scoring
from contigtools.separation.piano.hands import REACH, choose_hands
from contigtools.separation.piano.scoring import HandScores, Pairs
from contigtools.separation.piano.voicing import find_voices
from tests.tools.random_pieces import random_piece, values
from tests.tools.shortcuts import piece_of

TUNE = [76, 79, 84, 83, 81, 79, 77, 76, 74, 77, 79, 72] * 2


def waltz(**pins):
    """Rows of a tune over a bass note and two chords a bar, and each row's hand."""
    rows = [(time, 1, pitch) for time, pitch in enumerate(TUNE)]
    for bar in range(0, len(TUNE), 3):
        rows += [(bar, 1, 48), *((bar + beat, 1, key) for beat in (1, 2) for key in (55, 60, 64))]
    table = [
        {"onset": t, "duration": d, "pitch": p, "beat": t % 3, "pin": pins.get(f"n{n}", "")}
        for n, (t, d, p) in enumerate(rows)
    ]
    return table, [1 if n < len(TUNE) else 2 for n in range(len(rows))]


def pairs(*rows):
    first, second, chances = np.array(rows).reshape(-1, 3).T
    return Pairs(first.astype(int), second.astype(int), chances)


def decoded(rows, left, same_chord=(), follows=()):
    onsets, ends, pitches = np.array(rows).T
    notes = Notes(onsets * 1.0, ends * 1.0, pitches, onsets % 4.0)
    scores = HandScores(notes, np.array(left, float), pairs(*same_chord), pairs(*follows))
    return find_voices(scores, *np.zeros((2, len(rows)), int)).voices.tolist()


def test_an_unsure_note_stays_with_its_line_and_a_sure_one_leaves_it():
    rows, line = [(t, t + 1, 60) for t in range(3)], [(0, 1, 0.9), (1, 2, 0.9)]
    assert decoded(rows, [-3, 1, -3], follows=line) == [1, 1, 1]
    assert decoded(rows, [-3, 4, -3], follows=line) == [1, 5, 1]


def test_a_hand_has_a_second_voice_only_while_it_needs_one():
    rows = [(0, 4, 79), (0, 2, 72), (2, 4, 71), (4, 8, 72), (8, 12, 74)]
    lower = [(1, 2, 0.9), (2, 3, 0.9), (3, 4, 0.9)]
    assert decoded(rows, [-5] * 5, follows=lower) == [1, 2, 2, 1, 1]


def test_written_notes_of_different_lengths_share_no_stem():
    line = [(t, t + 1, 72) for t in range(4, 24)]
    follows = [(n, n + 1, 0.9) for n in range(2, 21)]
    for end, voices in (4, [1, 1]), (2, [1, 2]):
        found = decoded([(0, 4, 76), (0, end, 72), *line], [-5] * 22, [(0, 1, 0.7)], follows)
        assert found[:2] == voices


def test_a_chord_is_within_reach_whenever_two_hands_can_strike_it():
    chance = random.Random(1)
    for _ in range(200):
        bottoms = chance.randint(30, 55), chance.randint(50, 80)
        keys = {bottom + chance.randint(0, REACH) for bottom in bottoms for _ in range(3)}
        pitches = np.array(sorted(keys, reverse=True))
        logits = np.array([chance.gauss(0, 4) for _ in keys])
        hands = choose_hands(np.zeros(len(keys)), pitches, logits)
        assert all(np.ptp(pitches[hands == hand]) <= REACH for hand in set(hands))


def test_a_waltz_has_a_voice_in_each_hand():
    rows, hands = waltz()
    result = contigtools.separate(rows, piano=True)
    assert result.hands == hands
    assert result.voices == [1 if hand == 1 else 5 for hand in hands]
    assert result.names == {1: "Right hand", 5: "Left hand"}
    assert np.median(result.confidences) > 0.9


def test_a_played_waltz_has_the_same_hands():
    rows, hands = waltz()
    chance = random.Random(2)
    for row in rows:
        row["onset"] = round(1 + 0.93 * row["onset"] + chance.uniform(0, 0.03), 4)
        row["duration"] = round(chance.uniform(0.5, 1), 4)
        del row["beat"]
    result = contigtools.separate(rows, piano=True)
    assert result.piece.is_performed
    assert result.hands == hands


def test_pins_name_a_hand_or_a_voice_and_are_written_back():
    result = contigtools.separate(waltz(n3="L", n24="r", n10=2, n31=6)[0], piano=True)
    assert [result.hands[n] for n in (3, 24, 10, 31)] == [2, 1, 1, 2]
    assert [result.voices[n] for n in (10, 31)] == [2, 6]
    for format in "tsv", "table", "kern":
        again = contigtools.separate(result.to_bytes(format), piano=True)
        assert values(replace(again.piece, recorded=again.separation), "pin", "voice") == values(
            replace(result.piece, recorded=result.separation), "pin", "voice"
        )


@pytest.mark.parametrize(
    ("pin", "options", "cause"),
    [
        ("L", {}, "pinned to a hand, which needs --piano"),
        (9, {"piano": True}, "each hand has 4"),
        ("", {"piano": True, "voices": 2}, "--voices does not go with --piano"),
        ("", {"piano": True, "policy": "ga1"}, "takes a model file"),
    ],
)
def test_refusals(pin, options, cause):
    with pytest.raises(InputError, match=cause):
        contigtools.separate(waltz(n0=pin)[0], **options)


def test_the_source_staves_count_only_when_asked_for():
    rows, hands = waltz()
    crossed = [row | {"part": 3 - hand} for row, hand in zip(rows, hands)]
    assert contigtools.separate(crossed, piano=True).hands == hands
    assert contigtools.separate(crossed, piano=True, use_staves=True).hands == [
        3 - h for h in hands
    ]


@pytest.mark.parametrize("option", [{"stop": 0.3}, {"min_confidence": 0.999}])
def test_streams_are_parts_of_the_voices(option):
    rows, _ = waltz()
    rows = [row for n, row in enumerate(rows) if n % 11]
    whole, cut = (contigtools.separate(rows, piano=True, **each) for each in ({}, option))
    voices = defaultdict(set)
    for stream, voice in zip(cut.voices, whole.voices):
        voices[stream].add(voice)
    assert cut.hands == whole.hands
    assert len(voices) > len(set(whole.voices))
    assert all(len(each) == 1 for each in voices.values())


def test_midi_has_a_track_a_hand():
    data = contigtools.separate(waltz(n10=2)[0], piano=True, stop=0.5).to_bytes("midi")
    assert [part.name for part in piece_of(data, "midi").parts.values()] == [
        "Right hand",
        "Left hand",
    ]


def test_in_a_band_only_the_keyboard_gets_hands():
    kern = '**kern\t**kern\n*I"Piano\t*I"Guitar\n' + "4C 4G 4ee\t4c 4e 4g\n" * 8 + "*-\t*-\n"
    result = contigtools.separate(kern.encode(), piano=True)
    assert {(note.pitch, note.hand) for note in result.notes} == {
        *((48, 2), (55, 2), (76, 1)),
        *((60, 0), (64, 0), (67, 0)),
    }


def test_a_long_piece_is_scored_alike_in_stretches(monkeypatch):
    pitches = np.tile([72, 48, 76, 55], 120)
    onsets = np.arange(len(pitches)) // 2 * 1.0
    notes, model = Notes(onsets, onsets + 1, pitches, onsets % 4), scoring.load_model(None)
    whole = scoring.score(model, notes, np.zeros(len(pitches), int))
    monkeypatch.setattr(scoring, "STRETCH", 96)
    cut = scoring.score(model, notes, np.zeros(len(pitches), int))
    assert scoring.chance(cut.left) == pytest.approx(scoring.chance(whole.left), abs=0.02)
    likely = [pairs.where(pairs.chances > 0.5)[:2] for pairs in (cut.follows, whole.follows)]
    assert np.array_equal(*likely)


@pytest.mark.parametrize("stop", [1, 0.5])
@pytest.mark.parametrize("format", ["kern", "table", "tsv", "musicxml"])
def test_any_piece_reads_back_with_its_notes_and_hands(format, stop):
    for seed in range(12):
        piece = replace(random_piece(f"{format}{stop}{seed}"), recorded=None, parts={})
        piece.notes = [replace(note, pin=0) for note in piece.notes]
        result = contigtools.separate(piece, piano=True, stop=stop)
        found = replace(result.piece, recorded=result.separation)
        back = piece_of(result.to_bytes(format), format)
        if format == "musicxml":
            assert values(back, "staff") == values(found, "hand")
        else:
            assert values(back, "hand", "voice") == values(found, "hand", "voice")


def test_keys_that_are_merely_still_down_open_no_third_voice():
    played = np.array([(0, 3), (1, 3), (2, 3)], float)
    notes = Notes(*played.T, np.array([72, 67, 64]), None, played)
    scores = HandScores(notes, np.full(3, -5.0), pairs(), pairs())
    assert set(find_voices(scores, *np.zeros((2, 3), int)).voices) == {1, 2}
