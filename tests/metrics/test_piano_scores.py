import json

import pytest

from contigtools.metrics.piano import Placed, piano_scores
from contigtools.metrics.reference import Place

UPPER, INNER, LOWER = Place(1, 1), Place(1, 2), Place(2, 5)


def test_voices_are_compared_by_their_edges_and_not_by_their_numbers():
    notes = [Placed(time, time + 1, UPPER, INNER) for time in range(4)]
    assert piano_scores(notes, []) == (4, 1, 1)


def test_a_note_counts_once_in_each_of_its_bars():
    notes = [Placed(0, 12, LOWER, UPPER), Placed(0, 4, UPPER, UPPER)]
    assert piano_scores(notes, [0, 4, 8, 12]).staff_accuracy == 1 / 4


def test_no_edge_crosses_a_barline():
    notes = [Placed(time, time + 1, UPPER, UPPER if time < 2 else INNER) for time in range(4)]
    assert piano_scores(notes, [2]).voice_f1 == 1
    assert piano_scores(notes, []).voice_f1 == pytest.approx(2 * (2 / 3) / (1 + 2 / 3))


def test_an_edge_into_a_chord_weighs_one_over_its_size():
    """The one edge found is right, and is half of the true weight."""
    notes = [Placed(0, 1, UPPER, UPPER), Placed(1, 2, UPPER, UPPER), Placed(1, 2, UPPER, INNER)]
    assert piano_scores(notes, []).voice_f1 == pytest.approx(2 / 3)


def test_the_command_scores_hands_against_their_source_or_a_reference(run, tmp_path):
    """The edition prints the left hand's last chord of each bar on the upper staff."""
    bar = "4C\t4ee\n4G 4c\t4gg\n4r\t4G 4c 4ccc\n=\t=\n"
    (tmp_path / "a.krn").write_text(f"**kern\t**kern\n*M3/4\t*M3/4\n{bar * 8}*-\t*-\n")
    run("connect --piano a.krn -o a.mid")
    for command in (
        "connect --piano a.krn | vsep-eval",
        "vsep-eval --policy piano a.krn",
        "connect --piano a.mid --to tsv | vsep-eval --reference a.krn",
    ):
        mean = json.loads(run(f"{command} --to json").stdout)["mean"]
        assert (mean["notes"], mean["staff_accuracy"]) == (64, 0.75)
