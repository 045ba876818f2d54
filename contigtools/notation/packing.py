"""Packs streams onto as few staves as can hold them, keeping high ones above low ones."""

from itertools import accumulate, groupby
from typing import NamedTuple

from contigtools.music.piece import Note


class _Stream(NamedTuple):
    start: int
    pitch: float
    end: int
    voice: int


def pack(voices: dict[int, list[Note]]) -> list[list[int]]:
    """The streams of each staff in time order, top staff first. Notes are in time order."""
    streams = [
        _Stream(
            notes[0].onset,
            sum([note.pitch for note in notes]) / len(notes),
            max([note.onset + (note.duration or 1) for note in notes]),
            voice,
        )
        for voice, notes in voices.items()
    ]
    streams.sort(key=lambda stream: (stream.start, -stream.pitch, stream.voice))
    changes = sorted([(s.start, 1) for s in streams] + [(s.end, -1) for s in streams])
    count = max(accumulate(change for _, change in changes))
    pitches = sorted((note.pitch for notes in voices.values() for note in notes), reverse=True)
    registers = [pitches[(2 * staff + 1) * len(pitches) // (2 * count)] for staff in range(count)]
    staves: list[list[int]] = [[] for _ in range(count)]
    ends = [0] * count
    for start, group in groupby(streams, key=lambda stream: stream.start):
        starting = list(group)
        free = [staff for staff in range(count) if ends[staff] <= start]
        places = _match([stream.pitch for stream in starting], [registers[at] for at in free])
        for stream, place in zip(starting, places, strict=True):
            staves[free[place]].append(stream.voice)
            ends[free[place]] = stream.end
    return staves


def _match(pitches: list[float], registers: list[int]) -> list[int]:
    """The nearest registers for the pitches, in the same order."""
    spare = len(registers) - len(pitches)
    best: list[tuple[float, tuple[int, ...]]] = [(0, ())] * (spare + 1)  # by registers passed over
    for index, pitch in enumerate(pitches):
        ways = (
            (cost + abs(pitch - registers[index + passed]), (*places, index + passed))
            for passed, (cost, places) in enumerate(best)
        )
        best = list(accumulate(ways, min))
    return list(best[-1][1])
