"""Scores of a separated piece. Grace notes are never counted."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics.counts import Counts, Labelled, compare, confirm, neighbours, transitions
from contigtools.metrics.reference import Reference, align, value_of
from contigtools.piece import Note, Piece


class Link(NamedTuple):
    before: Note
    after: Note


class Evaluation(NamedTuple):
    counts: Counts
    wrong_links: list[Link]  # in reading order of their second notes
    connections: list[bool]  # whether each connection was right, in the order made


def evaluate(piece: Piece, reference: Reference | None = None) -> Evaluation:
    """Score the voices of `piece` against `reference`, or else against its own source parts."""
    notes = [note for note in piece.notes if note.duration]
    if reference is None:
        truth: Labelled = [(value_of(note), note.part) for note in notes if note.part]
        values = list(map(value_of, notes))
        if notes and not truth:
            raise InputError("no note has a source part to score against; give a reference")
    else:
        truth, values = align(reference, piece, notes)
    estimate = [(value, note.voice) for value, note in zip(values, notes, strict=True)]
    counts = compare(truth, estimate)

    known = {value for value, _ in truth}
    scored = [position for position, value in enumerate(values) if value in known]
    links = [(scored[a], scored[b]) for a, b in neighbours([estimate[i] for i in scored])]
    verdicts = confirm(Counter(transitions(truth)), [(values[a], values[b]) for a, b in links])
    wrong_links = [
        Link(notes[before], notes[after])
        for (before, after), right in zip(links, verdicts, strict=True)
        if not right
    ]

    failed = {link.after.step for link in wrong_links}
    made = len(piece.separation.order) if piece.separation else 0
    connections = [step not in failed for step in range(1, made + 1)]
    counts.connections, counts.right_connections = made, sum(connections)
    return Evaluation(counts, wrong_links, connections)
