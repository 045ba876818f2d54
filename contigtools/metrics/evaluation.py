"""Scores of a separation. Grace notes are never counted."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics import counts as lists
from contigtools.metrics.counts import Counts
from contigtools.metrics.fifths import false_fifths
from contigtools.metrics.reference import Reference, align, source_parts, value_of
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation

NOT_BLIND = "the instruments were kept apart, which gives the answer away: separate with --merge"

Parts = tuple[int, ...]  # those that hold a note: several for a unison


class Link(NamedTuple):
    """Two consecutive notes of a voice, by their positions in the piece."""

    before: int
    after: int


class Evaluation(NamedTuple):
    counts: Counts
    wrong_links: list[Link]  # in reading order of their second notes
    wrong_parts: list[tuple[Parts, Parts]]  # where each wrong link's two notes belong
    connections: list[bool]  # whether each connection was right, in the order made


def links_of(piece: Piece, separation: Separation) -> list[Link]:
    """The transitions of the voices, in reading order of their second notes."""
    voiced = _voiced(piece, separation)
    pairs = lists.neighbours([(value_of(piece.notes[at]), separation.voices[at]) for at in voiced])
    return [Link(voiced[before], voiced[after]) for before, after in pairs]


def evaluate(
    piece: Piece,
    separation: Separation,
    reference: Reference | None = None,
    *,
    layers: bool = False,
) -> Evaluation:
    """Score the voices against `reference`, or else against the piece's own parts or `layers`."""
    voiced = _voiced(piece, separation)
    if reference is None:
        parts = zip(piece.notes, source_parts(piece, layers=layers), strict=True)
        truth = [(value_of(note), part) for note, part in parts if part and note.duration]
        values = [value_of(piece.notes[position]) for position in voiced]
        if voiced and not truth:
            raise InputError("no note has a source part to be scored against: give a reference")
    else:
        voiced.sort(key=separation.voices.__getitem__)  # so that the order of rows decides nothing
        truth, values = align(reference, piece, voiced)
    estimate = [(value, separation.voices[at]) for value, at in zip(values, voiced, strict=True)]
    counts = lists.compare(truth, estimate)

    parts_of = lists.labels_by_value(sorted(truth))
    scored = [index for index, value in enumerate(values) if value in parts_of]
    known = {values[index]: piece.notes[voiced[index]] for index in scored}
    counts.false_fifths = false_fifths(truth, estimate, known)
    unclaimed = Counter(lists.transitions(truth))
    wrong_links, wrong_parts = [], []
    for first, second in lists.neighbours([estimate[index] for index in scored]):
        before, after = scored[first], scored[second]
        unclaimed[values[before], values[after]] -= 1
        if unclaimed[values[before], values[after]] < 0:
            wrong_links.append(Link(voiced[before], voiced[after]))
            wrong_parts.append((parts_of[values[before]], parts_of[values[after]]))

    failed = {separation.steps[link.after] for link in wrong_links}
    connections = [step not in failed for step in range(1, len(separation.order) + 1)]
    counts.connections, counts.right_connections = len(connections), sum(connections)
    return Evaluation(counts, wrong_links, wrong_parts, connections)


def check_blind(piece: Piece, separation: Separation, reference: Reference | None) -> None:
    """Refuse to score notes that the source's own parts have told apart."""
    if not separation.groups:
        return
    voiced = _voiced(piece, separation)
    if reference:
        truth, values = align(reference, piece, voiced)
        listed = dict(truth)
        voiced = [at for at, value in zip(voiced, values, strict=True) if value in listed]
    parts = {piece.notes[position].part for position in voiced}
    groups = [group for group in separation.groups if parts.intersection(group.parts)]
    if len(groups) > 1 or any(group.is_kept for group in groups):
        raise InputError(NOT_BLIND)


def _voiced(piece: Piece, separation: Separation) -> list[int]:
    voices = separation.voices
    return [at for at, note in enumerate(piece.notes) if note.duration and voices[at]]
