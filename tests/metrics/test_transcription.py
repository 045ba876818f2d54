from fractions import Fraction as F

from contigtools.metrics.reference import Moment
from contigtools.metrics.transcription import barline_f1, right_steps


def pairs(true, ours, bar=4):
    def moment(onset):
        return None if onset is None else Moment(F(onset), F(onset) % bar == 0)

    return [(moment(a), moment(b)) for a, b in zip(true, ours, strict=True)]


def test_steps_may_be_scaled_by_two_but_not_by_three():
    assert right_steps(pairs([0, 1, 2, 4], [0, 2, 4, 8])) == 1
    assert right_steps(pairs([0, 1, 2, 4], [0, 3, 6, 12])) == 0


def test_a_chord_counts_only_if_it_is_split_and_a_repeat_does_not_count():
    assert right_steps(pairs([20, 20, 21, 0, 1], [0, 0, 1, 2, 3])) == 1
    assert right_steps(pairs([0, 0, 1, 2], [0, 1, 2, 3])) == 2 / 3


def test_a_missing_note_is_wrong():
    assert right_steps(pairs([0, 1, 2, 3], [0, 1, 2, None])) == 2 / 3
    assert barline_f1(pairs([0, 4, 5], [0, None, 5])) == 2 / 3
