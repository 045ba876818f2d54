"""Five voices and more: their number, their network, and the evidence beside it."""

from pathlib import Path

import numpy as np
import pytest

import contigtools
from contigtools.networks import files
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.habits import Habits
from contigtools.separation.neural.migration import COSTS
from contigtools.separation.neural.model import load_model, model_for
from contigtools.separation.neural.review.links import PossibleLinks
from contigtools.separation.neural.review.parallels import describe_parallels
from contigtools.separation.neural.review.recurrence import FIGURES, describe_recurrence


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
        links = PossibleLinks(np.array([0, 1]), np.array([2, 3]), np.array([1, 0.5]), 4)
        return describe_parallels(notes_of([first, second]), links)[::2, 0].tolist()

    assert parallels([67, 60], [69, 62]) == parallels([67, 48], [65, 46]) == [0.5, 0, 0]
    assert parallels([72, 60], [74, 62]) == [0, 0.5, 0]
    assert parallels([60, 60], [62, 62]) == [0, 0, 0.5]
    assert parallels([65, 60], [67, 62]) == parallels([67, 60], [67, 60]) == [0, 0, 0]


def test_the_relatives_of_a_link_are_its_rivals_its_partner_and_its_neighbours():
    before, after = np.array([(0, 2), (0, 3), (1, 2), (1, 3), (2, 4)]).T
    relatives = PossibleLinks(before, after, np.array([0.8, 0.2, 0.2, 0.8, 1]), 5).relatives()
    none = 5
    assert relatives[0].tolist() == [1, 2, 3, none, 4]
    assert relatives[1].tolist() == [0, 3, 2, none, none]
    assert relatives[4].tolist() == [none, none, none, 0, none]


def test_a_link_gains_where_its_figure_recurs_at_another_pitch():
    notes = notes_of([[60], [62], [67], [50], [52], [57, 53]])
    before, after = np.array([(0, 1), (1, 2), (3, 4), (4, 5), (4, 6)]).T
    links = PossibleLinks(before, after, np.array([1, 1, 1, 0.5, 0.5]), 7)
    leap, step = describe_recurrence(notes, links, np.array([3, 4]))[FIGURES.index((1, 0))]
    assert (leap, step) == pytest.approx((np.log(2) / 2, -np.log(2) / 2))


@pytest.mark.parametrize("habit", ["pitch", "passage", "company"])
def test_a_voice_is_known_by_its_habits(habit):
    notes = notes_of([[72, 48], [70, 50]] * 40)
    voices = np.tile([0, 1, 2, 3], 40)  # two duets in turn; each note is a chain
    habits = Habits(notes, np.arange(160), 4, COSTS._replace(**{habit: 1}))
    habits.learn(0, 80, voices)
    preferences, meetings, company = habits.advise(81, 82, np.array([80, 81]))
    beside_the_first_voice = meetings[0, 0] @ company[: meetings.shape[2]]
    assert (preferences[0] + beside_the_first_voice)[1:].argmax() + 1 == voices[81]
