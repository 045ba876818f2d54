"""Reads a closed score as singers do: who is on which staff, and which notes they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from contigtools.music.meter import Bars
from contigtools.music.piece import Note, Piece
from contigtools.music.players import Performer
from contigtools.separation.observing import observe
from contigtools.separation.policy import Policy
from contigtools.separation.texture import Texture, moments
from contigtools.timing.played import is_notated

MOST_STRAYS = 0.05  # of the notes: those that their own staff has no voice for, though another has
LEAST_SURPLUS = 0.015  # of the notes
MOST_ON_A_STAFF = 3  # with more voices than this, a missing note is as likely a rest as a unison
_MIDDLE_LINES = 50, 59, 71  # of the bass, tenor and treble clefs


class SourceStaff(NamedTuple):
    positions: list[int]  # of its notes in the piece
    ranks: range  # of its voices, from 0 at the top of the group


def staves_of(
    piece: Piece, positions: Sequence[int], count: int, players: Sequence[Performer]
) -> list[SourceStaff]:
    """Deals the voices to the source's staves. If they do not keep to staves, all are as one."""
    by_staff: dict[int, list[int]] = defaultdict(list)
    for position in positions:
        if (note := piece.notes[position]).duration:
            by_staff[note.staff or note.part].append(position)
    as_one = [
        SourceStaff([position for own in by_staff.values() for position in own], range(count))
    ]
    if not 1 < len(by_staff) <= count:
        return as_one
    staves = [by_staff[number] for number in sorted(by_staff)]
    if not is_notated(piece):
        staves.sort(key=lambda own: -_height(piece, own))
    depths = [_depths(observe(piece, own)[0]) for own in staves]
    heights = [_height(piece, own) for own in staves]

    @cache
    def best(staff: int, first: int) -> tuple[int, float, tuple[range, ...]]:
        """From this staff and voice down: notes without a voice, misfit of ranges, and ranks."""
        if staff == len(staves):
            return 0, 0, ()
        below = len(staves) - 1 - staff
        choices = []
        for stop in range(first + 1, count - below + 1) if below else (count,):
            strays, misfit, ranks = best(staff + 1, stop)
            strays += sum(depth > stop - first for depth in depths[staff])
            misfit += sum(abs(player.middle - heights[staff]) for player in players[first:stop])
            choices.append((strays, misfit, (range(first, stop), *ranks)))
        return min(choices, key=lambda choice: choice[:2])

    strays, _, ranks = best(0, 0)
    together = _depths(observe(piece, positions)[0])
    strays -= sum(depth > count for depth in together)
    return as_one if strays > MOST_STRAYS * len(together) else list(map(SourceStaff, staves, ranks))


def _height(piece: Piece, positions: Iterable[int]) -> float:
    return fmean(piece.notes[position].pitch for position in positions)


def _depths(texture: Texture) -> list[int]:
    """For each note, how many sound once it has started."""
    return [
        len(held) + count
        for held, starting in moments(texture.onsets, texture.ends)
        for count in range(1, len(starting) + 1)
    ]


def is_thick(texture: Texture, count: int) -> bool:
    """Whether it has more notes than voices often, and not just at a close."""
    depths = _depths(texture)
    return sum(depth > count for depth in depths) > LEAST_SURPLUS * len(depths)


def is_shared_staff(piece: Piece, staff: SourceStaff, players: Sequence[Performer]) -> bool:
    """Whether it is one staff of the source, where every voice sings unless told not to.

    A track or a table is no staff unless singers are named: it could be a fugue as well.
    """
    if not (players or is_notated(piece)):
        return False
    parts = {piece.notes[position].part for position in staff.positions}
    return len(parts) == 1 and len(staff.ranks) <= MOST_ON_A_STAFF


def shared_notes(
    piece: Piece, staff: SourceStaff, policy: Policy, players: Sequence[Performer]
) -> list[int]:
    """The positions of the notes that a further voice takes, once for each such voice."""
    count = len(staff.ranks)
    texture, positions = observe(piece, staff.positions)
    if not is_shared_staff(piece, staff, players):
        return [positions[note] for note in policy.shared_notes(texture, count)[1]]
    # Of two notes for three voices, one goes to the two that are alike, else to the likeliest.
    own = players[staff.ranks.start : staff.ranks.stop]
    order = list(range(len(positions)))
    if count > 2 and own and own[-1] == own[-2]:
        order.sort(key=lambda note: (texture.onsets[note], -note))
    elif count > 2 and len(set(own)) != 2:
        order[:0] = policy.shared_notes(texture, count)[1]
    spans: list[list[int]] = [[] for _ in positions]  # the onsets over which each note sounds
    sounding = []
    for index, (held, starting) in enumerate(moments(texture.onsets, texture.ends)):
        sounding.append(len(held) + len(starting))
        for note in held + starting:
            spans[note].append(index)
    alone, shared = solos(piece, staff), []
    for note in order * (count - 1):
        if positions[note] not in alone and all(sounding[at] < count for at in spans[note]):
            shared.append(positions[note])
            for at in spans[note]:
                sounding[at] += 1
    return shared


def solos(piece: Piece, staff: SourceStaff) -> set[int]:
    """The notes that a written rest beside them, or their stems, give to one voice only."""
    notes = piece.notes
    marked = {(d.time, part) for d in piece.directions if d.kind == "solo" for part in d.parts}
    found = {at for at in staff.positions if (notes[at].onset, notes[at].part) in marked}
    if not any(notes[position].stem for position in staff.positions):
        return found
    texture, positions = observe(piece, staff.positions)
    height, bars = fmean(texture.pitches), Bars(piece)
    middle = min(_MIDDLE_LINES, key=lambda line: abs(line - height))
    struck = [
        ([positions[note] for note in starting], len(held + starting) == 1)
        for held, starting in moments(texture.onsets, texture.ends)
    ]
    for _, group in groupby(struck, lambda each: bars.index(notes[each[0][0]].onset)):
        bar = list(group)
        of_chords = {
            notes[a].stem for own, _ in bar for a, b in pairwise(own) if _share_a_stem(notes, a, b)
        }
        for is_lone, run in groupby(bar, lambda each: each[1]):
            lone = [own[0] for own, _ in run]
            stem, *others = {notes[position].stem for position in lone}
            is_turned = stem * (_height(piece, lone) - middle) > 0  # an engraver would not do so
            if is_lone and is_turned and not others and stem not in of_chords:
                found.update(lone)
    return found


def _share_a_stem(notes: list[Note], first: int, second: int) -> bool:
    """Whether two notes that start together stand on one stem."""
    return (notes[first].stem, notes[first].layer) == (notes[second].stem, notes[second].layer)


def doubled(piece: Piece, shared: Iterable[int]) -> Piece:
    """With a further note for each shared notehead. A slur's end stays with the first."""

    def twin(note: Note) -> Note:
        return replace(note, heads=tuple(head._replace(spans=()) for head in note.heads), pin=0)

    shared = list(shared)
    twins = [twin(piece.notes[position]) for position in shared]
    recorded = piece.recorded and piece.recorded.of_notes([*range(len(piece.notes)), *shared])
    return replace(piece, notes=piece.notes + twins, recorded=recorded) if twins else piece
