"""A drum part for the strokes among a MIDI source's events."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from contigtools.music.drums import FOR_THE_FEET, as_drum
from contigtools.music.meter import Bars, Meters, beat_quarters
from contigtools.music.piece import Head, Note, Part, Piece
from contigtools.timing.subdividing import FINE, subdivide

_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16)  # of a quarter note


def with_drum_part(score: Piece) -> Piece:
    """Hands and feet have a layer each. A stroke lasts to its layer's next, or to the next beat."""
    events = [event for event in score.midi_events or () if event.is_stroke]
    keys = [event.data[1] for event in events]
    times = _on_plain_slots([event.time for event in events], keys, score.ticks_per_quarter)
    strokes = {
        (key in FOR_THE_FEET, time, key)
        for time, key in zip(times, keys, strict=True)
        if time < score.length
    }
    part = max([0, *score.parts, *(note.part for note in score.notes)]) + 1
    bars, meters, drums = Bars(score), Meters(score), []
    for layer, own in groupby(sorted(strokes), key=lambda stroke: stroke[0]):
        chords = [(time, list(each)) for time, each in groupby(own, key=lambda stroke: stroke[1])]
        for (time, chord), (later, _) in pairwise([*chords, (score.length, [])]):
            quarters, parts = beat_quarters(meters.at(time))
            beat = max(quarters * score.ticks_per_quarter // parts, 1)
            length = min(later - time, beat - bars.locate(time)[1] % beat)
            for *_, key in chord:
                note = Note(time, length, 0, part, int(layer), heads=(Head(length),))
                note.stem = -1 if layer else 1
                as_drum(note, key)
                drums.append(note)
    left_out = score.left_out + Counter({"repeated drum strokes": len(events) - len(drums)})
    return replace(score, drums=drums, parts=score.parts | {part: Part()}, left_out=left_out)


def _on_plain_slots(times: list[int], keys: list[int], quarter: int) -> list[int]:
    """The whole kit keeps one time, and only strokes on one drum are heard as following."""
    onsets, divisions = np.array(times) / quarter, [n for n in _DIVISIONS if quarter % n == 0]
    apart, together = 3 * np.array(keys), np.zeros(len(keys), int)
    tick = min(max(1 / quarter, 1 / 1000), 1 / 96)
    ticks = subdivide(onsets, onsets + 1, apart, together, tick, divisions, is_loose=True).ticks
    return [each * quarter // FINE for each in ticks.tolist()]
