"""Five voices and more: their number, their network, and the evidence beside it."""

from pathlib import Path

import numpy as np

import contigtools
from contigtools.networks import files
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.habits import describe_habits
from contigtools.separation.neural.model import load_model, model_for
from contigtools.separation.neural.parallels import describe_parallels


def notes_of(chords):
    """Quarter notes, each chord from the top."""
    onsets = np.repeat(np.arange(len(chords), dtype=float), [len(chord) for chord in chords])
    return Notes(onsets, onsets + 1, np.concatenate(chords).astype(np.int16))


def test_doubled_parts_are_voices_of_their_own():
    result = contigtools.separate(Path(__file__).parents[1] / "cases/doubled.krn")
    assert max(result.voices) == 6
    assert contigtools.evaluate(result).f1 == 1


def test_a_model_without_a_network_for_ensembles_uses_that_for_scores(tmp_path):
    path, notes = tmp_path / "own.npz", notes_of([[60]])
    path.write_bytes(files.to_bytes({"scores": files.load("scores")}))
    assert model_for(notes, 5, str(path)) is load_model("scores", str(path))
    assert model_for(notes, 5, None) is load_model("ensembles", None)
    assert model_for(notes, 4, None) is load_model("scores", None)


def test_parallels_are_told_by_kind_and_by_the_chance_of_the_other_link():
    def parallels(first, second):
        links = np.array([0, 1]), np.array([2, 3]), np.array([1, 0.5])
        return describe_parallels(notes_of([first, second]), *links)[0, ::2].tolist()

    assert parallels([67, 60], [69, 62]) == parallels([67, 48], [65, 46]) == [0.5, 0, 0]
    assert parallels([72, 60], [74, 62]) == [0, 0.5, 0]
    assert parallels([60, 60], [62, 62]) == [0, 0, 0.5]
    assert parallels([65, 60], [67, 62]) == parallels([67, 60], [67, 60]) == [0, 0, 0]


def test_a_voice_is_known_by_its_range_and_its_company():
    notes = notes_of([[72, 48], [70, 50]] * 40)
    ranks = np.tile([0, 1, 2, 3], 40)  # two duets in turn
    ranks[80] = 2
    pitch, _, company = describe_habits(notes, ranks, 4)[80].T
    assert pitch.argmax() == company.argmax() == 0
