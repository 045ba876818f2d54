from fractions import Fraction as F

import pytest

from contigtools.notation.values import split_duration


@pytest.mark.parametrize(
    ("meter", "start", "length", "rhythms"),
    [
        ("4/4", "1", "2", "2"),
        ("4/4", "0", "3/2", "4."),
        ("4/4", "1/2", "1", "4"),
        ("4/4", "3/2", "1", "8 8"),
        ("4/4", "3/4", "1/2", "16 16"),
        ("4/4", "1/4", "7/4", "8. 4"),
        ("4/4", "0", "7/4", "4 8."),
        ("4/4", "1/2", "7/2", "8 2."),
        ("4/4", "2/3", "2/3", "6"),
        ("4/4", "2/3", "1", "12 6"),
        ("3/4", "3/2", "3/2", "4."),
        ("6/8", "1", "1", "8 8"),
        ("6/8", "0", "2", "4. 8"),
        ("6/8", "0", "3", "2."),
    ],
)
def test_a_note_is_tied_where_it_would_hide_a_beat(meter, start, length, rhythms):
    values = split_duration(int(12 * F(start)), int(12 * F(length)), 12, meter)
    assert " ".join(rhythm for _, rhythm in values) == rhythms


@pytest.mark.parametrize("rest", [False, True])
def test_what_starts_within_a_triplet_is_written_in_triplet_values(rest):
    for start in 2, 4, 8, 10, 14, 16, 20:
        for end in range(start + 2, 25, 2):
            values = split_duration(start, end - start, 24, "2/4", rest)
            assert sum(ticks for ticks, _ in values) == end - start
            assert all(ticks % 3 for ticks, _ in values), (start, end)
