"""Merges tied noteheads into notes."""

from collections import Counter, defaultdict

from contigtools.music.piece import Head, Note
from contigtools.music.written.parts import WrittenNote


def merge_ties(heads: list[WrittenNote], left_out: Counter[str]) -> list[Note]:
    """Join each tied head to the note of its pitch that ends there, in its own voice if any."""
    notes: list[Note] = []
    waiting: dict[tuple[int, int], list[tuple[Note, str]]] = {}
    later_heads: dict[int, list[Head]] = defaultdict(list)
    continuations = [head for head in heads if head.tied_back and head.note.duration]
    own = {(head.note.onset, head.note.pitch, head.voice) for head in continuations}
    for note, voice, tied_back, tied_on in heads:
        place = note.onset, note.pitch
        ties = waiting.get(place, []) if tied_back and note.duration else []
        fitting = [tie for tie in ties if tie[1] == voice] or [
            tie for tie in ties if (*place, tie[1]) not in own
        ]
        if fitting:
            ties.remove(fitting[0])
            first = fitting[0][0]
            first.duration += note.duration
            later_heads[id(first)] += note.heads
            note = first
        else:
            notes.append(note)
        if tied_on:
            waiting.setdefault((note.onset + note.duration, note.pitch), []).append((note, voice))
    for note in notes:
        if id(note) in later_heads:
            note.heads += tuple(later_heads[id(note)])
    left_out["ties that join no two notes"] += sum(map(len, waiting.values()))
    return notes
