import numpy as np
import pytest

from contigtools.timing.tracker.listening import listen
from contigtools.timing.tracker.vocabulary import METERS, STEPS
from contigtools.training.timing import simulation
from contigtools.training.timing.corpus import SCORES, Corpus, read_score, read_take
from contigtools.training.timing.takes import UNKNOWN, answers
from tests.tools.exporting import midi
from tests.tools.shortcuts import bytes_of


def test_a_truth_table_gives_the_classes_in_the_networks_own_meter(tmp_path):
    piece = midi([(n, n + 0.9, 60 + n) for n in range(5)], 60)
    (tmp_path / "take.mid").write_bytes(bytes_of(piece, "midi"))
    (tmp_path / "take.truth.tsv").write_text(
        "onset\tpitch\tscore_onset\tscore_duration\tbeat\tmeter\tbar_length\n"
        "0\t60\t0\t1/2\t0\t3/8\t1/2\n"  # a pickup
        "1\t61\t1/2\t1/4\t0\t3/8\t3/2\n"
        "3\t63\t1\t1/2\t1/2\t3/8\t3/2\n"  # the note before it is not in the score
        "4\t64\t3/2\t1/2\t1\t3/8\t3/2\n"
    )
    take = read_take(tmp_path / "take.mid")
    of_chords, of_notes = answers(take, take.playing.chords())
    assert STEPS[of_chords.step[[1, 3, 4]]].tolist() == [48, 48, 48]
    assert METERS[of_chords.meter[0]].text == "3/4"
    assert of_chords.bar_phase.tolist() == [32, 0, UNKNOWN, 16, 32]
    assert of_notes.ornament.tolist() == [0, 0, 1, 0, 0]
    assert of_notes.end[:2].tolist() == [0, 1] and of_notes.rest[:2].tolist() == [0, 1]


def test_training_gives_weights_that_numpy_runs(fugue, tmp_path):
    pytest.importorskip("torch")
    from contigtools.training.timing.learning import train

    score = read_score(fugue)
    take = simulation.play(score, np.random.default_rng(0))
    corpus = Corpus([[take]], {pattern: [score] for pattern in SCORES})
    heard = listen(take.playing, train(corpus, 1, 2, tmp_path / "checkpoint", print))
    assert np.exp(heard.of_chords.step).sum(1) == pytest.approx(1, abs=1e-4)
