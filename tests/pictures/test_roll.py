import random

import pytest

from contigtools.errors import InputError
from contigtools.formats.kern.reader import read
from contigtools.metrics.evaluation import evaluate
from contigtools.music.piece import Note, Piece
from contigtools.pictures import labels
from contigtools.pictures.roll import build, divide
from contigtools.timing.interpolation import through
from tests.tools.shortcuts import in_contigs, separated, with_voices


def roll_of(fugue, **options):
    piece = separated(fugue)
    return build(piece, piece.recorded, **options)


def test_wrong_links_are_those_that_vsep_eval_counts(fugue):
    piece = separated(fugue)
    counts = evaluate(piece, piece.recorded).counts
    roll = build(piece, piece.recorded)
    assert len(roll.links) == counts.links
    assert labels.link_counts(roll)[1] == counts.links - counts.right_links > 0


def test_staves_full_of_chords_judge_no_link():
    piece = read(b"**kern\t**kern\n4C 4G\t4e 4cc\n4D 4A\t4f 4dd\n*-\t*-\n", "hymn")
    piece = separated(piece, "ga1")
    roll = build(piece, piece.recorded)
    assert not roll.judged
    assert "wrong" not in labels.caption(roll)


def test_a_link_is_unsure_below_the_threshold():
    notes = [Note(onset, 1, 60) for onset in range(4)]
    piece = with_voices(Piece("line", 1, notes, 4), [1] * 4, confidences=[None, 0.5, 0.9, 0.95])
    assert [link.unsure for link in build(piece, piece.recorded).links] == [True, False, False]
    assert [link.unsure for link in build(piece, piece.recorded, unsure_below=0.92).links] == [
        True,
        True,
        False,
    ]


def test_a_held_note_is_split_among_the_fragments_that_it_is_in():
    piece = read(b"**kern\t**kern\n2c\t4r\n.\t4g\n*-\t*-\n", "held")
    piece = in_contigs(piece)
    roll = build(piece, piece.recorded)
    assert [stroke[:4] for stroke in roll.strokes] == [(0, 1, 60, 1), (1, 2, 60, 2), (1, 2, 67, 1)]
    assert [contig[:3] for contig in roll.contigs] == [(0, 1, "1"), (1, 2, "2")]


def test_contigs_carry_the_step_that_joined_them(fugue):
    piece = separated(fugue)
    contigs = build(piece, piece.recorded).contigs
    steps = [contigs[boundary].step for boundary in piece.recorded.order]
    assert steps == list(range(1, len(contigs)))


def test_an_excerpt_has_its_bars_and_the_notes_held_into_them(fugue):
    roll = roll_of(fugue, bars=(9, 10))
    assert [bar.label for bar in roll.bars] == ["9", "10"]
    assert any(stroke.start < roll.start for stroke in roll.strokes)
    assert all(roll.start < stroke.end and stroke.start < roll.end for stroke in roll.strokes)
    with pytest.raises(InputError, match="no bar 90: the bars run from 1 to 16"):
        roll_of(fugue, bars=(90, 95))


def test_dividing_loses_no_note(fugue):
    roll = roll_of(fugue)
    generator = random.Random(1)
    for _ in range(20):
        inner = sorted(generator.sample(range(1, int(roll.end)), 6))
        parts = divide(roll, [roll.start, *inner, roll.end])
        starting = [s for part in parts for s in part.strokes if s.start >= part.start]
        assert starting == roll.strokes


def test_interpolation_passes_over_points_that_go_back():
    at = through([(0, 0), (1, 10), (2, 5), (3, 20), (4, 40)])
    assert [at(x) for x in (-1, 0.5, 2, 4, 5)] == [-10, 5, 15, 40, 50]


def test_a_keyboard_s_two_staves_judge_no_link():
    piece = separated(read(b"**kern\t**kern\n*Ipiano\t*Ipiano\n4C\t4e\n4D\t4f\n*-\t*-\n", "sonata"))
    assert not build(piece, piece.recorded).judged
