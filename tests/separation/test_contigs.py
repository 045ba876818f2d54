from random import Random

import pytest

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.separation.contigs import connection_count, cut
from tests.tools.textures import random_texture, texture_of


def test_a_contig_lasts_while_the_number_of_notes_does():
    texture = texture_of((0, 2, 70), (1, 2, 60), (1, 4, 50), (2, 3, 71), (2, 3, 61), (6, 7, 40))
    assert cut(texture) == [
        (0, 1, [[0]]),
        (1, 3, [[0, 3], [1, 4], [2]]),
        (3, 4, [[2]]),
        (6, 7, [[5]]),
    ]


def test_a_held_note_keeps_its_fragment_when_it_is_crossed():
    assert cut(texture_of((0, 2, 62), (0, 1, 60), (1, 2, 65))) == [(0, 2, [[0], [1, 2]])]


def test_silence_parts_contigs_of_equal_size():
    assert cut(texture_of((0, 1, 60), (2, 3, 60))) == [(0, 1, [[0]]), (2, 3, [[1]])]


def test_no_notes_make_no_contig():
    assert cut(texture_of()) == []


@pytest.mark.parametrize("seed", range(30))
def test_fragments_hold_exactly_the_notes_that_sound(seed):
    texture = random_texture(Random(seed), voices=5, notes=15)
    spans = list(zip(texture.onsets, texture.ends))
    contigs = cut(texture)
    for time in range(max(texture.ends)):
        sounding = [note for note, (onset, end) in enumerate(spans) if onset <= time < end]
        found = [
            [note for note in fragment if note in sounding]
            for contig in contigs
            if contig.start <= time < contig.end
            for fragment in contig.fragments
        ]
        assert sorted(found) == [[note] for note in sounding]
    for left, right in zip(contigs, contigs[1:]):
        assert left.end < right.start or len(left.fragments) != len(right.fragments)


def test_too_many_notes_at_once_are_refused():
    assert cut(texture_of(*[(0, 1, 60)] * MAX_SIMULTANEOUS_NOTES))
    with pytest.raises(InputError, match=f"limit is {MAX_SIMULTANEOUS_NOTES}"):
        cut(texture_of(*[(0, 1, 60)] * (MAX_SIMULTANEOUS_NOTES + 1)))


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.29, 29), (0.755, 75), (1, 100)])
def test_a_share_of_the_boundaries_is_rounded_down(share, expected):
    assert connection_count([None] * 101, share) == expected
