from dataclasses import replace

import pytest

from contigtools.errors import InputError
from contigtools.music.mono import reduce_to_mono
from contigtools.music.piece import Head, Note, Piece
from tests.tools.shortcuts import with_voices


def reduced(*notes):
    return reduce_to_mono(Piece("x", 1, list(notes))).notes


def test_a_chord_keeps_its_top_note_in_any_order():
    low, high = Note(0, 2, 60, part=1), Note(0, 1, 64, part=1)
    assert reduced(low, high) == reduced(high, low) == [high]


def test_grace_notes_and_further_layers_go_and_cut_nothing():
    melody = Note(0, 4, 60, part=1)
    grace = Note(2, 0, 62, part=1, grace_order=-1)
    assert reduced(melody, grace, Note(1, 1, 72, part=1, layer=1)) == [melody]


def test_a_note_is_cut_at_its_own_parts_next_onset_with_its_heads():
    tied = Note(0, 6, 60, part=1, heads=(Head(2, "2"), Head(2, "2", "T"), Head(2, "2")))
    other, following = Note(1, 1, 48, part=2), Note(3, 1, 62, part=1)
    cut = replace(tied, duration=3, heads=(Head(2, "2"), Head(1, "", "T")))
    assert reduced(following, tied, other) == [following, cut, other]
    assert tied.duration == 6


def test_notes_of_no_known_part_stay():
    notes = [Note(0, 1, 60, part=1), Note(0, 2, 50), Note(0, 2, 40)]
    assert reduced(*notes) == notes


def test_a_piece_without_parts_is_refused():
    with pytest.raises(InputError, match="needs the source's parts"):
        reduced(Note(0, 1, 60), Note(0, 1, 64))


def test_a_separated_piece_is_refused_only_if_it_would_change():
    piece = with_voices(Piece("x", 1, [Note(0, 1, 60, part=1)]), [1])
    assert reduce_to_mono(piece) is piece
    piece.notes.append(Note(0, 1, 55, part=1))
    with pytest.raises(InputError, match="first command"):
        reduce_to_mono(piece)
