"""Scores of a separated piece. Grace notes are never counted."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics import counts as lists
from contigtools.metrics.counts import Counts
from contigtools.metrics.reference import Reference, align, value_of
from contigtools.music.piece import Note, Piece

Parts = tuple[int, ...]  # those that hold a note: several for a unison


class Link(NamedTuple):
    before: Note
    after: Note


class Evaluation(NamedTuple):
    counts: Counts
    wrong_links: list[Link]  # in reading order of their second notes
    wrong_parts: list[tuple[Parts, Parts]]  # where each wrong link's two notes belong
    connections: list[bool]  # whether each connection was right, in the order made


def links_of(piece: Piece) -> list[Link]:
    """The transitions of the voices, in reading order of their second notes."""
    notes = _voiced(piece)
    pairs = lists.neighbours([(value_of(note), note.voice) for note in notes])
    return [Link(notes[before], notes[after]) for before, after in pairs]


def evaluate(piece: Piece, reference: Reference | None = None) -> Evaluation:
    """Score the voices of `piece` against `reference`, or else against its own source parts."""
    notes = _voiced(piece)
    if reference is None:
        truth = [(value_of(n), n.part) for n in piece.notes if n.part and n.duration]
        values = list(map(value_of, notes))
        if notes and not truth:
            raise InputError("no note has a source part to be scored against: give a reference")
    else:
        truth, values = align(reference, piece, notes)
    estimate = [(value, note.voice) for value, note in zip(values, notes, strict=True)]
    counts = lists.compare(truth, estimate)

    parts_of = lists.labels_by_value(sorted(truth))
    scored = [position for position, value in enumerate(values) if value in parts_of]
    unclaimed = Counter(lists.transitions(truth))
    wrong_links, wrong_parts = [], []
    for first, second in lists.neighbours([estimate[position] for position in scored]):
        before, after = scored[first], scored[second]
        unclaimed[values[before], values[after]] -= 1
        if unclaimed[values[before], values[after]] < 0:
            wrong_links.append(Link(notes[before], notes[after]))
            wrong_parts.append((parts_of[values[before]], parts_of[values[after]]))

    failed = {link.after.step for link in wrong_links}
    made = len(piece.separation.order) if piece.separation else 0
    connections = [step not in failed for step in range(1, made + 1)]
    counts.connections, counts.right_connections = made, sum(connections)
    return Evaluation(counts, wrong_links, wrong_parts, connections)


def _voiced(piece: Piece) -> list[Note]:
    return [note for note in piece.notes if note.duration and note.voice]
