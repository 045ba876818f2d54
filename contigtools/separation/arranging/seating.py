"""How well each note suits each voice, going by the source's notation and the players' ranges."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from statistics import median, mode

from contigtools.music.piece import Note, Piece
from contigtools.music.players import Performer
from contigtools.separation.arranging.closed_score import SourceStaff, is_shared_staff, solos
from contigtools.separation.observing import observe
from contigtools.separation.texture import moments

# Costs in nats a note, to be set against the network's.
WRITTEN = 40.0  # against the staff, the stem or the named voice
CROSSING = 4.0  # against the order of pitches on a staff
TUNE = 8.0  # against the first voice for the tune, and the last for the bass
OUT_OF_RANGE, SEMITONE = 10.0, 1.0
LEAST_ORDERED = 0.8  # the share of their meetings in which one layer is above, if layers are voices


def seats(
    piece: Piece, staves: Sequence[SourceStaff], players: Sequence[Performer], is_closed: bool
) -> dict[int, list[float]]:
    """By position, the cost of each voice. In a closed score the staves leave no choice."""

    @cache
    def by_range(pitch: int, rank: int) -> float:
        return range_cost(players[rank], pitch) if players else 0

    count, away = staves[-1].ranks.stop, WRITTEN if is_closed else CROSSING / 2
    costs = {
        position: [
            by_range(piece.notes[position].pitch, rank) + away * (rank not in staff.ranks)
            for rank in range(count)
        ]
        for staff in staves
        for position in staff.positions
    }
    for staff in staves:
        is_read = is_closed and is_shared_staff(piece, staff, players)
        for position, (seat, cost) in (_places if is_read else _in_order)(piece, staff).items():
            for rank in staff.ranks:
                costs[position][rank] += cost * (rank != seat)
    return costs


def range_cost(player: Performer, pitch: int) -> float:
    beyond = abs(player.beyond(pitch))
    return OUT_OF_RANGE + SEMITONE * beyond if beyond else 0


def lead_with_the_tune(piece: Piece, costs: dict[int, list[float]], by_staff: bool) -> None:
    """For music that is more chords than lines: the tune suits the first voice, the bass the last.

    The tune is the highest note, unless that belongs to the lower staff or half of the compass.
    """
    texture, positions = observe(piece, list(costs))
    pitches, tops, bottoms = texture.pitches, [], []
    for held, starting in moments(texture.onsets, texture.ends):
        tops += [starting[0]] * all(pitches[note] < pitches[starting[0]] for note in held)
        bottoms += [starting[-1]] * all(pitches[note] > pitches[starting[-1]] for note in held)
    parts = [piece.notes[position].part for position in positions]
    upper, lower = mode(parts[note] for note in tops), mode(parts[note] for note in bottoms)
    if by_staff and upper != lower:
        tops = [note for note in tops if parts[note] == upper]
        bottoms = [note for note in bottoms if parts[note] == lower]
    else:
        middle = sum(median(pitches[note] for note in line) for line in (tops, bottoms)) / 2
        tops = [note for note in tops if pitches[note] > middle]
        bottoms = [note for note in bottoms if pitches[note] < middle]
    for line, seat in (bottoms, -1), (tops, 0):
        for note in line:
            costs[positions[note]][seat] -= TUNE


def _in_order(piece: Piece, staff: SourceStaff) -> dict[int, tuple[int, float]]:
    """By position, where every voice has a note: the voice that its pitch gives it."""
    texture, positions = observe(piece, staff.positions)
    places = {}
    for held, starting in moments(texture.onsets, texture.ends):
        order = sorted(held + starting, key=lambda note: -texture.pitches[note])
        for note in starting if len(order) == len(staff.ranks) else ():
            places[positions[note]] = staff.ranks[order.index(note)], CROSSING / 2
    return places


def _places(piece: Piece, staff: SourceStaff) -> dict[int, tuple[int, float]]:
    """By position: the voice that a reader of the staff would give the note, and how surely."""
    texture, positions = observe(piece, staff.positions)
    notes = [piece.notes[position] for position in positions]
    together = list(moments(texture.onsets, texture.ends))
    downwards = _layer_order(notes, [held + starting for held, starting in together])
    has_layers = any(note.layer for note in notes)
    is_sung = any(head.lyrics for note in notes for head in note.heads)
    alone, ranks, places = solos(piece, staff), staff.ranks, {}

    def written(note: int) -> tuple[int, int]:
        return -notes[note].stem, downwards * notes[note].layer

    def height(note: int) -> tuple[int, bool]:
        """Of a unison, the note with the words is the tune's."""
        return -notes[note].pitch, not any(head.lyrics for head in notes[note].heads)

    for held, starting in together:
        order = sorted(held + starting, key=lambda note: (written(note), height(note)))
        for note in starting:
            at, position = order.index(note), positions[note]
            if len(order) == 1:
                is_lower = notes[note].stem < 0 if notes[note].stem else notes[note].layer > 0
                if position in alone:
                    is_told = notes[note].stem or (has_layers and downwards > 0)
                    is_lower = is_lower if is_told else is_sung and height(note)[1]
                    places[position] = ranks[-is_lower], WRITTEN if is_told else CROSSING
            elif len(order) == len(ranks) or at in (0, len(order) - 1):
                others = [other for other in order if other != note]
                seat = ranks[-1] if at == len(order) - 1 else ranks[at]
                if all(written(other) != written(note) for other in others):
                    places[position] = seat, WRITTEN
                elif all(height(other) != height(note) for other in others):
                    is_unison = any(notes[other].pitch == notes[note].pitch for other in others)
                    places[position] = seat, WRITTEN if is_unison else CROSSING
    return places


def _layer_order(notes: list[Note], together: list[list[int]]) -> int:
    """1 if the staff's layers are numbered from the top, -1 if from the bottom, else 0."""
    meetings = [
        (notes[a].layer - notes[b].layer) * (notes[b].pitch - notes[a].pitch)
        for sounding in together
        for a, b in combinations(sounding, 2)
    ]
    down, up = sum(each > 0 for each in meetings), sum(each < 0 for each in meetings)
    return (down >= LEAST_ORDERED * (down + up)) or -(up >= LEAST_ORDERED * (down + up))
