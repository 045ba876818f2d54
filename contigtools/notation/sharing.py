"""Gives what is printed once for a chord or a staff to each voice that takes notes from it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from contigtools.music.piece import Head, Note
from contigtools.music.signs import CHORD_MARK


@dataclass(slots=True)
class _Placed:
    """A notehead, which may gain markings."""

    note: Note
    voice: int
    place: tuple[int, int]  # the note's index in the piece, and the head's in the note
    time: int
    end: int
    head: Head


def with_shared_markings(notes: list[Note], voices: list[int], quarter: int) -> list[Note]:
    """The notes in their order; those that gain a marking are copies."""
    if sung := shared_words(notes, voices, quarter):
        notes = [sung.get(position, note) for position, note in enumerate(notes)]
    shared = list(notes)
    for part in _heads_by_part(notes, voices):
        chords: dict[tuple[int, int, int], list[_Placed]] = defaultdict(list)
        ending: dict[int, list[_Placed]] = defaultdict(list)
        for each in part:
            chords[each.time, each.end, each.note.layer].append(each)
            ending[each.end].append(each)
        for chord in chords.values():
            if len(chord) > 1:
                _share_marks(chord, CHORD_MARK.findall)
                _share_slurs(chord)
        for together in ending.values():
            if len(together) > 1:
                _share_marks(together, lambda marks: [";"] * (";" in marks))
        for each in part:
            index, at = each.place
            heads = shared[index].heads
            if each.head is not heads[at]:
                shared[index] = replace(each.note, heads=(*heads[:at], each.head, *heads[at + 1 :]))
    return shared


def _heads_by_part(notes: list[Note], voices: list[int]) -> list[list[_Placed]]:
    """The heads that may give or take a marking, in time order. Grace notes do neither."""
    ends = set()
    for note in notes:
        end = note.onset
        for head in note.heads:
            end += head.duration
            if head.marks or head.spans:
                ends.add(end)
    found: dict[int, list[_Placed]] = defaultdict(list)
    for index, note in enumerate(notes) if ends else ():
        time = note.onset
        if len(note.heads) > 1 or time + note.duration in ends:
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


def shared_words(notes: list[Note], voices: Sequence[int], quarter: int) -> dict[int, Note]:
    """Of each staff with words on which several voices sound together."""
    sung = {note.part for note in notes if note.part and note.heads and note.heads[0].lyrics}
    parts: dict[int, list[int]] = defaultdict(list)
    for position, note in enumerate(notes if sung else ()):
        if note.part in sung and note.duration:
            parts[note.part].append(position)
    changed: dict[int, Note] = {}
    for positions in parts.values():
        spans = sorted((notes[at].onset, notes[at].onset + notes[at].duration) for at in positions)
        if any(before[1] > after[0] for before, after in pairwise(spans)):
            from contigtools.separation.arranging.words import with_words

            changed |= with_words(notes, voices, positions, quarter, is_choir=False)
    return changed
