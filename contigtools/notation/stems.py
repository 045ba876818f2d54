"""Stem directions in measures of several layers. Elsewhere they are left to the engraver."""

from collections.abc import Iterator

from contigtools.music.players import Clef
from contigtools.notation.layout import MIDDLE_LINES, Chord, Layer, staff_position


def set_stems(layers: list[Layer], clef: Clef) -> None:
    """Away from what sounds at the same time; a note that is alone has its usual stem."""
    sounding = [[chord for chord in layer if chord.heads and chord.duration] for layer in layers]
    if sum(map(bool, sounding)) < 2:
        return
    heights = [_height(chords) if chords else 0 for chords in sounding]
    for number, chords in enumerate(sounding):
        for group in _beamed(chords):
            start, end = group[0].time, group[-1].time + group[-1].duration
            others = [
                (heights[other], -other)
                for other, theirs in enumerate(sounding)
                if other != number
                and any(start < c.time + c.duration and c.time < end for c in theirs)
            ]
            if others:
                is_up = (heights[number], -number) > max(others)
            else:
                places = [staff_position(h.note.spelling) for chord in group for h in chord.heads]
                is_up = min(places) + max(places) < 2 * MIDDLE_LINES[clef]
            for chord in group:
                chord.stem = 1 if is_up else -1


def _height(chords: list[Chord]) -> float:
    pitches = [head.note.pitch for chord in chords for head in chord.heads]
    return sum(pitches) / len(pitches)


def _beamed(chords: list[Chord]) -> Iterator[list[Chord]]:
    """The chords under each beam, and each other chord alone."""
    group = []
    for chord in chords:
        group.append(chord)
        if not chord.beams or chord.beams[0] == "end":
            yield group
            group = []
