"""Join each hand's notes into chords, and the chords into runs: stretches of one voice."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.piano.scoring import HandScores, Pairs

SAME_CHORD = 0.5  # the least chance at which two notes are joined
FOLLOWS = 0.1  # and two chords linked
HELD_OVER = 0.9  # and either, where lengths are exact and a note would be held into the next chord
MOST_HELD_OVER = 0.12  # of the likely pairs, where lengths are exact


class Chords(NamedTuple):
    """Chords are numbered in the order of their first notes. The arrays have an item a chord."""

    of_note: Ints  # but this, an item a note
    onsets: Floats
    ends: Floats  # of the shortest note
    heights: Floats  # the mean pitch
    hands: Ints
    pins: Ints  # the voice; 0 for none
    links: Pairs  # the chance that the second is next in the first's voice


def has_exact_lengths(scores: HandScores) -> bool:
    """Whether notes last as written, rather than as long as a key or the pedal was held."""
    notes = scores.notes
    chords, links = (
        pairs.where(pairs.chances > 0.5) for pairs in (scores.same_chord, scores.follows)
    )
    held_over = np.sum(notes.ends[chords.first] != notes.ends[chords.second])
    held_over += np.sum(notes.ends[links.first] > notes.onsets[links.second])
    most = MOST_HELD_OVER * (len(chords.first) + len(links.first))
    return notes.played is None and bool(held_over <= most)


def join_chords(scores: HandScores, hands: Ints, pins: Ints, is_exact: bool) -> Chords:
    """The likeliest pairs first. Notes that are pinned to different voices stay apart."""
    notes = scores.notes
    first, second, chances = pairs = scores.same_chord
    is_possible = (hands[first] == hands[second]) & (notes.pitches[first] != notes.pitches[second])
    if notes.played is None:  # a pianist may spread a chord
        is_possible &= notes.onsets[first] == notes.onsets[second]
    if is_exact:
        is_possible &= (notes.ends[first] == notes.ends[second]) | (chances > HELD_OVER)
    leaders, pin_of = list(range(len(hands))), pins.tolist()
    members: dict[int, list[int]] = {}
    pitches = notes.pitches.tolist()
    for one, other in _likeliest_first(pairs.where(is_possible & (chances > SAME_CHORD))):
        one, other = sorted((leaders[one], leaders[other]))
        if one != other and not _clash(pin_of[one], pin_of[other]):
            joined = members.get(one, [one]) + members.get(other, [other])
            if len({pitches[note] for note in joined}) == len(joined):
                members[one], pin_of[one] = joined, pin_of[one] or pin_of[other]
                for note in joined:
                    leaders[note] = one
    firsts, of_note, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
    ends = notes.ends[firsts]
    np.minimum.at(ends, of_note, notes.ends)
    return Chords(
        of_note,
        notes.onsets[firsts],
        ends,
        np.bincount(of_note, notes.pitches) / sizes,
        hands[firsts],
        np.array(pin_of)[firsts],
        _between_chords(scores.follows, of_note, sizes),
    )


def _between_chords(follows: Pairs, of_note: Ints, sizes: Ints) -> Pairs:
    """The mean over the pairs of their notes."""
    keys = of_note[follows.first] * len(sizes) + of_note[follows.second]
    distinct, which = np.unique(keys, return_inverse=True)
    first, second = np.divmod(distinct, len(sizes))
    return Pairs(
        first, second, np.bincount(which, follows.chances) / (sizes[first] * sizes[second])
    )


def link_chords(chords: Chords, is_exact: bool) -> list[int]:
    """The chord after each in its run, or -1. The likeliest links are made first."""
    first, second, chances = chords.links
    is_possible = (chords.hands[first] == chords.hands[second]) & (chances > FOLLOWS)
    is_possible &= chords.onsets[first] < chords.onsets[second]
    if is_exact:
        is_possible &= (chords.ends[first] <= chords.onsets[second]) | (chances > HELD_OVER)
    count = len(chords.hands)
    following, is_led = [-1] * count, [False] * count
    far_ends, pin_of = list(range(count)), chords.pins.tolist()  # both are true at a run's ends
    for one, other in _likeliest_first(chords.links.where(is_possible)):
        if following[one] < 0 and not is_led[other] and not _clash(pin_of[one], pin_of[other]):
            following[one], is_led[other] = other, True
            start, end = far_ends[one], far_ends[other]
            far_ends[start], far_ends[end] = end, start
            pin_of[start] = pin_of[end] = pin_of[one] or pin_of[other]
    return following


def _likeliest_first(pairs: Pairs) -> list[list[int]]:
    order = np.argsort(-pairs.chances, kind="stable")
    ranked: list[list[int]] = np.stack([pairs.first[order], pairs.second[order]], 1).tolist()
    return ranked


def _clash(pin: int, other: int) -> bool:
    return bool(pin and other and pin != other)
