"""Gives what is printed once for a chord or a staff to each voice that takes notes from it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from operator import attrgetter

from contigtools.music.piece import Head, Note

# Articulations, bowings, breaths and arpeggios. An ornament belongs to its own note.
_CHORD_MARK = re.compile(r"\^\^|''|::|['`~^z,uv:]")
_time = attrgetter("time")


@dataclass(slots=True)
class _Placed:
    """A notehead, which may gain markings."""

    note: Note
    voice: int
    place: tuple[int, int]  # the note's index in the piece, and the head's in the note
    time: int
    end: int
    head: Head


def with_shared_markings(
    notes: list[Note], voices: list[int], bar_at: Callable[[int], int]
) -> list[Note]:
    """The notes in their order; those that gain a marking are copies."""
    shared = list(notes)
    for part in _heads_by_part(notes, voices):
        chords: dict[tuple[int, int, int], list[_Placed]] = defaultdict(list)
        ending: dict[int, list[_Placed]] = defaultdict(list)
        for each in part:
            chords[each.time, each.end, each.note.layer].append(each)
            ending[each.end].append(each)
        for chord in chords.values():
            if len(chord) > 1:
                _share_marks(chord, _CHORD_MARK.findall)
                _share_slurs(chord)
        for together in ending.values():
            if len(together) > 1:
                _share_marks(together, lambda marks: [";"] * (";" in marks))
        _share_lyrics(part, bar_at)
        for each in part:
            index, at = each.place
            heads = shared[index].heads
            if each.head is not heads[at]:
                shared[index] = replace(each.note, heads=(*heads[:at], each.head, *heads[at + 1 :]))
    return shared


def _heads_by_part(notes: list[Note], voices: list[int]) -> list[list[_Placed]]:
    """The heads that may give or take a marking, in time order. Grace notes do neither."""
    sung, ends = set(), set()  # only lyrics pass between heads that end at different times
    for note in notes:
        end = note.onset
        for duration, _, marks, spans, lyrics in note.heads:
            end += duration
            if lyrics:
                sung.add(note.part)
            elif marks or spans:
                ends.add(end)
    found: dict[int, list[_Placed]] = defaultdict(list)
    for index, note in enumerate(notes) if sung or ends else ():
        time = note.onset
        if len(note.heads) > 1 or time + note.duration in ends or note.part in sung:
            for at, head in enumerate(note.heads) if note.part and note.duration else ():
                end = time + head.duration
                found[note.part].append(_Placed(note, voices[index], (index, at), time, end, head))
                time = end
    return [
        sorted(part, key=lambda each: (each.time, -each.note.pitch, each.voice))
        for part in found.values()
    ]


def _by_voice(heads: list[_Placed]) -> Iterator[list[_Placed]]:
    voices: dict[int, list[_Placed]] = defaultdict(list)
    for each in heads:
        voices[each.voice].append(each)
    return iter(voices.values())


def _share_marks(heads: list[_Placed], marks_in: Callable[[str], list[str]]) -> None:
    """A voice that has none of these marks takes those of the others."""
    marks = "".join(dict.fromkeys(mark for each in heads for mark in marks_in(each.head.marks)))
    for own in _by_voice(heads) if marks else ():
        if not any(marks_in(each.head.marks) for each in own):
            own[0].head = own[0].head._replace(marks=own[0].head.marks + marks)


def _share_slurs(chord: list[_Placed]) -> None:
    """Every voice gets the slurs' ends; a slur is drawn in those that get both."""
    ends = [end for each in chord for end in each.head.spans]
    for own in _by_voice(chord) if ends else ():
        has = {(end.kind, end.starts) for each in own for end in each.head.spans}
        if lacks := tuple(end for end in ends if (end.kind, end.starts) not in has):
            own[0].head = own[0].head._replace(spans=own[0].head.spans + lacks)


def _share_lyrics(part: list[_Placed], bar_at: Callable[[int], int]) -> None:
    """A layer with no words of its own in a bar sings those of its staff."""
    sung = {each.time: each for each in reversed(part) if each.head.lyrics}
    syllables = sorted(sung.values(), key=_time)
    has_words = {(each.note.layer, bar_at(each.time)) for each in part if each.head.lyrics}
    times = [each.time for each in syllables]
    for own in _by_voice(part) if sung else ():
        attacks = [each for each in own if not each.place[1]]
        taken = {each.time for each in own if each.head.lyrics}
        first = max(bisect_left(times, own[0].time) - 1, 0)
        near = syllables[first : bisect_left(times, max(each.end for each in own))]
        for source, following in zip_longest(near, near[1:]):
            if source.voice == own[0].voice or source.time in taken:
                continue
            until = min(source.end, following.time) if following else source.end
            for each in _singers(attacks, source.time, until):
                layer = each.note.layer
                in_chord = (layer, each.time) == (source.note.layer, source.time)
                is_free = in_chord or (layer, bar_at(each.time)) not in has_words
                if is_free and each.time not in taken:
                    each.head = each.head._replace(lyrics=source.head.lyrics)
                    taken.add(each.time)
                    break


def _singers(attacks: list[_Placed], time: int, until: int) -> Iterator[_Placed]:
    """The first note to start during a syllable, then the one that is sounding as it starts."""
    at = bisect_left(attacks, time, key=_time)
    if at < len(attacks) and attacks[at].time < until:
        yield attacks[at]
    if at and attacks[at - 1].end > time:
        yield attacks[at - 1]
