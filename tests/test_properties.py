"""What holds for any score through every format and policy. Scores are random and seeded."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

import contigtools
from tests.tools.counterpoint import compose
from tests.tools.shortcuts import bytes_of, in_contigs, voiced_notes

POLICIES = ["neural", "ga1", "simcw", "simims"]
FORMATS = ["kern", "table", "tsv", "musicxml", "mxl", "midi"]


def scores(*case, count=3):
    chance = random.Random(repr(case))
    for _ in range(count):
        yield compose(chance.random(), chance.randint(1, 6), chance.randint(10, 150))


def values(piece, *fields):
    ticks = piece.ticks_per_quarter
    return Counter(
        (Fraction(note.onset, ticks), Fraction(note.duration, ticks), note.pitch)
        + tuple(getattr(note, field) for field in fields)
        for note in voiced_notes(piece)
    )


def read(data):
    (piece,) = contigtools.read(data)
    return piece


@pytest.mark.parametrize("stop", [1, 0.5])
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("format", FORMATS)
def test_output_reads_back_with_the_same_notes_and_voices(format, policy, stop):
    for score in scores(format, policy, stop):
        result = contigtools.separate(score.kern().encode(), policy=policy, stop=stop)
        assert min(result.voices) == 1
        back = read(result.to_bytes(format))
        assert values(back) == Counter(note[:3] for note in score.notes)
        if format in ("kern", "table", "tsv"):
            assert values(back, "voice") == values(
                replace(result.piece, recorded=result.separation), "voice"
            )
            assert values(back, "part") == Counter(score.notes)
        elif stop == 1:
            assert values(back, "part") == values(
                replace(result.piece, recorded=result.separation), "voice"
            )


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("target", FORMATS)
def test_any_format_reaches_any_other(source, target):
    for score in scores(source, target, count=2):
        data = score.tsv().encode()
        for format in (source, target):
            data = contigtools.separate(data, policy="ga1").to_bytes(format)
        assert values(read(data)) == Counter(note[:3] for note in score.notes)


@pytest.mark.parametrize("stop", [1, 0.5])
@pytest.mark.parametrize("policy", POLICIES)
def test_the_order_of_spines_and_rows_changes_no_voice(policy, stop):
    def voices(text):
        result = contigtools.separate(text.encode(), policy=policy, stop=stop)
        return values(replace(result.piece, recorded=result.separation), "voice", "confidence")

    chance = random.Random(0)
    for score in scores(policy, stop, count=4):
        spines = chance.sample(range(len(score.parts)), len(score.parts))
        rows = [(*note[:3], spines[note[3] - 1] + 1) for note in score.notes]
        chance.shuffle(rows)
        assert voices(score.kern(spines)) == voices(score.kern())
        assert voices(score.tsv(rows)) == voices(score.tsv())


@pytest.mark.parametrize("policy", ["neural", "ga1"])
@pytest.mark.parametrize("target", ["kern", "table", "tsv", "musicxml", "mxl", "midi"])
@pytest.mark.parametrize("source", ["kern", "tsv", "musicxml", "midi"])
def test_the_table_carries_all_that_connect_needs(source, target, policy):
    for score in scores(source, target, policy, count=1):
        data = contigtools.separate(score.kern().encode(), policy="simcw").to_bytes(source)
        piece = read(data)
        piece = in_contigs(piece)
        direct, piped = (
            contigtools.separate(input, policy=policy).to_bytes(target)
            for input in (data, bytes_of(piece, "table"))
        )
        assert piped == direct


@pytest.mark.parametrize("options", ["", "--policy ga1 --stop 0.75 --to tsv"])
def test_contigs_into_connect_equals_connect(run, tmp_path, options):
    for number, score in enumerate(scores(options)):
        (tmp_path / f"{number}.krn").write_text(score.kern())
    piped, direct = run(f"contigs *.krn | connect {options}"), run(f"connect *.krn {options}")
    assert piped.stdout == direct.stdout != ""


@pytest.mark.parametrize("policy", ["neural", "ga1"])
def test_forty_voices_keep_their_notes(policy):
    score = compose(0, 40, 700)
    result = contigtools.separate(score.kern().encode(), policy=policy)
    assert values(read(result.to_bytes())) == Counter(note[:3] for note in score.notes)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "options",
    [{"piano": True}, {"lines": True}, {"players": "flute,clarinet,horn,cello"}, {"part": 1}],
    ids=str,
)
def test_every_job_keeps_every_note(options, format):
    for score in scores(options, format, count=2):
        back = read(contigtools.separate(score.kern().encode(), **options).to_bytes(format))
        assert values(back) == Counter(note[:3] for note in score.notes)
