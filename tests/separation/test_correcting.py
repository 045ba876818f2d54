"""Pins beside whole voices change only what follows from them."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

import contigtools
from contigtools.music.piece import Note, Piece
from contigtools.separation.correcting import confined
from tests.tools.shortcuts import piece_of, separated, with_voices


def pinned(piece, pins):
    notes = [replace(note, pin=pins.get(at, 0)) for at, note in enumerate(piece.notes)]
    return replace(piece, notes=notes)


def changes(piece, pins, **options):
    after = contigtools.separate(pinned(piece, pins), **options).voices
    return {at: voice for at, voice in enumerate(after) if voice != piece.recorded.voices[at]}


def test_only_changes_that_hang_together_with_the_cause_are_taken():
    onsets = [0, 0, 1, 1, 2, 2, 3, 3]
    earlier, proposed = [1, 2] * 4, [2, 1, 2, 1, 1, 2, 2, 1]
    ends = [onset + 1 for onset in onsets]
    assert confined(earlier, proposed, [0], onsets, ends) == [2, 1, 2, 1, 1, 2, 1, 2]
    assert confined(earlier, proposed, [7], onsets, ends) == [1, 2, 1, 2, 1, 2, 2, 1]


@pytest.mark.parametrize("policy", ["neural", "ga1", "simims"])
def test_a_pin_changes_only_its_surroundings_and_makes_no_chord(fugue, policy):
    piece, chance = separated(fugue, policy), random.Random(1)
    for at in chance.sample(range(len(piece.notes)), 8):
        voice = piece.recorded.voices[at] % 3 + 1
        changed = changes(piece, {at: voice}, policy=policy)
        assert changed[at] == voice
        assert all(abs(other - at) < 30 for other in changed)
        voices = [changed.get(n, old) for n, old in enumerate(piece.recorded.voices)]
        for each in 1, 2, 3:
            line = [note for note, own in zip(piece.notes, voices) if own == each]
            assert all(a.onset + a.duration <= b.onset for a, b in pairwise(line))


def test_voices_that_no_policy_would_find_stay_with_their_grace_notes():
    notes = [Note(time, 1, pitch) for time in range(60) for pitch in (72, 48)]
    notes.append(Note(50, 0, 71, grace_order=-1))
    voices = [1 + (at + at // 14) % 2 for at in range(120)]
    piece = with_voices(Piece("zigzag", 1, notes, 60), [*voices, voices[101]])
    assert changes(piece, {0: 1}) == {}
    assert max(changes(piece, {0: 2})) < 14


def test_another_number_of_voices_is_found_anew(fugue):
    piece = pinned(separated(fugue), {0: 1})
    assert set(contigtools.separate(piece, voices=2).voices) == {1, 2}


def test_players_keep_their_names(fugue):
    piece = separated(fugue, "neural", players="flute,oboe,bassoon")
    corrected = contigtools.separate(pinned(piece, {0: 1}))
    assert corrected.separation.players == piece.recorded.players != {}


def test_an_emptied_voice_does_not_renumber_the_next_instrument():
    kern = "**kern\t**kern\n*Icello\t*Ipiano\n4C\t4e 4g\n4D\t4f\n*-\t*-\n"
    piece = separated(piece_of(kern.replace("4e 4g\n", "4g\n4C\t4e 4cc\n")), "neural")
    voices = piece.recorded.voices
    pins = {at: 1 for at, note in enumerate(piece.notes) if voices[at] == 2 and note.part == 1}
    assert pins and all(piece.notes[at].part == 1 for at in changes(piece, pins))


def test_a_hand_pin_changes_only_its_surroundings(fugue):
    piece = separated(fugue, "neural", piano=True)
    at = piece.recorded.hands.index(1, 80)
    changed = changes(piece, {at: -2}, piano=True)
    assert changed[at] > 4
    assert all(abs(other - at) < 30 for other in changed)


def test_a_pin_does_not_undo_an_earlier_exchange_of_the_hands(fugue):
    piece = separated(fugue, "neural", piano=True)
    voices = [(voice + 3) % 8 + 1 for voice in piece.recorded.voices]
    piece = with_voices(piece, voices, hands=[3 - hand for hand in piece.recorded.hands])
    changed = changes(
        piece, {at: -piece.recorded.hands[at] for at in (0, 40)} | {80: 7}, piano=True
    )
    assert changed[80] == 7
    assert len(changed) < 20


@pytest.mark.parametrize("options", [{"lines": True}, {"players": "flute,oboe,bassoon"}])
def test_an_arrangement_keeps_to_corrected_voices(fugue, options):
    piece = separated(fugue, "neural")
    upside_down = [4 - voice for voice in piece.recorded.voices]
    assert changes(with_voices(piece, upside_down), {0: upside_down[0]}, **options) == {}


def test_another_policy_s_name_is_not_put_to_corrected_voices(fugue):
    with pytest.raises(contigtools.InputError, match="need --policy neural"):
        changes(separated(fugue, "neural"), {0: 1}, policy="ga1")
