"""Whole voices for a texture, heeding what the user asked for."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural import confidence
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.model import Model, count_voices, model_for
from contigtools.separation.neural.pinning import check_pins, obey_pins
from contigtools.separation.neural.scoring import Scores, score
from contigtools.separation.policy import Guidance
from contigtools.separation.spreading import spread

STAFF_COST = 3.0  # nats a note, by the squared staves between it and its voice's share of them
STAFF_CHANGE_COST = 6.0  # nats a link
STEM_CHANGE_COST = 2.0  # likewise, within a staff


class Voicing(NamedTuple):
    model: Model
    scores: Scores
    ranks: Ints  # each note's voice as the network numbers them, from 0
    voices: Ints  # and as users do, from 1
    before: Ints  # the note before it in its voice, or -1
    confidences: Floats  # of the link from that note


def find_voices(model_file: str | None, notes: Notes, guidance: Guidance) -> Voicing:
    found = max(guidance.kept) if guidance.kept else count_voices(notes, model_file)
    count = guidance.voices or max([found, *guidance.pins.values()])
    model = model_for(notes, count, model_file)
    scores = score(*model, notes, count)
    hints = None
    if guidance.places:
        scores, hints = _heed_staves(scores, guidance.places)
    if guidance.seats:
        hints = -np.array(guidance.seats)
    if guidance.lines:
        scores = scores._replace(is_strict=True)
    if guidance.kept:
        ranks, numbers = _as_ranks(scores, np.array(guidance.kept) - 1)
    else:
        ranks, numbers = _decide(scores, hints, guidance)
    if guidance.pins:
        check_pins(notes, ranks, count, guidance)
        rank_of = np.argsort(numbers)
        pins = {note: int(rank_of[voice - 1]) for note, voice in guidance.pins.items()}
        ranks = obey_pins(scores, None if guidance.kept else hints, ranks, pins)
        if guidance.voices and not guidance.kept:
            ranks = _spread(scores, ranks, guidance, pins)

    before = confidence.predecessors(ranks)
    after = np.flatnonzero(before >= 0)
    described = confidence.describe_links(scores, ranks, before[after], after)
    confidences = np.zeros(len(ranks))
    confidences[after] = confidence.probabilities(model.weights["confidence"], described)
    confidences[[note for note in guidance.pins if before[note] in guidance.pins]] = 1
    return Voicing(model, scores, ranks, numbers[ranks], before, confidences.round(4))


def _decide(scores: Scores, hints: Floats | None, guidance: Guidance) -> tuple[Ints, Ints]:
    """Each note's rank and each rank's number, with no regard to pins."""
    ranks, count, pitches = decode(scores, hints), scores.ranks.shape[1], scores.notes.pitches
    if guidance.voices:
        ranks = _spread(scores, ranks, guidance, ())
    if guidance.seats:
        return ranks, np.arange(1, count + 1)
    if guidance.voices:
        _fill_empty_voices(ranks, pitches, count)
    return ranks, _numbers_from_the_top(ranks, pitches, count)


def _as_ranks(scores: Scores, voices: Ints) -> tuple[Ints, Ints]:
    """Likewise for given voices, from 0: they are ordered by the ranks that the network expects."""
    count = scores.ranks.shape[1]
    heights = count - np.exp(scores.ranks) @ np.arange(count)
    rank_of = _numbers_from_the_top(voices, heights, count) - 1
    return rank_of[voices], np.argsort(rank_of) + 1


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
