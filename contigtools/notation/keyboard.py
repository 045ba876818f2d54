"""What a score for two hands needs before it is laid out: one rhythm a voice, and pedal marks."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from operator import attrgetter, is_not

from contigtools.music.piece import Head, Note, Piece
from contigtools.music.voices import Separation
from contigtools.notation.pedalling import pedal_marks
from contigtools.separation.groups import members

MOST_HELD_OVER = 0.05  # of the notes, where their lengths are written values
_SHORTENED = "notes that were held on into the next chord of their voice are written to end there"


def for_keyboards(source: Piece, score: Piece, separation: Separation) -> Piece:
    """`score` is the notated `source`. Only the instruments that have hands change."""
    if not any(separation.hands):
        return score
    notes, directions, notices = list(score.notes), list(score.directions), list(score.notices)
    for group, positions in members(score, separation.groups):
        voices: dict[int, list[int]] = defaultdict(list)
        for position in positions:
            if separation.hands[position] and notes[position].duration:
                voices[separation.voices[position]].append(position)
        if not voices:
            continue
        if not any(each.kind == "pedal" for each in directions if {*each.parts} & {*group.parts}):
            directions += pedal_marks(source, score, group.parts, positions)
        written = [[notes[position] for position in own] for own in voices.values()]
        first = source.notes[positions[0]]
        if first.played or not first.heads:
            released = list(map(_released_together, written))
            changed = sum(map(is_not, chain(*written), chain(*released)))
            if changed > MOST_HELD_OVER * len(positions) * (not first.played):
                written, notices = released, [*notices, _SHORTENED]
        for position, note in zip(chain(*voices.values()), chain(*map(_in_one_rhythm, written))):
            notes[position] = note
    directions.sort(key=attrgetter("time"))
    return replace(score, notes=notes, directions=directions, notices=notices)


def _released_together(voice: list[Note]) -> list[Note]:
    """A played chord lasts as its longest key is held, but no longer than to the next chord."""
    ends: dict[int, int] = defaultdict(int)
    for note in voice:
        ends[note.onset] = max(ends[note.onset], note.onset + note.duration)
    for onset, following in pairwise(sorted(ends)):
        ends[onset] = min(ends[onset], following)
    return [_lasting(note, ends[note.onset] - note.onset) for note in voice]


def _lasting(note: Note, duration: int) -> Note:
    if duration == note.duration:
        return note
    return replace(note, duration=duration, heads=(Head(duration, "", *note.heads[0][2:]),))


def _in_one_rhythm(voice: list[Note]) -> list[Note]:
    """A note that is held while its voice moves on is tied, so that the voice fits one layer."""
    times = {note.onset for note in voice}
    for note in voice:
        time = note.onset
        for head in note.heads:
            times.add(time := time + head.duration)
    ordered = sorted(times)
    lengths = {time: following - time for time, following in pairwise(ordered)}
    return [note if lengths[note.onset] == note.duration else _cut(note, ordered) for note in voice]


def _cut(note: Note, times: list[int]) -> Note:
    heads = []
    starts = accumulate((head.duration for head in note.heads), initial=note.onset)
    for head, (start, end) in zip(note.heads, pairwise(starts), strict=True):
        within = times[bisect_left(times, start) : bisect_right(times, end)]
        first, *others = (stop - time for time, stop in pairwise(within))
        heads += [Head(first, "", *head[2:]), *map(Head, others)] if others else [head]
    return replace(note, heads=tuple(heads))
