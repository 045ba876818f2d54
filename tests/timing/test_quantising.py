import csv
import random
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest

import contigtools
from contigtools.errors import InputError
from contigtools.metrics.reference import Moment
from contigtools.metrics.transcription import right_steps
from contigtools.music.piece import Piece
from contigtools.timing.quantising import quantise
from contigtools.timing.steering import Steering
from tests.tools.counterpoint import compose
from tests.tools.exporting import TICKS, exported, midi, read, share_exact, values, waltz

CASES = Path(__file__).parents[1] / "cases" / "timing"


def texts(piece, kind):
    return [sign.text for sign in piece.signs if sign.kind == kind]


def random_touch(chance):
    return chance.choice(
        [
            {"gate": chance.uniform(0.5, 0.98)},
            {"gap": chance.randint(1, 40) / TICKS},
            {"gap": -chance.randint(1, 40) / TICKS},
            {"delay": chance.randint(2, 45) / TICKS, "gate": chance.choice([1, 0.9])},
        ]
    )


@pytest.mark.parametrize("seed", range(24))
def test_a_score_comes_back_through_any_gate_gap_overlap_or_delay(seed):
    chance, written = random.Random(seed), [row[:3] for row in compose(seed, 3, 300).notes]
    assert share_exact(written, exported(written, chance, **random_touch(chance))) >= 0.98


@pytest.mark.parametrize("seed", range(12))
def test_a_score_comes_back_from_playing_to_a_click(seed):
    chance, written = random.Random(seed), [row[:3] for row in compose(seed, 3, 300).notes]
    piece = exported(written, chance, gate=chance.choice([1, 0.9]), jitter=0.015)
    assert share_exact(written, piece) >= 0.95


@pytest.mark.parametrize(("jitter", "least"), [(0, 0.98), (0.015, 0.95)])
def test_the_test_scores_come_back(corpus, jitter, least):
    chance, shares = random.Random(0), []
    for folder in "wtc-ii", "chorales", "quartets":
        for file in chance.sample(sorted((corpus / "test" / folder).glob("*.krn")), 3):
            score = read(file)
            written = sorted(row for row in values(score) if row[1])[:600]
            touch = {"gate": 0.9} if jitter else random_touch(chance)
            signature = texts(score, "meter")[0]
            piece = exported(written, chance, **touch, jitter=jitter, time_signature=signature)
            shares.append(share_exact(written, piece))
    assert sum(shares) / len(shares) >= least


@pytest.mark.parametrize("format", ["kern", "musicxml"])
@pytest.mark.parametrize("answer", sorted(CASES.glob("*.notes.tsv")), ids=lambda path: path.name)
def test_cases_are_written_with_their_values(answer, format):
    rows = list(csv.reader(answer.open(), delimiter="\t"))[1:]
    result = contigtools.separate(str(answer).replace(".notes.tsv", ".mid"))
    written = sorted(values(read(result.to_bytes(format))))
    assert written == sorted((F(onset), F(value), int(pitch)) for onset, value, pitch in rows)


@pytest.mark.parametrize("name", ["gate-230", "late-40-ticks", "legato-30of480", "pedal-baked"])
def test_touch_and_pedal_add_no_voice(name):
    assert set(contigtools.separate(CASES / f"{name}.mid").voices) == {1, 2}


def test_a_gate_and_a_delay_give_the_same_score():
    gated, late = (quantise(read(CASES / f"{name}.mid")) for name in ("gate-230", "late-40-ticks"))
    assert values(gated) == values(late)
    assert {value for _, value, _ in values(gated)} == {F(1, 2), 2}


def test_a_steady_tempo_is_found_under_a_stamped_one():
    assert texts(quantise(read(CASES / "tempo100-in-120.mid")), "tempo") == ["100"]


@pytest.mark.parametrize("count", [3, 5, 7, 9, 11, 12, 13])
def test_exact_tuplets_and_rests_stay(count):
    written = [(F(n), F(1, 2), 48) for n in range(16)]
    written += [
        (4 * bar + F(n, count), F(1, count), 60 + n) for bar in range(4) for n in range(count)
    ]
    assert values(quantise(midi([(at, at + value, key) for at, value, key in written]))) == written


@pytest.mark.parametrize("share", [0.6, 2 / 3])
def test_swing_is_written_straight_and_named(share):
    times = [beat + late for beat in range(33) for late in (0, share)]
    score = quantise(
        midi([(a, b - 0.02, 60 + n % 7) for n, (a, b) in enumerate(zip(times, times[1:-1]))])
    )
    assert [row[:2] for row in values(score)] == [(F(n, 2), F(1, 2)) for n in range(64)]
    assert texts(score, "tempo_words") == ["Swing"]


def test_steady_triplets_become_a_compound_meter():
    rows = [(n / 3, (n + 1) / 3, (60, 64, 67)[n % 3] + n // 12 % 2 * 2) for n in range(96)]
    rows += [(4 * bar, 4 * bar + 4, 36 + bar % 2 * 2) for bar in range(8)]
    score = quantise(midi([(a + 0.4, b + 0.4, key) for a, b, key in rows], 60, "1/4"))
    assert texts(score, "meter") in (["6/8"], ["12/8"]) and texts(score, "tempo") == ["90"]
    assert {value for _, value, _ in values(score)} == {F(1, 2), 6}


def test_each_part_has_its_own_touch_and_delay():
    written = [(F(n, 2), F(1, 2), 72 + n % 5) for n in range(128)]
    written += [(F(n), F(1), 48 + n % 3) for n in range(64)]
    piece = midi(
        [(at, at + v * 0.7, k) if k > 60 else (at + 0.04, at + v + 0.1, k) for at, v, k in written]
    )
    for note in piece.notes:
        note.part = 1 + (note.pitch < 60)
    assert values(quantise(piece)) == written


@pytest.mark.parametrize("seed", range(3))
def test_a_player_who_slows_by_half_is_followed(seed):
    piece, onsets = waltz(seed)
    score = quantise(piece)
    pairs = [
        (Moment(F(at), False), Moment(ours[0], False)) for at, ours in zip(onsets, values(score))
    ]
    assert right_steps(pairs) > 0.9
    assert texts(score, "meter") in (["3/4"], ["6/8"])  # two bars of a waltz make one of 6/8
    assert [note.played for note in score.notes] == [note.played for note in piece.notes]
    assert quantise(score) is score


def test_the_user_steers():
    piece, onsets = waltz(0)
    score = quantise(piece, Steering.parse("3/8", None, "1/2", None))
    assert [2 * onset for onset, *_ in values(score)] == onsets
    assert texts(score, "meter") == ["3/8"]
    score = quantise(piece, Steering.parse("4/4", None, "0", "4"))
    assert texts(score, "meter") == ["4/4"] and score.barlines[0].time == score.notes[0].onset == 0
    assert {time.denominator for row in values(score) for time in row[:2]} == {1}
    score = quantise(piece, Steering.parse(None, 60, None, None))
    assert 50 < float(texts(score, "tempo")[0]) < 75


def test_a_grid_holds_on_a_clock_too():
    written = [row[:3] for row in compose(1, 3, 300).notes]
    score = quantise(exported(written, random.Random(0)), Steering.parse(None, None, None, "8"))
    assert {time.denominator for row in values(score) for time in row[:2]} == {1, 2}


@pytest.mark.parametrize(
    "options",
    [
        ("3", None, None, None),
        (None, 0, None, None),
        ("2/4", None, "2", None),
        (None, None, "-1", None),
        (None, None, None, "5"),
    ],
)
def test_impossible_steering_is_refused(options):
    with pytest.raises(InputError):
        Steering.parse(*options)


def test_a_table_without_bars_gets_them_and_keeps_its_times():
    score = quantise(waltz(1)[0])
    notes = [replace(note, played=None, touch=None) for note in score.notes]
    barred = quantise(Piece("table", score.ticks_per_quarter, notes, score.length))
    assert values(barred) == values(score)
    assert barred.barlines == score.barlines


def test_a_few_exact_notes_stay_however_odd():
    onsets = [F(1, 5), F(2, 5), F(4, 5), F(6, 5), F(7, 5), F(9, 5), F(2)]
    written = [(at, later - at, 60) for at, later in zip(onsets, onsets[1:])]
    piece = midi([(at, at + value, key) for at, value, key in written])
    assert values(quantise(piece)) == written


def test_a_short_chord_that_a_sequencer_rolls_is_one_chord():
    rows, written = [], []
    for beat in range(32):
        for nth, key in enumerate((48, 55, 64)):
            rows.append((beat + 0.131 * nth * (beat % 4 == 1), beat + 0.498, key))
            written.append((beat, 0.5, key))
        rows.append((beat + 0.5, beat + 0.998, 72))
        written.append((beat + 0.5, 0.5, 72))
    assert share_exact(written, midi(rows, 120)) == 1
