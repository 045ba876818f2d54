"""Lets two players trade a passage that lies better for them the other way round.

A policy follows lines, and can leave a clarinet the bass for bars while the bassoon plays above.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from contigtools.music.piece import Note, Piece, reading_order
from contigtools.music.players import Performer
from contigtools.music.voices import Separation
from contigtools.separation.arranging.seating import OUT_OF_RANGE, range_cost

TRADE = 0.6 * OUT_OF_RANGE  # at each end of a passage: one note barely out of range is not worth it


def traded(piece: Piece, separation: Separation, players: Mapping[int, Performer]) -> Separation:
    """`players` are by voice. A link that a trade makes has no confidence."""
    notes, voices = piece.notes, list(separation.voices)
    order = sorted(range(len(notes)), key=lambda position: reading_order(notes[position]))
    for one, other in combinations(players, 2):
        partner = {one: other, other: one}
        passages = list(_passages(notes, [at for at in order if voices[at] in partner]))
        gains = [
            -float("inf")
            if any(notes[at].pin for at in passage)
            else sum(
                range_cost(players[voices[at]], notes[at].pitch)
                - range_cost(players[partner[voices[at]]], notes[at].pitch)
                for at in passage
            )
            for passage in passages
        ]
        for passage, is_traded in zip(passages, _best_runs(gains), strict=True):
            for position in passage if is_traded else ():
                voices[position] = partner[voices[position]]
    before, after = (_predecessors(order, each) for each in (separation.voices, voices))
    confidences = [
        confidence if before[position] == after[position] else None
        for position, confidence in enumerate(separation.confidences)
    ]
    return replace(separation, voices=voices, confidences=confidences)


def _passages(notes: Sequence[Note], positions: list[int]) -> Iterator[list[int]]:
    """Cut wherever neither player holds a note. Grace notes stay with what they lead into."""
    passage: list[int] = []
    end = 0
    for position in positions:
        note = notes[position]
        if passage and note.onset >= end:
            yield passage
            passage = []
        passage.append(position)
        end = max(end, note.onset + (note.duration or 1))
    if passage:
        yield passage


def _best_runs(gains: list[float]) -> list[bool]:
    """Which passages to trade, for the most gain after the cost of starting and stopping."""
    kept, swapped, switches = 0.0, -TRADE, []
    for gain in gains:
        switches.append((swapped - TRADE > kept, kept - TRADE > swapped))
        kept, swapped = max(kept, swapped - TRADE), max(swapped, kept - TRADE) + gain
    is_traded, chosen = swapped - TRADE > kept, []
    for switch in reversed(switches):
        chosen.append(is_traded)
        is_traded ^= switch[is_traded]
    return chosen[::-1]


def _predecessors(order: list[int], voices: Sequence[int]) -> dict[int, int | None]:
    latest: dict[int, int] = {}
    found = {}
    for position in order:
        found[position], latest[voices[position]] = latest.get(voices[position]), position
    return found
