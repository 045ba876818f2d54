"""Whole voices for a texture, heeding what the user asked for."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural import confidence
from contigtools.separation.neural.counting import count_voices
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.features import Notes, Slices
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.scoring import Scores, score
from contigtools.separation.policy import Guidance
from contigtools.separation.spreading import spread

STAFF_COST = 3.0  # nats a note, by the squared staves between it and its voice's share of them
STAFF_CHANGE_COST = 6.0  # nats a link
STEM_CHANGE_COST = 2.0  # likewise, within a staff


class Voicing(NamedTuple):
    scores: Scores
    ranks: Ints  # each note's voice as the network numbers them, from 0
    voices: Ints  # and as users do, from 1
    before: Ints  # the note before it in its voice, or -1
    confidences: Floats  # of the link from that note


def find_voices(model: Model, notes: Notes, guidance: Guidance) -> Voicing:
    count = guidance.voices or max([count_voices(model.weights, notes), *guidance.pins.values()])
    scores = score(*model, notes, count)
    hints = None
    if guidance.places:
        scores, hints = _heed_staves(scores, guidance.places)
    if guidance.seats:
        hints = -np.array(guidance.seats)
    if guidance.lines:
        scores = scores._replace(is_strict=True)
    ranks = decode(scores, hints)
    if guidance.voices:
        ranks = _spread(scores, ranks, guidance, ())
    if guidance.voices and not guidance.seats:
        _fill_empty_voices(ranks, notes.pitches, count)
    numbers = _numbers_from_the_top(ranks, notes.pitches, count)
    if guidance.seats:
        numbers = np.arange(1, count + 1)
    voices = numbers[ranks]
    if guidance.pins:
        _check_pins(notes, ranks, count, guidance)
        rank_of = np.argsort(numbers)
        pins = {note: int(rank_of[voice - 1]) for note, voice in guidance.pins.items()}
        ranks = _obey_pins(scores, hints, ranks, pins)
        if guidance.voices:
            ranks = _spread(scores, ranks, guidance, pins)
        voices = numbers[ranks]

    before = confidence.predecessors(ranks)
    after = np.flatnonzero(before >= 0)
    described = confidence.describe_links(scores, ranks, before[after], after)
    confidences = np.zeros(len(ranks))
    confidences[after] = confidence.probabilities(model.weights["confidence"], described)
    confidences[[note for note in guidance.pins if before[note] in guidance.pins]] = 1
    return Voicing(scores, ranks, voices, before, confidences.round(4))


def _heed_staves(scores: Scores, places: list[tuple[int, int]]) -> tuple[Scores, Floats]:
    """Lines keep to their staff and stem direction, and higher staves suit higher voices.

    The second counts for little, since an inner voice may stay on the other staff for a page.
    """
    numbers, stems = np.transpose(places)
    staves = np.unique(numbers, return_inverse=True)[1]
    changes_staff = staves[:, None] != staves[scores.candidates]
    changes_stem = stems[:, None] * stems[scores.candidates] < 0
    costs = np.where(changes_staff, STAFF_CHANGE_COST, STEM_CHANGE_COST * changes_stem)
    count = scores.ranks.shape[1]
    apart = np.abs((np.arange(count) + 0.5) / count * (staves.max() + 1) - (staves[:, None] + 0.5))
    hints = -STAFF_COST * np.maximum(apart - 0.5, 0) ** 2
    return scores._replace(gains=scores.gains - costs), hints


def _spread(scores: Scores, ranks: Ints, guidance: Guidance, fixed: Container[int]) -> Ints:
    """A player's overlaps are no chords, unless lines are asked for."""
    notes, count = scores.notes, scores.ranks.shape[1]
    onsets = notes.onsets.tolist()
    ends = notes.ends.tolist() if notes.played is None or guidance.lines else onsets
    return np.array(spread(ranks.tolist(), count, onsets, ends, fixed))


def _fill_empty_voices(ranks: Ints, pitches: Ints, count: int) -> None:
    """More voices were asked for than were needed: an idle one takes over half of the busiest."""
    for empty in np.setdiff1d(np.arange(count), ranks):
        busiest = np.flatnonzero(ranks == np.bincount(ranks).argmax())
        if len(busiest) > 1:
            leaps = np.abs(np.diff(pitches[busiest]))
            quarter = len(leaps) // 4
            widest = quarter + leaps[quarter : len(leaps) - quarter].argmax()
            ranks[busiest[widest + 1 :]] = empty


def _numbers_from_the_top(ranks: Ints, pitches: Ints, count: int) -> Ints:
    """Each rank's number by falling mean pitch; empty ones come last."""
    sizes = np.maximum(np.bincount(ranks, minlength=count), 1)
    means = np.bincount(ranks, pitches + 1, count) / sizes
    return np.argsort(np.argsort(-means, kind="stable")) + 1


def _check_pins(notes: Notes, ranks: Ints, count: int, guidance: Guidance) -> None:
    """Refuse to put notes that sound together in one voice, unless they can be its chord.

    They can where the network has them in one voice anyway, or where notes outnumber voices.
    """
    if notes.played is not None:  # a player's overlaps contradict nothing
        return
    slices = Slices.of(notes.onsets, notes.ends)
    held: dict[int, list[int]] = {}
    for note, voice in guidance.pins.items():
        held[voice] = [
            other for other in held.get(voice, []) if notes.ends[other] > notes.onsets[note]
        ]
        for other in held[voice]:
            if ranks[other] != ranks[note] and slices.sounding[slices.first[note]] <= count:
                raise InputError(
                    f"contradictory pins: {guidance.name(other)} and {guidance.name(note)} sound"
                    f" together, and both are pinned to voice {voice}"
                )
        held[voice].append(note)


def _obey_pins(scores: Scores, hints: Floats | None, ranks: Ints, pins: dict[int, int]) -> Ints:
    """Decide again around the pins, unless they agree with `ranks` already."""
    notes = scores.notes
    stand_ins = np.arange(len(ranks))  # a pin on one note of a unison is met by either
    for note, rank in pins.items():
        for twin in range(max(0, note - 2), min(len(ranks), note + 3)):
            alike = all(a[twin] == a[note] for a in (notes.onsets, notes.ends, notes.pitches))
            if alike and ranks[stand_ins[twin]] == rank != pins.get(twin):
                stand_ins[[note, twin]] = stand_ins[[twin, note]]
                break
    moved = {int(stand_ins[note]): rank for note, rank in pins.items()}
    if any(ranks[note] != rank for note, rank in moved.items()):
        ranks = decode(scores, hints, moved)
    return ranks[stand_ins]
