from dataclasses import replace
from itertools import permutations
from random import Random

import mir_eval
import numpy as np
import pytest

from contigtools.errors import InputError
from contigtools.metrics import evaluation as scoring
from contigtools.metrics.counts import Counts, count
from contigtools.metrics.evaluation import links_of
from contigtools.metrics.reference import ListedNote, Reference, reference_of
from contigtools.music.piece import Note, Piece, Sign
from tests.tools.shortcuts import separated, with_voices
from tests.tools.textures import random_piece


def duet(upper_voices=(1, 1, 1, 1), lower_voices=(2, 2, 2, 2)):
    notes = [Note(2 * i, 2, 72 + i, 1) for i in range(len(upper_voices))]
    notes += [Note(2 * i, 2, 60 + i, 2) for i in range(len(lower_voices))]
    return with_voices(Piece("duet", 2, notes, length=8), upper_voices + lower_voices)


def evaluate(piece, reference=None):
    return scoring.evaluate(piece, piece.recorded, reference)


def pitches(piece, links):
    return [(piece.notes[a].pitch, piece.notes[b].pitch) for a, b in links]


def shares(counts):
    return counts.precision, counts.recall, counts.accuracy


def test_one_swap_costs_two_links_and_half_the_notes():
    piece = duet((1, 1, 2, 2), (2, 2, 1, 1))
    piece.recorded = replace(piece.recorded, order=(2, 1), steps=[0, 0, 2, 0] * 2)
    evaluation = evaluate(piece)
    assert shares(evaluation.counts) == (4 / 6, 4 / 6, 0.5)
    assert pitches(piece, evaluation.wrong_links) == [(61, 74), (73, 62)]
    assert evaluation.wrong_parts == [((2,), (1,)), ((1,), (2,))]
    assert (evaluation.connections, evaluation.counts.cc) == ([True, False], 0.5)
    assert len(links_of(piece, piece.recorded)) == 6


def test_streams_are_precise_but_incomplete():
    counts = evaluate(duet((1, 1, 3, 3), (2, 2, 4, 4))).counts
    assert shares(counts) == (1, 4 / 6, 0.5)
    assert (counts.f1, counts.s_o, counts.s_u, counts.cc) == (0.8, 1, 0.5, None)


def test_equal_notes_are_interchangeable_in_every_measure():
    values, parts = [(0, 1), (0, 2), (1, 0), (1, 0), (2, 1), (2, 2)], [1, 2] * 3
    swapped = count(values, parts, [1, 2, 2, 1, 1, 2])
    assert swapped == count(values, parts, parts)
    assert (swapped.f1, swapped.accuracy, swapped.s_o, swapped.s_u) == (1, 1, 1, 1)


def test_a_chord_is_chained_from_the_top_and_grace_notes_are_not_counted():
    notes = [Note(0, 1, 64, 1), Note(1, 1, 60, 1), Note(1, 1, 67, 1), Note(2, 1, 62, 1)]
    piece = with_voices(Piece("chord", 1, [*notes, Note(2, 0, 63, 1)]), [1] * 5)
    assert pitches(piece, links_of(piece, piece.recorded)) == [(64, 67), (67, 60), (60, 62)]
    assert (evaluate(piece).counts.true_links, evaluate(piece).counts.f1) == (3, 1)


def test_pooling_weighs_pieces_by_their_size():
    total = evaluate(duet()).counts + evaluate(duet((1, 2), (2, 1))).counts
    assert (total.recall, total.accuracy, total.s_o) == (6 / 8, 10 / 12, 8 / 12)
    assert Counts().f1 is None


@pytest.mark.parametrize("seed", range(20))
def test_entropies_are_those_of_mir_eval_under_each_others_names(seed):
    random = Random(seed)
    parts = [random.randint(1, 4) for _ in range(60)]
    voices = [part if random.random() < 0.6 else random.randint(1, 7) for part in parts]
    frames = np.array([[start, start + 1.0] for start in range(60)])
    over, under, _ = mir_eval.segment.nce(
        frames, list(map(str, parts)), frames, list(map(str, voices)), frame_size=0.5
    )
    counts = count([(note,) for note in range(60)], parts, voices)
    assert (counts.s_o, counts.s_u) == pytest.approx((under, over))


@pytest.mark.parametrize("seed", range(20))
def test_accuracy_is_that_of_the_best_naming_and_no_measure_heeds_the_order(seed):
    random = Random(seed)
    notes = [
        ((random.randint(0, 15),), random.randint(1, 3), random.randint(1, 4)) for _ in range(30)
    ]

    def right(naming):
        unclaimed = [(value, part) for value, part, _ in notes]
        for value, _, voice in notes:
            if (value, naming[voice - 1]) in unclaimed:
                unclaimed.remove((value, naming[voice - 1]))
        return len(notes) - len(unclaimed)

    counts = count(*zip(*notes))
    assert counts.right_notes == max(map(right, permutations(range(1, 5))))
    assert count(*zip(*random.sample(notes, len(notes)))) == counts


@pytest.mark.parametrize("seed", range(10))
def test_a_piece_as_its_own_reference_changes_nothing(seed):
    piece = random_piece(Random(seed), voices=4, notes=30)
    piece = separated(piece, "ga1")
    evaluation = evaluate(piece)
    assert evaluate(piece, reference_of(piece)) == evaluation
    assert len(evaluation.wrong_links) == evaluation.counts.links - evaluation.counts.right_links


def test_other_ticks_shortened_notes_and_a_late_start_still_match():
    played = [replace(n, onset=n.onset * 240 + 961, duration=400, part=0) for n in duet().notes]
    assert shares(
        evaluate(replace(duet(), ticks_per_quarter=480, notes=played), reference_of(duet())).counts
    ) == (1, 1, 1)


def test_a_shortened_unison_is_still_two_notes():
    reference = Reference([ListedNote(0, 2, 60, 1), ListedNote(0, 1, 60, 2)])
    piece = with_voices(Piece("unison", 4, [Note(0, 4, 60), Note(0, 2, 60)]), [1, 2])
    assert evaluate(piece, reference).counts.accuracy == 1


def test_a_missing_note_is_an_error():
    piece = duet()
    del piece.notes[1]
    piece = with_voices(piece, [1] * 3 + [2] * 4)
    counts = evaluate(piece, reference_of(duet())).counts
    assert (shares(counts), counts.missing_notes) == ((4 / 5, 4 / 6, 7 / 8), 1)


def test_a_needless_double_costs_its_links():
    piece = duet()
    piece.notes.append(piece.notes[1])
    piece = with_voices(piece, [*piece.recorded.voices, 2])
    counts = evaluate(piece, reference_of(duet())).counts
    assert (shares(counts), counts.doubled_notes) == ((5 / 7, 5 / 6, 1), 1)


def test_notes_that_a_truth_table_does_not_list_are_stepped_over():
    piece = duet((1, 2, 1, 1))
    piece.signs.append(Sign(0, "tempo", "30"))
    listed = [
        ListedNote(n.onset + 0.0004, 0, n.pitch, n.part) for n in piece.notes if n.pitch != 73
    ]
    counts = evaluate(piece, Reference(listed, in_seconds=True)).counts
    assert (shares(counts), counts.true_links, counts.unscored_notes) == ((1, 1, 1), 5, 1)


def test_other_music_and_unknown_parts_are_refused():
    transposed = replace(
        duet(), notes=[replace(n, pitch=n.pitch + 5, part=0) for n in duet().notes]
    )
    with pytest.raises(InputError, match="only 0 of the reference's 8 notes"):
        evaluate(transposed, reference_of(duet()))
    with pytest.raises(InputError, match="give a reference"):
        evaluate(transposed)
