import pytest

import contigtools


def false_fifths(pitches, parts, voices, durations=(1, 1, 1, 1)):
    notes = {"onset": [0, 0, 1, 1], "duration": durations, "pitch": pitches}
    return contigtools.evaluate({**notes, "part": parts, "voice": voices}).false_fifths


CROSSED, STRAIGHT = [1, 2, 2, 1], [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("pitches", "parts", "voices", "count"),
    [
        ([67, 60, 69, 62], CROSSED, STRAIGHT, 1),
        ([79, 60, 81, 62], CROSSED, STRAIGHT, 1),
        ([67, 60, 69, 62], STRAIGHT, STRAIGHT, 0),  # the composer's own
        ([67, 60, 69, 62], STRAIGHT, CROSSED, 0),
        ([67, 60, 67, 60], CROSSED, STRAIGHT, 0),  # repeated
        ([67, 60, 68, 62], CROSSED, STRAIGHT, 0),  # diminished
    ],
)
def test_only_fifths_that_the_parts_lack_are_false(pitches, parts, voices, count):
    assert false_fifths(pitches, parts, voices) == count


def test_a_rest_breaks_them():
    assert false_fifths([67, 60, 69, 62], CROSSED, STRAIGHT, [0.5, 1, 1, 1]) == 0
