"""Where lengths are only estimates, each voice takes those that are easiest to read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from contigtools.music.meter import Bars, Meters, beat_quarters
from contigtools.music.piece import Note, Piece


def join_lines(score: Piece, voices: Sequence[int]) -> None:
    """A chord ends as one, by the voice's next onset. A rest starts on a beat."""
    bars, meters = Bars(score), Meters(score)
    lines: dict[int, dict[int, list[Note]]] = defaultdict(lambda: defaultdict(list))
    for note, voice in zip(score.notes, voices, strict=True):
        if voice and note.duration:
            lines[voice][note.onset].append(note)
    for line in lines.values():
        onsets = sorted(line)
        for onset, following in zip_longest(onsets, onsets[1:], fillvalue=score.length):
            end = onset + max(note.duration for note in line[onset])
            if end < following:
                numerator, denominator = beat_quarters(meters.at(end))
                beat = max(numerator * score.ticks_per_quarter // denominator, 1)
                end += -bars.locate(end)[1] % beat
            for note in line[onset]:
                note.duration = min(end, following) - onset
