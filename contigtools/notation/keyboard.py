"""What a score for two hands needs before it is laid out: one rhythm a voice, and pedal marks."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from copy import copy
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter

from contigtools.music.piece import Head, Note, Piece
from contigtools.music.voices import Separation
from contigtools.notation.legato import join_lines
from contigtools.notation.pedalling import pedal_marks
from contigtools.separation.groups import members

MOST_HELD_OVER = 0.05  # of the notes, where a file's lengths are written values, and stay
_REWRITTEN = "written lengths follow each voice, not how long the keys were held"


def for_keyboards(source: Piece, score: Piece, separation: Separation) -> Piece:
    """`score` is the notated `source`. Only the instruments that have hands change."""
    notes, directions, notices = list(score.notes), list(score.directions), list(score.notices)
    for group, positions in members(score, separation.groups):
        if not separation.hands[positions[0]]:
            continue
        own, voices = [notes[at] for at in positions], [separation.voices[at] for at in positions]
        if not source.notes[positions[0]].heads:
            directions += pedal_marks(source, score, group.parts, positions)
            joined = _joined(replace(score, notes=list(map(copy, own))), voices)
            held_over = sum(old.duration > new.duration for old, new in zip(own, joined))
            if held_over > (0 if own[0].played else MOST_HELD_OVER * len(own)):
                own, notices = joined, [*notices, _REWRITTEN]
        by_voice: dict[int, dict[int, Note]] = defaultdict(dict)
        for position, note, voice in zip(positions, own, voices, strict=True):
            if note.duration:
                by_voice[voice][position] = note
        for held in by_voice.values():
            for position, note in zip(held, _in_one_rhythm(list(held.values())), strict=True):
                notes[position] = note
    directions.sort(key=attrgetter("time"))
    return replace(score, notes=notes, directions=directions, notices=notices)


def _joined(score: Piece, voices: list[int]) -> list[Note]:
    join_lines(score, voices)
    for note in (note for note in score.notes if note.duration):
        note.heads = (Head(note.duration, "", *note.heads[0][2:]),)
    return score.notes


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
        parts = [stop - time for time, stop in pairwise(within)]
        heads += [Head(parts[0], "", *head[2:]), *map(Head, parts[1:])] if parts[1:] else [head]
    return replace(note, heads=tuple(heads))
