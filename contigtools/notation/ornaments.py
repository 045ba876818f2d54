"""Signs for what a performance plays out: trills, mordents and rolled chords."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise

from contigtools.music.hands import LEFT, RIGHT
from contigtools.music.piece import Note, Piece
from contigtools.music.voices import Separation

_ROLL = (0.02, 0.12)  # seconds, at least: from each note of a rolled chord to the next, and in all
_STROKES = "strokes of trills and mordents, for which there are signs"


def with_signs(score: Piece, separation: Separation) -> tuple[Piece, Separation]:
    """Timing makes grace notes of a trill's strokes, at the time of the note that they follow."""
    together: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, note in enumerate(score.notes):
        if note.played:
            together[note.onset, note.part].append(position)
    notes, gone = list(score.notes), set[int]()
    for positions in together.values():
        mains = [at for at in positions if notes[at].duration]
        graces = [at for at in positions if not notes[at].duration]
        for at in mains if graces else ():
            main = notes[at]
            near = [each for each in graces if abs(notes[each].pitch - main.pitch) <= 2]
            strokes = [notes[each] for each in near if each not in gone]
            if sum(_struck(stroke) > _struck(main) for stroke in strokes) >= 2:
                notes[at] = _marked(main, _shake(main, strokes))
                gone.update(near)
        for at in _rolled(notes, mains, separation.hands) if len(mains) > 2 else ():
            notes[at] = _marked(notes[at], ":")
    kept = [position for position in range(len(notes)) if position not in gone]
    left_out = score.left_out + Counter({_STROKES: len(gone)})
    score = replace(score, notes=[notes[position] for position in kept], left_out=left_out)
    return score, separation.of_notes(kept) if gone else separation


def _struck(note: Note) -> float:
    assert note.played
    return note.played.onset


def _shake(main: Note, strokes: list[Note]) -> str:
    """Kern writes the sign in lower case if the other note is a semitone away."""
    step = max((stroke.pitch - main.pitch for stroke in strokes), key=abs)
    sign = "T" if len(strokes) > 2 else "M" if step > 0 else "W"
    return sign.lower() if abs(step) == 1 else sign


def _rolled(notes: list[Note], chord: list[int], hands: Sequence[int]) -> list[int]:
    """The whole chord, or the share of each hand that rolls its own."""
    if _is_rolled([notes[at] for at in chord]):
        return chord
    shares = ([at for at in chord if hands[at] == hand] for hand in (RIGHT, LEFT))
    return [at for share in shares if _is_rolled([notes[at] for at in share]) for at in share]


def _is_rolled(chord: list[Note]) -> bool:
    times = [_struck(note) for note in sorted(chord, key=lambda note: note.pitch)]
    steps = [later - time for time, later in pairwise(times)]
    return (
        len(steps) > 1
        and min(steps) > 0
        and max(sorted(steps)[:-1]) > _ROLL[0]
        and sum(steps) > _ROLL[1]
    )


def _marked(note: Note, mark: str) -> Note:
    note = copy(note)
    note.heads = (note.heads[0]._replace(marks=note.heads[0].marks + mark), *note.heads[1:])
    return note
